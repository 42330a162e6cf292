// The files that a command names, and those that they name or import in turn.
import { readFileSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isCode } from "./kinds";

/** A larger file is taken for data: hashed, but not copied into the home. */
export const LARGEST_KEPT = 1_000_000;
const MOST_FOLLOWED = 200;

export interface LooseFile {
  /** From the current folder. */
  path: string;
  stats: Stats;
  /** For one that the command names: the flag before it, or "". */
  flag?: string;
}

/** Undefined for what is no regular file. Most words are not paths at all. */
export function fileAt(cwd: string, path: string): LooseFile | undefined {
  try {
    const stats = statSync(resolve(cwd, path), { throwIfNoEntry: false });
    return stats?.isFile() ? { path: relative(cwd, resolve(cwd, path)), stats } : undefined;
  } catch {
    return undefined;
  }
}

/** The regular files among the words, or after the `=` of a word. The program counts if it is given by a path. */
export function namedFiles(argv: readonly string[], cwd: string): LooseFile[] {
  const found = argv.flatMap((word, index) => {
    if (index === 0 && !word.includes("/")) return [];
    const [before = "", equals] = [argv[index - 1], word.indexOf("=")];
    const whole = fileAt(cwd, word);
    const file = whole ?? fileAt(cwd, word.slice(equals + 1));
    const flag = whole ? (/^-[^=]+$/.test(before) ? before : "") : word.slice(0, equals);
    return file && file.stats.size > 0 ? [[file.path, { ...file, flag }] as const] : [];
  });
  return [...new Map(found).values()];
}

/** The first named file that is not a compiled program, such as the interpreter. */
export function scriptOf(files: readonly LooseFile[]): LooseFile | undefined {
  return files.find(
    ({ stats, path }) => stats.size <= LARGEST_KEPT && !/^(python[\d.]*|(ba|z)?sh|env)$/.test(basename(path)),
  );
}

/** The script or module that a command runs, or else its first word, and the subcommand that follows. */
export function programOf(argv: readonly string[]): string {
  const at = Math.max(
    0,
    argv.findIndex((word, index) => isCode(word) || argv[index - 1] === "-m"),
  );
  const next = argv[at + 1] ?? "";
  return `${basename(argv[at] ?? "")} ${/^[a-z][\w-]*$/i.test(next) ? next : ""}`;
}

/** Where Python would find the module, and each package above it. Leading dots count from `folder`. */
function modulePaths(name: string, folder: string, roots: readonly string[]): string[] {
  const dots = /^\.*/.exec(name)?.[0].length ?? 0;
  const parts = name.slice(dots).split(".");
  const bases = dots > 0 ? [join(folder, "../".repeat(dots - 1))] : roots;
  const stems = bases.flatMap((base) => parts.map((_, at) => join(base, ...parts.slice(0, at + 1))));
  return stems.flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`]);
}

function importsIn(text: string): string[] {
  const statements = text.matchAll(/^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|[^\n#;]+)/gm);
  return [...statements].flatMap(([, from = "", list = ""]) => {
    const names = list.split(",").flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []);
    const prefix = from === "" || from.endsWith(".") ? from : `${from}.`;
    return [...(from ? [from] : []), ...names.map((name) => prefix + name)];
  });
}

const RELATIVE_PATH = /(?<![\w./-])[\w.][\w./-]{0,200}\.[A-Za-z]\w{0,7}(?![\w.(])/g;

/** What the command's code imports, or names by a relative path. So is code found that git ignores, or does not know. */
export function reachedFiles(argv: readonly string[], named: readonly LooseFile[], cwd: string): LooseFile[] {
  const roots = [...new Set([dirname(scriptOf(named)?.path ?? "."), "."])];
  const reached = new Map(named.map((file) => [file.path, file]));
  const tried = new Set<string>();
  const follow = (text: string, folder: string, modules: string[]): void => {
    const mentioned = [...new Set(text.match(RELATIVE_PATH))].flatMap((path) => [path, join(folder, path)]);
    const run = [...text.matchAll(/(?<=\s)-m\s+([\w.]+)/g)].map(([, name]) => `${name}.__main__`);
    for (const path of [...[...modules, ...run].flatMap((name) => modulePaths(name, folder, roots)), ...mentioned]) {
      const file = !tried.has(path) && fileAt(cwd, path);
      tried.add(path);
      if (file && !reached.has(file.path)) reached.set(file.path, file);
    }
  };
  // As in `python -m lab.train` and `sh -c "python train.py"`.
  follow(argv.join(" "), ".", []);
  let followed = 0;
  for (const { path, stats } of reached.values()) {
    if (!isCode(path) || stats.size > LARGEST_KEPT || ++followed > MOST_FOLLOWED) continue;
    const text = readFileSync(resolve(cwd, path), "latin1");
    follow(text, dirname(path), path.endsWith(".py") ? importsIn(text) : []);
  }
  return [...reached.values()].slice(named.length);
}
