// The Python that runs a problem: the user's own, or an environment that holds the problem's requirements.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { CommandFailure, TrialbookError } from "../../system/errors";
import { sha256 } from "../../system/hash";
import { tryLock } from "../../system/ownership/lock";
import { cacheDir, type Env } from "../../system/places";
import type { Problem } from "./problem";

export interface PythonOptions {
  env: Env;
  signal?: AbortSignal;
  /** Told before a slow step. */
  announce?: (message: string) => void;
}

async function outputOf(command: string[], cwd: string, { env, signal }: PythonOptions, hint: string): Promise<string> {
  const child = Bun.spawn(command, { cwd, env, signal, stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr, code] = await Promise.all([
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
    child.exited,
  ]);
  signal?.throwIfAborted();
  if (code === 0) return stdout.trim();
  throw new CommandFailure(`${command.join(" ")} failed`, (stdout + stderr).trim().slice(-2000), hint);
}

function usesPython({ solution, scoring, unitTests, requirements }: Problem): boolean {
  const words = [
    ...(scoring.form === "two-step" ? [...scoring.run, ...scoring.score] : []),
    ...(unitTests?.command ?? []),
  ];
  return solution.endsWith(".py") || requirements !== null || words.some((word) => word.includes("python}"));
}

/** The Python of a cached environment, made from the interpreter `base`, that holds a requirements file's packages. */
export async function environmentWith(requirements: string, base: string, options: PythonOptions): Promise<string> {
  const folder = join(
    cacheDir(options.env),
    "environments",
    sha256(`${base}\n${readFileSync(requirements)}`).slice(0, 16),
  );
  const python = join(folder, "bin", "python");
  // An environment cannot be renamed once built, so a mark says that it is whole.
  const mark = join(folder, "complete");
  while (!existsSync(mark)) {
    options.signal?.throwIfAborted();
    using lock = tryLock(`${folder}.lock`);
    if (!lock) await Bun.sleep(200);
    if (!lock || existsSync(mark)) continue;
    options.announce?.(`Installing ${requirements} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    const cwd = dirname(requirements);
    await outputOf(
      [base, "-m", "venv", folder],
      cwd,
      options,
      "Install Python's venv module (python3-venv on Debian).",
    );
    const install = [python, "-m", "pip", "install", "--quiet", "--no-input", "-r", requirements];
    await outputOf(install, cwd, options, `Correct ${requirements}, or check that pip can reach its index.`);
    writeFileSync(mark, "");
  }
  return python;
}

export interface Python {
  /** The interpreter's own path: a version manager's shim would cost every evaluation a shell script. */
  executable: string;
  /** The folders that it imports from. */
  libraries: string[];
}

const DESCRIBE = "import sys; print(sys.version.split()[0], sys.executable, *sys.path, sep='\\n')";
const NO_PYTHON = "Install Python 3, or set HILLCLIMB_PYTHON to the one to use.";

const chosenName = (env: Env): string => env.HILLCLIMB_PYTHON || "python3";

async function describe(program: string, cwd: string, options: PythonOptions): Promise<Python & { version: string }> {
  const lines = (await outputOf([program, "-c", DESCRIBE], cwd, options, NO_PYTHON)).split("\n");
  const [version = "", executable = "", ...path] = lines;
  return { version, executable, libraries: path.filter(isAbsolute) };
}

/** The user's Python, as it is chosen in `cwd`. `neededBy` names what lacks it, if there is none. */
export async function findPython(
  cwd: string,
  neededBy: string,
  options: PythonOptions,
): Promise<Python & { version: string }> {
  const name = chosenName(options.env);
  const found = Bun.which(name, { PATH: options.env.PATH ?? "" });
  if (!found) throw new TrialbookError("not_found", `${neededBy} needs Python, and there is no ${name}`, NO_PYTHON);
  return describe(found, cwd, options);
}

export async function pythonFor(problem: Problem, options: PythonOptions): Promise<Python> {
  if (!usesPython(problem)) {
    const name = chosenName(options.env);
    return { executable: Bun.which(name, { PATH: options.env.PATH ?? "" }) ?? name, libraries: [] };
  }
  const base = await findPython(problem.dir, problem.id, options);
  if (!problem.requirements) return base;
  return describe(await environmentWith(problem.requirements, base.executable, options), problem.dir, options);
}
