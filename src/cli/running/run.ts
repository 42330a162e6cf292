import { isatty } from "node:tty";
import { type Command, Option } from "commander";
import { readExperiment } from "../../catalog/experiments/experiment";
import { LARGE_SWEEP } from "../../catalog/workload/grid";
import { readWorkload } from "../../catalog/workload/workload";
import { NothingToRun, submitBatch, submitDetached } from "../../runner/planning/submit";
import { TrialbookError } from "../../system/errors";
import { plural, shortId } from "../../text/format";
import { integer, repeatable, withExamples, withPlaces } from "../command";
import { printable, printJson, stderr, stdout } from "../output";
import { projectOf } from "../places";
import { confirm } from "../runs/prompts";
import { runInForeground } from "./foreground";
import { type Planned, planExperiment, planRemainder, type RequestFlags } from "./request";
import { withSettingFlags, withSlurmFlags } from "./settings";

interface Flags extends RequestFlags {
  resume?: string;
  dryRun?: boolean;
  describe?: boolean;
  detach?: boolean;
  quiet?: boolean;
  json?: boolean;
  yes?: boolean;
}

async function ask(question: string): Promise<void> {
  if (!isatty(0)) throw new TrialbookError("usage", `nothing was started. ${question}`, "To go ahead, pass --yes.");
  if (!(await confirm(question))) throw new TrialbookError("conflict", "nothing was started");
}

function describe(command: Command, id: string): void {
  const workload = readWorkload(readExperiment(projectOf(command), id).dir);
  const params = Object.fromEntries((workload?.params ?? []).map(({ name, ...spec }) => [name, spec]));
  printJson({ experiment: id, frozen: workload !== undefined, params, results: workload?.results ?? {} });
}

/** Says so, and returns true, if runs that are missing were completed with other code. */
async function warnOfChangedSource({ home, plan }: Planned): Promise<boolean> {
  const { slots } = plan;
  const { Precedents } = await import("../../runner/planning/precedent");
  const earlier = slots.length > 0 ? new Precedents(home, plan).earlierSource(slots) : undefined;
  if (!earlier) return false;
  stderr.line(`The source has changed since ${earlier.runs} of these ${plural(slots.length, "run")} completed:`);
  for (const change of earlier.changes.slice(0, 20)) stderr.line(`  ${printable(change)}`);
  if (earlier.changes.length > 20) stderr.line(`  and ${earlier.changes.length - 20} more`);
  stderr.line(`To finish with the earlier code instead: trialbook run --resume ${shortId(earlier.batch)}`);
  return true;
}

async function start({ home, plan }: Planned, flags: Flags): Promise<void> {
  const { slurm } = plan.template.settings;
  if (!flags.detach && !slurm) {
    process.exitCode = (await runInForeground(home, await submitBatch(home, plan), flags)).code;
    return;
  }
  const batch = await submitDetached(home, plan, process.env);
  if (flags.json) printJson({ batch: batch.id, runs: batch.runs });
  else stdout.line(batch.id);
  stderr.line(
    `${slurm ? "Queued" : "Started"} ${plural(batch.runs.length, "run")}. To watch: trialbook logs -f ${shortId(batch.runs[0]?.id ?? "")}`,
  );
}

async function run(planned: Planned, flags: Flags): Promise<void> {
  const { home, plan } = planned;
  const [asked, count] = [plan.asked.length, plan.slots.length];
  const changed = flags.ensure && !flags.resume && (await warnOfChangedSource(planned));
  if (flags.dryRun) return (await import("./dry-run")).printPlan(home, plan, flags.json === true);
  if (changed && !flags.yes) await ask("Run them again with the new code?");
  if (count > LARGE_SWEEP && (flags.grid || flags.sweep) && !flags.yes) {
    await ask(`This sweep has ${plural(count, "run")}, over ${plural(LARGE_SWEEP, "run")}. Start it?`);
  }
  if (count > 0 && count < asked)
    stderr.line(`${asked - count} of ${plural(asked, "run")} are completed or live; starting ${count}.`);
  try {
    await start(planned, flags);
  } catch (error) {
    if (!(error instanceof NothingToRun)) throw error;
    if (flags.json && flags.detach) printJson({ batch: null, runs: [] });
    (flags.json || flags.detach ? stderr : stdout).line(
      `Nothing to do: ${asked} of ${plural(asked, "run")} completed or live.`,
    );
  }
}

export function define(command: Command): void {
  const resume = new Option("--resume <batch>", "run what that batch is missing, from its own frozen source");
  withExamples(
    withPlaces(command),
    "trialbook run 20260924-baseline --set lr=0.1 --replicates 3",
    "trialbook run 20260924-baseline --grid lr=0.01,0.1 --replicates 5 --ensure --jobs 2",
  )
    .argument("[id]", "the experiment")
    .option("--set <name=value>", "a param: JSON, text, or @file; repeatable", repeatable)
    .option("--grid <name=values>", "values between commas, or a JSON list; repeatable", repeatable)
    .option("--sweep <file>", "a YAML file of lists, ranges and random samples")
    .option("--replicates <n>", "how many seeds for each condition (default: 1)", integer(1))
    .option("--seed <n>", "the first seed (default: one above the highest used; 1 with --ensure)", integer(0))
    .option("--ensure", "run only the replicates that have no completed or live run")
    .addOption(resume.conflicts(["set", "grid", "sweep", "replicates", "seed", "describe"]));
  withSlurmFlags(withSettingFlags(command))
    .option("--dry-run", "show what would run and for how long, and write nothing")
    .option("--describe", "print the declared params as JSON")
    .option("--detach", "run in the background, and print the batch's id")
    .option("--quiet", "leave out the workload's output")
    .option("--json", "stream the events' envelopes")
    .option("-y, --yes", "do not ask about a large sweep or a changed source")
    .addOption(new Option("--out <dir>", "the same as --home").conflicts("home"))
    .action(async (id: string | undefined, flags: Flags) => {
      if (flags.resume && id === undefined) return run(await planRemainder(command, flags.resume, flags), flags);
      if (flags.resume || id === undefined) {
        throw new TrialbookError(
          "usage",
          "name either an experiment or a batch to --resume",
          'List experiments with "trialbook list".',
        );
      }
      return flags.describe ? describe(command, id) : run(await planExperiment(command, id, flags), flags);
    });
}
