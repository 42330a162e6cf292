import { type Command, Option } from "commander";
import { formatPairs, fullValue, plural, shortId } from "../../../views/format";
import { readExperiment } from "../../catalog/experiment";
import { readAssignments } from "../../catalog/params";
import { readWorkload } from "../../catalog/workload";
import { type Plan, planBatch, refuseParamsForPlain } from "../../runner/plan";
import { plannedRuns, submitBatch, submitDetached } from "../../runner/submit";
import { integer, repeatable, withExamples, withPlaces } from "../command";
import { printable, printJson, stderr, stdout, table } from "../output";
import { homeOf, projectOf } from "../places";
import { runInForeground } from "./foreground";

interface Flags {
  set?: string[];
  replicates: number;
  seed?: number;
  dryRun?: boolean;
  describe?: boolean;
  detach?: boolean;
  quiet?: boolean;
  json?: boolean;
}

function printPlan(plan: Plan, json: boolean): void {
  const { experiment } = plan.request;
  const { source, manifest } = plan.source;
  const runs = plannedRuns(plan).map((run) => ({
    ...run,
    params: plan.conditions.get(run.condition)?.params ?? {},
  }));
  if (json) {
    printJson({ experiment: experiment.id, source, files: Object.keys(manifest.files), ...plan.revision, runs });
    return;
  }
  const files = plural(Object.keys(manifest.files).length, "file");
  stdout.line(`${plural(runs.length, "run")} of ${printable(experiment.id)} would start, from ${source} (${files})`);
  const rows = runs.map((run) => [
    shortId(run.condition),
    String(run.seed),
    printable(formatPairs(run.params, fullValue)),
  ]);
  stdout.write(table([["CONDITION", "SEED", "PARAMS"], ...rows]));
}

async function run(command: Command, id: string, flags: Flags): Promise<void> {
  const project = projectOf(command);
  const experiment = readExperiment(project, id);
  const workload = readWorkload(experiment.dir);
  if (flags.describe) {
    const params = Object.fromEntries((workload?.params ?? []).map(({ name, ...spec }) => [name, spec]));
    printJson({ experiment: experiment.id, frozen: workload !== undefined, params, results: workload?.results ?? {} });
    return;
  }
  if (flags.set && !workload) refuseParamsForPlain(experiment);
  const home = homeOf(command, project);
  const paramSets = [readAssignments(workload?.params ?? [], flags.set ?? [])];
  const { replicates, seed } = flags;
  const plan = await planBatch(home, { project, experiment, workload, paramSets, replicates, seed }, process.env);
  if (flags.dryRun) {
    printPlan(plan, flags.json === true);
  } else if (flags.detach) {
    const batch = await submitDetached(home, plan, process.env);
    if (flags.json) printJson({ batch: batch.id, runs: batch.runs });
    else stdout.line(batch.id);
    stderr.line(
      `Started ${plural(batch.runs.length, "run")}. To watch: trialbook logs -f ${shortId(batch.runs[0]?.id ?? "")}`,
    );
  } else {
    process.exitCode = await runInForeground(home, await submitBatch(home, plan), flags);
  }
}

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook run 20260924-baseline --set lr=0.1 --replicates 3")
    .argument("<id>", "the experiment")
    .option("--set <name=value>", "a param: JSON, text, or @file; repeatable", repeatable)
    .option("--replicates <n>", "how many seeds to run", integer(1), 1)
    .option("--seed <n>", "the first seed (default: one above the highest used)", integer(0))
    .option("--dry-run", "show what would run, and write nothing")
    .option("--describe", "print the declared params as JSON")
    .option("--detach", "run in the background, and print the batch's id")
    .option("--quiet", "leave out the workload's output")
    .option("--json", "stream the events' envelopes")
    .addOption(new Option("--out <dir>", "the same as --home").conflicts("home"))
    .action((id: string, flags: Flags) => run(command, id, flags));
}
