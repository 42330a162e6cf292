// The manual's pages, and running their commands as they are printed.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { executable, type Sandbox } from "./sandbox";

export const root = join(import.meta.dir, "..", "..");

export const readPage = (page: string) => readFileSync(join(root, page), "utf8");

/** The page's code blocks in this language, in order. Commands that a test must not run go in `console` blocks. */
export function blocksOf(page: string, language: string) {
  return [...readPage(page).matchAll(new RegExp(`^\`\`\`(?:${language})\n(.*?)^\`\`\``, "gms"))].map(
    (block) => block[1] as string,
  );
}

/** Runs the page's `sh` blocks as one script, with `trialbook` on PATH, and `under` a launcher. Throws at the first command that fails. */
export async function followPage(
  box: Sandbox,
  page: string,
  { cwd = box.project, env = {} as Sandbox["env"], under = [] as string[] } = {},
) {
  const PATH = `${dirname(executable)}:${env.PATH ?? box.env.PATH}`;
  const result = await box.spawn([...under, "sh", "-ec", blocksOf(page, "sh").join("")], { cwd, env: { ...env, PATH } })
    .done;
  if (result.code !== 0) throw new Error(`${page} stopped with ${result.code}:\n${result.stdout}${result.stderr}`);
  return result;
}
