// Chooses the files that make up an experiment's source.
import { existsSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import prettyBytes from "pretty-bytes";
import { TrialbookError } from "../system/errors";
import { ifPresent } from "../system/files";

export const MAX_SOURCE_BYTES = 50_000_000;
export const MAX_SOURCE_FILES = 10_000;

export const OUTPUT_FOLDERS = ["results", "artifacts"];

/** Notes and outputs, at the top of the experiment's folder. */
export const NOT_CODE = ["experiment.yaml", "workload.yaml", "report.yaml", "README.md", ...OUTPUT_FOLDERS];

/** At any depth. A virtual environment under another name is known by its pyvenv.cfg or conda-meta. */
export const NEVER_FROZEN = [
  ".env*",
  ".git",
  ".venv",
  "node_modules",
  "__pycache__",
  "*.pyc",
  ".cache",
  ".*_cache",
  ".ipynb_checkpoints",
  ".tox",
  ".DS_Store",
];

export function isEnvironment(folder: string): boolean {
  return ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(folder, name)));
}

export interface FoundFile {
  /** In the workspace. */
  path: string;
  /** Where it is now. */
  origin: string;
  stats: Stats;
}

/** Each regular file at or under `origin`, links followed. `skip` is asked about a folder with a `/` on its path. */
export function* walk(
  origin: string,
  path: string,
  skip: (path: string, origin: string) => boolean,
  ancestors: readonly string[] = [],
): Generator<FoundFile> {
  const stats = ifPresent(() => statSync(origin));
  if (path !== "" && skip(stats?.isDirectory() ? `${path}/` : path, origin)) return;
  if (!stats) throw new TrialbookError("invalid", `${origin} is a link to nothing`, "Mend it, remove it or ignore it.");
  if (stats.isFile()) yield { path, origin, stats };
  if (!stats.isDirectory()) return;
  const real = realpathSync(origin);
  if (ancestors.includes(real)) {
    throw new TrialbookError("invalid", `${origin} links to a folder that holds it`, "Remove it or ignore it.");
  }
  for (const name of readdirSync(origin).sort()) {
    yield* walk(join(origin, name), path === "" ? name : `${path}/${name}`, skip, [...ancestors, real]);
  }
}

export interface SourceRoots {
  experimentDir: string;
  /** Project paths, each with where it is. */
  sources: ReadonlyMap<string, string>;
  /** Patterns as in .gitignore, matched against paths in the workspace. */
  ignore: readonly string[];
  /** Absolute paths that are never frozen: the home, and what is linked instead. */
  excluded: readonly string[];
}

function tooLarge(flaw: string, files: FoundFile[]): TrialbookError {
  const largest = files.toSorted((a, b) => b.stats.size - a.stats.size).slice(0, 5);
  const listed = largest.map(({ path, stats }) => `${path} (${prettyBytes(stats.size)})`).join(", ");
  const hint = "In workload.yaml, list data under inputs or links, and what the run does not need under ignore.";
  return new TrialbookError("too_large", `the source ${flaw}; the largest files are ${listed}`, hint);
}

export function sourceFiles(roots: SourceRoots): FoundFile[] {
  // Two matchers, so that a user's `!pattern` cannot bring back what is never frozen.
  const matchers = [NEVER_FROZEN, roots.ignore].map((patterns) => ignore({ ignorecase: false }).add(patterns));
  const excluded = new Set([...roots.excluded, ...NOT_CODE.map((name) => join(roots.experimentDir, name))]);
  const skip = (path: string, origin: string): boolean =>
    path !== "run.sh" &&
    (excluded.has(origin) ||
      matchers.some((matcher) => matcher.ignores(path)) ||
      (path.endsWith("/") && isEnvironment(origin)));

  const files = new Map<string, FoundFile>();
  for (const [path, origin] of [["", roots.experimentDir] as const, ...roots.sources]) {
    for (const file of walk(origin, path, skip)) {
      const twin = files.get(file.path);
      if (twin && realpathSync(twin.origin) !== realpathSync(file.origin)) {
        const message = `${twin.origin} and ${file.origin} would both be ${file.path} in the workspace`;
        throw new TrialbookError("invalid", message, "Rename one, or take it out of sources in workload.yaml.");
      }
      files.set(file.path, file);
      if (files.size > MAX_SOURCE_FILES) {
        throw tooLarge(`has over the limit of ${MAX_SOURCE_FILES.toLocaleString("en-US")} files`, [...files.values()]);
      }
    }
  }
  const found = [...files.values()];
  const bytes = found.reduce((sum, file) => sum + file.stats.size, 0);
  if (bytes <= MAX_SOURCE_BYTES) return found;
  throw tooLarge(`is ${prettyBytes(bytes)}, over the limit of ${prettyBytes(MAX_SOURCE_BYTES)}`, found);
}
