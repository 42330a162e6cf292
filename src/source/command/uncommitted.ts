// What is changed in a work tree's tracked files, as a patch that `git apply` takes.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../system/places";
import { MAX_SOURCE_BYTES } from "../files";
import { gitBytes, type TrackedChange } from "../git";
import { LARGEST_KEPT } from "./named";

const FORMAT = "--no-color --no-ext-diff --no-textconv --no-relative --full-index --src-prefix=a/ --dst-prefix=b/";
/** With more paths than this, it is quicker to have git look at the whole tree. */
const MOST_NAMED = 1000;

export interface Patch {
  bytes: Buffer;
  /** The changed files that are too large for it. */
  leftOut: string[];
}

/** The larger of each file's two versions. */
async function sizesOf(changes: readonly TrackedChange[], top: string, env: Env): Promise<number[]> {
  const stdin = changes.map(({ blob }) => `${blob}\n`).join("");
  const stored = (await gitBytes(["cat-file", "--batch-check=%(objectsize)"], top, env, { stdin })).stdout.toString();
  const sizes = stored.split("\n").map((line) => Number(line) || 0);
  const sizeNow = (path: string): number => lstatSync(join(top, path), { throwIfNoEntry: false })?.size ?? 0;
  return changes.map(({ path, deleted }, index) => Math.max(sizes[index] ?? 0, deleted ? 0 : sizeNow(path)));
}

/** Git takes this without the content, since the file's hash vouches for it. */
function deletion({ path, mode, blob }: TrackedChange): string {
  const [a, b] = ["a", "b"].map((side) =>
    /[\p{Cc}"\\]/u.test(path) ? JSON.stringify(`${side}/${path}`) : `${side}/${path}`,
  );
  const index = `index ${blob}..${"0".repeat(blob.length)}`;
  return `diff --git ${a} ${b}\ndeleted file mode ${mode}\n${index}\nBinary files ${a} and /dev/null differ\n`;
}

/** Undefined if it would be over the limit. */
async function diffOf(
  wanted: readonly TrackedChange[],
  all: readonly TrackedChange[],
  top: string,
  env: Env,
): Promise<Buffer | undefined> {
  if (wanted.length === 0) return Buffer.alloc(0);
  const paths =
    wanted.length <= MOST_NAMED
      ? wanted.map(({ path }) => `:(literal)${path}`)
      : [".", ...[...new Set(all).difference(new Set(wanted))].map(({ path }) => `:(literal,exclude)${path}`)];
  const diff = async (...flags: string[]): Promise<Buffer | undefined> => {
    const args = ["diff", ...FORMAT.split(" "), ...flags, "HEAD", "--", ...paths];
    const { stdout, refusal } = await gitBytes(args, top, env, { maxBytes: MAX_SOURCE_BYTES });
    return refusal === undefined ? stdout : undefined;
  };
  const plain = await diff();
  return plain && /^Binary files .*(?<! \/dev\/null) differ$/m.test(plain.toString("latin1"))
    ? diff("--binary")
    : plain;
}

/** `wanted` are among `all` the changes. Ever smaller files are left out, until the patch is within the source's limit. */
export async function patchOf(
  wanted: readonly TrackedChange[],
  all: readonly TrackedChange[],
  top: string,
  env: Env,
): Promise<Patch> {
  const sizes = wanted.length > 0 ? await sizesOf(wanted, top, env) : [];
  for (const largest of [MAX_SOURCE_BYTES, LARGEST_KEPT]) {
    const { small = [], large = [] } = Object.groupBy(wanted, (_, at) =>
      (sizes[at] ?? 0) > largest ? "large" : "small",
    );
    const diff = await diffOf(small, all, top, env);
    if (!diff) continue;
    const deletions = large.filter(({ deleted }) => deleted).map(deletion);
    const leftOut = large.filter(({ deleted }) => !deleted).map(({ path }) => path);
    return { bytes: Buffer.concat([diff, Buffer.from(deletions.join(""))]), leftOut };
  }
  const { gone = [], there = [] } = Object.groupBy(wanted, ({ deleted }) => (deleted ? "gone" : "there"));
  return { bytes: Buffer.from(gone.map(deletion).join("")), leftOut: there.map(({ path }) => path) };
}
