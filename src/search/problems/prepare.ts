// What a problem needs before its first evaluation: an interpreter, variables, and unit tests that cannot change.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { TrialbookError } from "../../system/errors";
import { ifPresent, publishFolder, readRecord, writeRecord } from "../../system/files";
import type { Env } from "../../system/places";
import { isCredential, Secrets } from "../../system/secrets";
import { selfExecutable } from "../../system/self";
import { asciiJson } from "../records/records";
import type { Confinement } from "../sandbox/reach";
import { readTree, type Tree, unpacked, writeTree } from "./bundled";
import type { Problem } from "./problem";
import { type PythonOptions, pythonFor } from "./python";

export interface FrozenTests {
  /** The bundle's folder, which holds tests/ and manifest.json. */
  bundle: string;
  command: string[];
  sha256: string;
}

export interface PreparedProblem {
  problem: Problem;
  python: string;
  /** The folders that this Python imports from. */
  libraries: string[];
  trialbook: string;
  /** The folder that provides `hillclimb.spaces`. */
  shim: string;
  /** What every command gets. It holds no secret. */
  env: Env;
  secrets: Secrets;
  tests: FrozenTests | null;
  confine: Confinement | undefined;
}

export interface PrepareOptions extends PythonOptions {
  /** Where unit tests are frozen: a launch's test-bundles/. A bundle that is there already is kept. */
  bundlesDir: string;
  /** The cores that one evaluation may use. */
  cpus?: number;
  confine?: Confinement;
}

const THREAD_COUNTS = ["OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMEXPR_NUM"];
/** What would leak in from an evaluation or run around this one. */
const WITHHELD = /^(BUN_BE_BUN|HILLCLIMB_.*)$/;

/** What code that an agent wrote may have of the caller's variables. With the network, it may need a proxy's login. */
export function untrustedVariables(outer: Env, hasNetwork: boolean): Env {
  const isNeeded = (name: string): boolean => hasNetwork && /_proxy$/i.test(name);
  const isWithheld = (name: string): boolean =>
    WITHHELD.test(name) || (isCredential(name, outer[name]) && !isNeeded(name));
  return Object.fromEntries(Object.entries(outer).filter(([name]) => !isWithheld(name)));
}

/** The recipe is part of the bundle's format, so that hillclimb and we can each go on with the other's. */
function digestOf(command: string[], tree: Tree): string {
  const hasher = new Bun.CryptoHasher("sha256").update(asciiJson(command));
  for (const [path, content] of tree) hasher.update(`${path}\0`).update(content).update("\0");
  return hasher.digest("hex");
}

function freezeTests({ id, unitTests }: Problem, bundlesDir: string): FrozenTests | null {
  if (!unitTests) return null;
  const bundle = join(bundlesDir, id);
  if (!existsSync(bundle)) {
    const { root, command } = unitTests;
    const tree = readTree(root);
    publishFolder(bundle, (draft) => {
      writeTree(join(draft, "tests"), tree);
      writeRecord(join(draft, "manifest.json"), { command, sha256: digestOf(command, tree) });
    });
  }
  const { command, sha256 } = readRecord(join(bundle, "manifest.json")) ?? {};
  const tests = { bundle, command: [command].flat().map(String), sha256: String(sha256) };
  checkTests(tests);
  return tests;
}

export function checkTests({ bundle, command, sha256 }: FrozenTests): void {
  if (ifPresent(() => digestOf(command, readTree(join(bundle, "tests")))) === sha256) return;
  const hint = "Restore them, or remove that folder to freeze the problem's tests again.";
  throw new TrialbookError("damaged", `the unit tests in ${bundle} have changed since they were frozen`, hint);
}

export async function prepareProblem(problem: Problem, options: PrepareOptions): Promise<PreparedProblem> {
  const { env: outer, cpus = 1 } = options;
  const { executable: python, libraries } = await pythonFor(problem, options);
  const trialbook = selfExecutable(outer);
  const shim = unpacked(outer, "shim");
  const env = {
    ...Object.fromEntries(THREAD_COUNTS.map((name) => [`${name}_THREADS`, String(cpus)])),
    ...untrustedVariables(outer, problem.allowInternet),
    PYTHONPATH: [shim, outer.PYTHONPATH].filter(Boolean).join(delimiter),
    PYTHONUNBUFFERED: "1",
    PYTHONDONTWRITEBYTECODE: "1",
    HILLCLIMB_PYTHON: python,
    HILLCLIMB_ENGINE_PYTHON: python,
    HILLCLIMB_CPUS: String(cpus),
    TRIALBOOK: trialbook,
  };
  const tests = freezeTests(problem, options.bundlesDir);
  const secrets = new Secrets(outer);
  return { problem, python, libraries, trialbook, shim, env, secrets, tests, confine: options.confine };
}
