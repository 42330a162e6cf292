// The rule that experiment ids, and paths in settings, share.
import * as z from "zod";

/** Why `path` is not a canonical relative path, if it is not. */
export function pathFlaw(path: string): string | undefined {
  if (path.trim() === "") return "it is blank";
  if (path.startsWith("/")) return "it is an absolute path";
  if (/[\\\0]/.test(path)) return "it holds a backslash or a NUL";
  const bad = path.split("/").find((part) => part === "" || part === "." || part === "..");
  return bad === undefined ? undefined : `it has ${bad === "" ? "an empty" : `a "${bad}"`} component`;
}

export const relativePath = z.string().superRefine((path, context) => {
  const flaw = pathFlaw(path);
  const hint = "Write a path from the project's root, such as data/train.csv.";
  if (flaw) context.addIssue({ code: "custom", message: `"${path}" is refused: ${flaw}`, params: { hint } });
});
