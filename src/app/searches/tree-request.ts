// What is asked of a search on a tree: by its flags alone, or from an experiment.
import { resolve } from "node:path";
import { join as shellJoin } from "shlex";
import { z } from "zod";
import { readExperiment } from "../../catalog/experiments/experiment";
import { floatMarks } from "../../catalog/workload/number-types";
import { readAssignments, resolveParams } from "../../catalog/workload/params";
import { PLAIN_WORKLOAD, readWorkload } from "../../catalog/workload/workload";
import { refuseParamsForPlain, refuseSecretsIn } from "../../runner/planning/plan";
import { workloadArguments } from "../../runner/process/arguments";
import { fileVariables } from "../../runner/process/env-file";
import { checkSecretsAreSet, paramVariables } from "../../runner/process/environment";
import { readPlainFile } from "../../search/problems/untrusted";
import { realPath } from "../../search/sandbox/links";
import { MAX_TASK_CHARACTERS, type TreeRequest } from "../../search/trees/plan";
import { TrialbookError } from "../../system/errors";
import { isFolder } from "../../system/files";
import { withFloats } from "../../system/formats/floats";
import { stringifyJson } from "../../system/formats/json";
import { isCredential, Secrets } from "../../system/secrets";
import { flag, jsonObject, text, texts } from "../input";
import type { Caller } from "../operation";

export const treeInput = z.object({
  edit: texts("the files that agents may change, add and delete: a glob, a folder, or !glob for an exception"),
  run: text("the command that reports the metric, for sh -c"),
  folder: text("where the command runs and the globs start (default: the current folder)"),
  metric: text("the metric's name (default: the experiment's first result)"),
  goal: z.enum(["min", "max"]).optional().describe("whether lower or higher is better"),
  patterns: texts("read the metric from plain output, by a regular expression with a group of its name"),
  test: text("a command that must succeed for every candidate"),
  task: text("what to tell the agent, or @FILE"),
  experiment: text("take the command, params, inputs and metric from this experiment"),
  params: jsonObject("values for the experiment's params, by name"),
  typed_params: texts("a param of the experiment, as NAME=VALUE"),
  leave_out: texts("what copies start without, such as a folder that the command builds into; as in .gitignore"),
  network: flag("let the command and the tests use the network"),
});

export type TreeInput = z.output<typeof treeInput>;

function refuse(message: string, hint: string): never {
  throw new TrialbookError("usage", message, hint);
}

/** A form sends a list as the lines of one field. */
const linesIn = (all: string[] = []): string[] => all.flatMap((one) => one.split(/\r?\n/)).filter((one) => one.trim());

function taskOf({ cwd }: Caller, task = ""): string {
  if (!task.startsWith("@")) return task;
  const path = resolve(cwd, task.slice(1));
  const read = readPlainFile(realPath(path) ?? path, 4 * MAX_TASK_CHARACTERS);
  if (read?.includes("\0")) refuse(`${path} is not UTF-8 text`, "Save it as UTF-8, not UTF-16.");
  return (
    read?.replace(/\r\n?/g, "\n") ??
    refuse(`there is no file ${path} to read the task from`, "Check the path after the @.")
  );
}

type Measured = Pick<TreeRequest, "cwd" | "run" | "experiment"> & Pick<TreeInput, "metric" | "goal" | "patterns">;

function fromExperiment(caller: Caller, id: string, input: TreeInput): Measured {
  if (input.run !== undefined) refuse("an experiment has its own command", "Leave out --run or --experiment.");
  const experiment = readExperiment(caller.requireProject(), id);
  const workload = readWorkload(experiment.dir);
  const asRun = workload ?? PLAIN_WORKLOAD;
  const typed_params = linesIn(input.typed_params);
  if (!workload && (typed_params.length > 0 || input.params)) refuseParamsForPlain(experiment);
  const placed = { project_dir: experiment.project.root, experiment_dir: experiment.dir, workload: asRun };
  // An env_file's settings are recorded with the search. Its keys cannot be, so they must be in the environment.
  checkSecretsAreSet({ ...placed, workload: { ...asRun, env_file: undefined } }, caller.env);
  const settings = Object.entries(fileVariables(placed, caller.env)).filter(
    ([name, value]) => !isCredential(name, value) && !asRun.secrets.includes(name),
  );
  const set = { ...input.params, ...readAssignments(asRun.params, typed_params) };
  const resolved = resolveParams(asRun.params, set);
  refuseSecretsIn(resolved, new Secrets(caller.env, asRun.secrets));
  const params = withFloats(resolved, floatMarks(asRun.params));
  const words = shellJoin(["./run.sh", ...workloadArguments({ ...asRun, seed_flag: undefined }, params, 0)]);
  const metric = input.metric ?? Object.keys(asRun.results)[0];
  const variables = { ...Object.fromEntries(settings), ...paramVariables(params) } as Record<string, string>;
  return {
    cwd: experiment.dir,
    run: asRun.seed_flag ? `${words} ${shellJoin([`${asRun.seed_flag}=`])}"$ADB_SEED"` : words,
    metric,
    goal: input.goal ?? asRun.results[metric ?? ""],
    patterns: [...(asRun.capture?.patterns ?? []), ...(input.patterns ?? [])],
    experiment: {
      id: experiment.id,
      workload,
      home: caller.home,
      params: stringifyJson(params),
      variables,
      set: stringifyJson(set),
    },
  };
}

function fromFlags(
  { cwd }: Caller,
  { run, folder = ".", metric, goal, patterns, params, typed_params }: TreeInput,
): Measured {
  if (params || typed_params)
    refuse("only an experiment has params", "Add --experiment ID, or put them in the command.");
  if (!run?.trim()) refuse("there is no command to measure", "Give --run COMMAND, or --experiment ID.");
  if (!isFolder(resolve(cwd, folder))) refuse(`there is no folder ${resolve(cwd, folder)}`, "Name one that exists.");
  return { cwd: resolve(cwd, folder), run, metric, goal, patterns };
}

export function treeRequest(caller: Caller, input: TreeInput): TreeRequest {
  const [edit, leaveOut] = [linesIn(input.edit), linesIn(input.leave_out)];
  if (edit.length === 0) refuse("no file may be edited", "Name some with --edit, as in --edit 'src/**/*.py'.");
  const {
    metric,
    goal,
    patterns = [],
    ...measured
  } = input.experiment === undefined ? fromFlags(caller, input) : fromExperiment(caller, input.experiment, input);
  if (!metric) refuse("there is no metric to improve", "Name it with --metric, as the command reports it.");
  if (!goal)
    refuse(`it is not known whether a lower or a higher ${metric} is better`, "Give --goal min or --goal max.");
  const task = taskOf(caller, input.task);
  const test = input.test?.trim() ? input.test : null;
  return {
    ...measured,
    edit,
    leaveOut,
    metric,
    higherIsBetter: goal === "max",
    patterns,
    test,
    task,
    network: input.network ?? false,
  };
}
