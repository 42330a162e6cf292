// What is tried on a frozen tree before any agent is paid: the tests, the command, and that both run the editable files.
import { join } from "node:path";
import prettyBytes from "pretty-bytes";
import { CommandFailure, suggest, TrialbookError } from "../../system/errors";
import { removeAll } from "../../system/files";
import { listed } from "../../text/format";
import { type Evaluation, keepOutputs } from "../problems/evaluate";
import { type EvaluationRequest, unlessStopped } from "../problems/workspace";
import type { Trial } from "../records/candidate";
import { replicateDir } from "../records/layout";
import { timestamp } from "../records/records";
import { namedIn } from "../sandbox/programs";
import type { SearchSubject } from "../subject";
import type { SearchTree } from "./tree";

/** Of editable text, for an agent that sees only its prompt. */
const MAX_PROMPTED_BYTES = 400_000;
/** With more globs than this, they are tried together. */
const MOST_PROBES = 6;

/** Throws unless each glob takes a file. Warns of editable files that the commands name. */
export function checkGlobs(tree: SearchTree, replyOnly: boolean): string[] {
  const { spec, frozen, editable } = tree;
  const idle = tree.globs.filter((glob) => tree.editableBy([glob]).length === 0);
  // Beside others, a plain path may name a file that is yet to be written.
  const wrong = editable.length === 0 ? (idle[0] ?? spec.edit[0]) : idle.find((glob) => /[*?{[]/.test(glob));
  if (wrong !== undefined) {
    const files = [...frozen.entries].flatMap(([path, { kind }]) => (kind === "file" ? tree.shown(path) : []));
    const start = spec.experiment ? `the experiment's folder` : join(tree.root, spec.folder);
    const rule = `Globs start at ${start}; only ** crosses folders, and only text files that are not ignored count.`;
    throw new TrialbookError(
      "usage",
      `${wrong} matches no file that can be edited`,
      `${rule} ${suggest(wrong, files)}`,
    );
  }
  const bytes = editable.reduce((sum, path) => sum + (frozen.bytes(path)?.length ?? 0), 0);
  if (replyOnly && bytes > MAX_PROMPTED_BYTES) {
    const message = `this agent sees only its prompt, and the editable files are ${prettyBytes(bytes)}, over the limit of ${prettyBytes(MAX_PROMPTED_BYTES)}`;
    throw new TrialbookError("too_large", message, "Name fewer files, or use an agent that has tools.");
  }
  const words = [spec.run, spec.test ?? ""].flatMap((script) => namedIn(["sh", "-c", script], {}).slice(1));
  const isNamed = (path: string): boolean => words.some((word) => join(word) === path);
  const isTest = (path: string): boolean =>
    spec.test !== null && /(^|\/)(tests?\/|test_|conftest\.py)|[._]test\./.test(path);
  const named = editable.map((path) => tree.shown(path)).filter((path) => isNamed(path) || isTest(path));
  return [
    ...idle.map((glob) => `there is no ${glob} to edit, though an agent may add it`),
    ...tree.idleExceptions.map((glob) => `!${glob} matches no file, so it protects none that is there`),
    ...(named.length > 0
      ? [`${listed(named, 3)} can be edited, so an agent could change how it is measured or tested`]
      : []),
  ];
}

function refusal(message: string, output: string, hint: string): TrialbookError {
  const hints: [RegExp, string][] = [
    [
      /read-only file system/i,
      "Ignored folders are read-only. For one that the command writes to, give --leave-out PATTERN.",
    ],
    [
      /name resolution|network is unreachable|could not resolve/i,
      "The sandbox has no network unless you give --network.",
    ],
  ];
  return new CommandFailure(message, output, hints.find(([sign]) => sign.test(output))?.[1] ?? hint);
}

const IN_A_COPY =
  "It runs in a copy of the tree, without .git and .env files; in the sandbox, your home is empty and keys are withheld.";
const HOW_TO_REPORT = `Have it print {"type": "metric", "name": "NAME", "value": 1.5} on a line, or give --pattern 'took (?<NAME>\\S+)'.`;

export interface CheckOptions {
  /** For the baseline, whose folder holds its empty patch. */
  request: Omit<EvaluationRequest, "evalDir">;
  metric: string;
  /** Whether to see that the command and the tests need the editable files. */
  probes: boolean;
  say(line: string): void;
}

export interface Checked {
  /** The baseline's first trial. */
  trial: Trial;
  reportsOnce: boolean;
  instances: number | undefined;
  warnings: string[];
}

export async function checkBaseline(subject: SearchSubject, tree: SearchTree, options: CheckOptions): Promise<Checked> {
  const { request, metric, probes, say } = options;
  const { candidateDir, signal } = request;
  const started_at = timestamp();
  const scratch = join(candidateDir, "checks");
  const run = (more: Partial<EvaluationRequest>): Promise<Evaluation> =>
    unlessStopped(signal, subject.evaluate({ ...request, evalDir: scratch, ...more }));

  if (subject.hasTests) say("Running the tests on the untouched code");
  const tests = await unlessStopped(signal, subject.test({ ...request, evalDir: scratch }));
  if (tests && !tests.passed) {
    const fault = tests.timed_out ? "timed out" : `exited with ${tests.returncode}`;
    throw refusal(
      `the tests fail on the untouched code: they ${fault}`,
      tests.stdout_tail + tests.stderr_tail,
      `Make them pass first. ${IN_A_COPY}`,
    );
  }
  say("Running the command on the untouched code");
  const evalDir = replicateDir(candidateDir, 0, 0);
  const { replicate, failure, stderrTail, reports, instances } = await run({ evalDir });
  if (failure) {
    const hint = replicate.returncode === 0 ? HOW_TO_REPORT.replaceAll("NAME", metric) : IN_A_COPY;
    throw refusal(`on the untouched code, ${failure}`, replicate.stdout_tail + stderrTail, hint);
  }
  keepOutputs(subject, evalDir, candidateDir);

  /** Whether the command fails, or gives another score for certain, once these files are broken or gone. */
  async function needs(globs: string[]): Promise<boolean> {
    for (const how of ["spoil", "delete"] as const) {
      const score = async (probe?: EvaluationRequest["probe"]) => (await run({ probe })).replicate.val_score;
      const probed = await score({ globs, how });
      if (probed === null) return true;
      if (probed === replicate.val_score) continue;
      const repeats = async (): Promise<boolean> =>
        (await score()) === replicate.val_score && (await score({ globs, how })) === probed;
      if ((await repeats()) && (await repeats())) return true;
    }
    return false;
  }

  if (probes) say("Checking that the command runs the editable files");
  const globs = tree.globs.filter((glob) => tree.editableBy([glob]).length > 0);
  const groups = globs.length > MOST_PROBES ? [globs] : globs.map((glob) => [glob]);
  const unused: string[] = [];
  for (const group of probes ? groups : []) if (!(await needs(group))) unused.push(...group);
  if (unused.length === globs.length) {
    const message = `the command does not run the editable files: it still reports ${metric} when ${listed(unused, 3)} is broken or gone`;
    const hint =
      'It may import an installed copy. Install this tree with "pip install -e .", put its folder on PYTHONPATH, or have the command build it. To go on all the same, give --no-check.';
    throw new TrialbookError("invalid", message, hint);
  }
  const spoiled: EvaluationRequest = { ...request, evalDir: scratch, probe: { globs, how: "spoil" } };
  const guarded = probes ? await unlessStopped(signal, subject.test(spoiled)) : null;
  removeAll(scratch);
  const warnings = [
    ...unused.map((glob) => `the command does not run ${glob}, so edits there cannot change ${metric}`),
    ...(guarded?.passed ? ["the tests pass even when every editable file is broken, so they guard nothing"] : []),
    ...(subject.hasTests ? [] : ["there is no --test, so nothing checks that a candidate is still right"]),
  ];
  const trial: Trial = {
    ...{ index: 0, params: {}, replicates: [replicate], unit_tests: tests, verdict: "passing", is_best: true },
    ...{ started_at, finished_at: timestamp() },
  };
  return { trial, reportsOnce: reports === 1, instances, warnings };
}
