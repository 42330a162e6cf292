// The folder of one evaluation, and the only place where a command that runs or scores a solution is started.
import { readdirSync, realpathSync, writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { TrialbookError } from "../../system/errors";
import { ifPresent, removeAll } from "../../system/files";
import type { Env } from "../../system/places";
import type { JobOutcome, JobSpec, Supervisor } from "../../system/processes/supervisor";
import { problemReach } from "../sandbox/problem";
import type { Reach } from "../sandbox/reach";
import { ENSEMBLE_INPUT, PARAMS_FILE, RESULT_FILE, type Split, STDERR_LOG, STDOUT_LOG } from "./contract";
import { paramsText, readParams } from "./params";
import type { PreparedProblem } from "./prepare";
import { Transcript } from "./transcript";
import { copyPlainFile, linkFlaw, makeEmptyFolder, removeLinks, restoreAccess, tidyUp } from "./untrusted";

export interface EvaluationRequest {
  supervisor: Supervisor;
  /** Holds the solution, and perhaps its params.json. It is only read. */
  candidateDir: string;
  /** Emptied first. */
  evalDir: string;
  /** A param that is not given keeps its default. */
  params?: Record<string, unknown>;
  seed?: number | null;
  /** By default, validation. */
  split?: Split;
  /** On a tree: break or delete the editable files that these globs take, to see whether the command needs them. */
  probe?: { globs: string[]; how: "spoil" | "delete" };
  /** More variables for its commands. */
  env?: Env;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Hears whether it waits for a GPU or for Slurm. */
  onWait?(isWaiting: boolean): void;
}

/** A verifier both runs a solution and scores it. */
type Role = "solution" | "scorer" | "verifier" | "tests";

const GRACE_MS = 1000;

/** Resolves once the command and everything that it started are gone. The request's signal stops it. */
export function runJob({ supervisor, signal }: EvaluationRequest, spec: Omit<JobSpec, "graceMs">): Promise<JobOutcome> {
  const job = supervisor.start({ ...spec, graceMs: GRACE_MS });
  const stop = (): void => job.stop();
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  return job.outcome.finally(() => signal?.removeEventListener("abort", stop));
}

/** For the checks before a search is recorded. */
export function unlessStopped<T>(signal: AbortSignal | undefined, work: Promise<T>): Promise<T> {
  return work.finally(() => {
    if (signal?.aborted) throw new TrialbookError("conflict", `nothing was started: ${signal.reason}`);
  });
}

export class Workspace implements Disposable {
  readonly stdout: Transcript;
  readonly stderr: Transcript;
  readonly resultPath: string;
  cpuSeconds = 0;
  /** Set if a command left the folder in a state that cannot be worked with. */
  flaw: string | undefined;
  private readonly dir: string;
  private readonly realDir: string;
  private readonly env: Env;
  private readonly placeholders: Record<string, string>;

  constructor(
    private readonly prepared: PreparedProblem,
    private readonly request: EvaluationRequest,
    private readonly split: Split | "tests",
  ) {
    const { problem, python, tests } = prepared;
    const { candidateDir, evalDir: dir, seed } = request;
    makeEmptyFolder(dir, candidateDir);
    this.dir = dir;
    this.realDir = realpathSync(dir);
    this.resultPath = join(dir, RESULT_FILE);
    const inputs = readdirSync(candidateDir).filter((name) => ENSEMBLE_INPUT.test(name));
    for (const name of [problem.solution, ...inputs]) copyPlainFile(join(candidateDir, name), join(dir, name));
    const { space } = readParams(candidateDir);
    if (space) writeFileSync(join(dir, PARAMS_FILE), paramsText(space, request.params ?? {}, "value"));
    linkFlaw(dir, problem);
    const solution = join(dir, problem.solution);
    const testsDir = tests && split === "tests" ? join(tests.bundle, "tests") : undefined;
    this.placeholders = {
      "{python}": python,
      "{engine_python}": python,
      "{trialbook}": prepared.trialbook,
      "{solution}": solution,
      "{result}": this.resultPath,
      ...(testsDir && { "{tests}": testsDir }),
    };
    this.env = {
      ...prepared.env,
      ...request.env,
      PWD: dir,
      HILLCLIMB_SOLUTION: solution,
      HILLCLIMB_RESULT: this.resultPath,
      HILLCLIMB_SPLIT: split,
      ...(seed != null && { HILLCLIMB_REPLICATE_SEED: String(seed), HILLCLIMB_TRIAL_SEED: String(seed) }),
      ...(space && { HILLCLIMB_PARAMS: join(dir, PARAMS_FILE) }),
      ...(testsDir && { HILLCLIMB_TESTS: testsDir }),
    };
    this.stdout = new Transcript(join(dir, STDOUT_LOG), prepared.secrets);
    this.stderr = new Transcript(join(dir, STDERR_LOG), prepared.secrets);
  }

  async run(role: Role, template: string[], timeoutMs: number): Promise<JobOutcome> {
    const { confine } = this.prepared;
    const command = template.map((word) => word.replace(/\{\w+\}/g, (name) => this.placeholders[name] ?? name));
    const outcome = await runJob(this.request, {
      command: confine ? confine(command, this.reachOf(role, template)) : command,
      cwd: this.dir,
      env: this.env,
      onStdout: this.stdout.push,
      onStderr: this.stderr.push,
      timeoutMs,
    });
    if (this.isIntact) this.flaw = restoreAccess(this.dir);
    this.stdout.endLine();
    this.stderr.endLine();
    this.cpuSeconds += outcome.cpuSeconds;
    return outcome;
  }

  /** False if a command removed the folder, or put a link to another in its place. */
  get isIntact(): boolean {
    return ifPresent(() => realpathSync(this.dir)) === this.realDir;
  }

  /** Takes away a result that the solution wrote, and any link by which it could lead the scorer to the answers. */
  clearForScorer(): void {
    removeAll(this.resultPath);
    removeLinks(this.dir);
    linkFlaw(this.dir, this.prepared.problem);
  }

  private reachOf(role: Role, template: string[]): Reach {
    const { problem, tests } = this.prepared;
    const clearance = { private: role === "scorer", holdoutInputs: this.split === "holdout" };
    const { read, hidden, programs } = problemReach(this.prepared, clearance);
    return {
      write: [this.dir],
      read: role === "tests" && tests ? [...read, tests.bundle] : read,
      hidden,
      // A script may lie outside the problem's folder, to be shared by several.
      programs: [...programs, ...template.filter(isAbsolute)],
      network: problem.allowInternet,
    };
  }

  [Symbol.dispose](): void {
    this.stdout[Symbol.dispose]();
    this.stderr[Symbol.dispose]();
    // Outputs are copied from here afterwards, which must not be by way of a link.
    if (!this.isIntact) makeEmptyFolder(this.dir, this.request.candidateDir);
    const { solution, outputArtifacts } = this.prepared.problem;
    tidyUp(this.dir, [solution, ...outputArtifacts]);
  }
}
