// The source of a command that is recorded where it stands: the git revision and diff, or else the files that it names.
import { statSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import type { Workload } from "../catalog/workload/workload";
import { type SourceManifest, sourceId } from "../runs/sources";
import { hashFile, sha256 } from "../system/hash";
import type { Env } from "../system/places";
import type { Secrets } from "../system/secrets";
import { type FrozenSource, isExecutable } from "./freeze";
import { git } from "./git";
import { hashInput } from "./inputs";

/** A larger file is taken for data: hashed, but not copied into the home. */
const LARGEST_KEPT = 1_000_000;
const DIFF_FILE = "uncommitted.diff";

export interface NamedFile {
  /** From the current folder. */
  path: string;
  size: number;
  mode: number;
}

/** The regular files among the words, or after the `=` of a word. The program counts if it is given by a path. */
export function namedFiles(argv: readonly string[], cwd: string): NamedFile[] {
  const words = argv.filter((word, index) => index > 0 || word.includes("/"));
  const paths = words
    .flatMap((word) => [word, word.slice(word.indexOf("=") + 1)])
    .map((word) => relative(cwd, resolve(cwd, word)));
  return [...new Set(paths)].flatMap((path) => {
    try {
      const stats = statSync(resolve(cwd, path));
      return stats.isFile() && stats.size > 0 ? [{ path, size: stats.size, mode: stats.mode }] : [];
    } catch {
      // Most words are not paths at all.
      return [];
    }
  });
}

/** The first named file that is not a compiled program, such as the interpreter. */
export function scriptOf(files: readonly NamedFile[]): NamedFile | undefined {
  return files.find(({ size, path }) => size <= LARGEST_KEPT && !/^(python[\d.]*|(ba|z)?sh|env)$/.test(basename(path)));
}

export interface CommandRequest {
  argv: string[];
  cwd: string;
  capture: Workload["capture"];
  secrets: Secrets;
  env: Env;
}

export async function commandSource({ argv, cwd, capture, secrets, env }: CommandRequest): Promise<FrozenSource> {
  const manifest: SourceManifest = { files: {}, ...(capture && { capture: { ...capture } }) };
  const origins: FrozenSource["origins"] = new Map();
  const keep = (name: string, origin: string | Buffer, executable: boolean): void => {
    manifest.files[name] = { sha256: typeof origin === "string" ? hashFile(origin) : sha256(origin), executable };
    origins.set(name, origin);
  };

  let files = namedFiles(argv, cwd);
  const revision = (await git(["rev-parse", "--verify", "--quiet", "HEAD"], cwd, env))?.trim();
  if (revision) {
    // Where it runs counts too: `python train.py` is another program in another folder.
    const folder = (await git(["rev-parse", "--show-prefix"], cwd, env))?.trim() ?? "";
    const format = [
      "--no-color",
      "--no-ext-diff",
      "--no-textconv",
      "--no-relative",
      "--full-index",
      "--src-prefix=a/",
      "--dst-prefix=b/",
    ];
    const diff = await git(["diff", ...format, "HEAD", "--", ":/", ":(top,exclude,glob)**/.env*"], cwd, env);
    manifest.git = { revision, folder };
    if (diff) keep(DIFF_FILE, Buffer.from(secrets.mask(diff)), false);
    // A script that git does not know yet is in neither the revision nor the diff.
    const script = scriptOf(files);
    const tracked = script && (await git(["--literal-pathspecs", "ls-files", "--", script.path], cwd, env));
    files = script && !tracked ? [script] : [];
  }
  for (const { path, size, mode } of files) {
    const name = path.replace(/(?<=^|\/)\.\.(?=\/)/g, "(up)");
    if (size <= LARGEST_KEPT && !basename(path).startsWith(".env")) keep(name, resolve(cwd, path), isExecutable(mode));
    else manifest.inputs = { ...manifest.inputs, [name]: hashInput(cwd, path, env)[0]?.[1] ?? "" };
  }
  return { source: sourceId(manifest), manifest, origins };
}
