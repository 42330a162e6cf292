import { isatty } from "node:tty";
import { type Command, Option } from "commander";
import { perform } from "../../app/operation";
import { resumeBatch, startRuns } from "../../app/running/run";
import { NothingToRun } from "../../runner/planning/submit";
import type { BatchRecord } from "../../runs/batch/record";
import { endOf } from "../../runs/batch/steering";
import { TrialbookError } from "../../system/errors";
import { plural } from "../../text/format";
import { CommandCaller } from "../caller";
import { ExperimentArgument, withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printJson, stderr, stdout } from "../output";
import { confirm } from "../prompts";
import { printStarted, runInForeground } from "./foreground";
import { addPlacingFlags } from "./placing";
import type { ReporterFlags } from "./reporter";

interface Flags extends ReporterFlags {
  resume?: string;
  dryRun?: boolean;
  describe?: boolean;
  detach?: boolean;
}

async function ask(question: string): Promise<void> {
  if (!isatty(0)) throw new TrialbookError("usage", `nothing was started. ${question}`, "To go ahead, pass --yes.");
  if (!(await confirm(question))) throw new TrialbookError("conflict", "nothing was started");
}

/** What a growing batch exited with at its end, so that a script which resumes it gets the same answer. */
async function exitCodeOf(caller: CommandCaller, batch: BatchRecord): Promise<number> {
  if (batch.steering?.kind === "gate") return (await import("../steering/print-gate")).gateExitCode(caller, batch.id);
  return endOf(caller.home, batch)?.failure ? 1 : 0;
}

async function start(caller: CommandCaller, input: Record<string, unknown>, flags: Flags): Promise<void> {
  caller.ask = ask;
  if (!flags.detach) caller.runBatch = (batch) => runInForeground(caller, batch, flags);
  try {
    const started = await (flags.resume ? perform(resumeBatch, caller, input) : perform(startRuns, caller, input));
    if (flags.detach || started.on !== "local") printStarted(started, flags);
  } catch (error) {
    if (!(error instanceof NothingToRun)) throw error;
    if (flags.json && flags.detach) printJson({ batch: null, runs: [] });
    (flags.json || flags.detach ? stderr : stdout).line(
      `Nothing to do: ${error.ended ?? `${error.asked} of ${plural(error.asked, "run")} completed or live.`}`,
    );
    if (error.batch && !flags.detach) process.exitCode = await exitCodeOf(caller, error.batch);
  }
}

export function define(command: Command): void {
  withExamples(
    withPlaces(command),
    "trialbook run 20260924-baseline --set lr=0.1 --replicates 3",
    "trialbook run 20260924-baseline --grid lr=0.01,0.1 --replicates 5 --ensure --jobs 2",
  ).addArgument(new ExperimentArgument("[id]", "the experiment"));
  const request = addFlags(command, startRuns.input, {
    typed_params: "--set <name=value>",
    typed_grid: "--grid <name=values>",
    sweep: "--sweep <file>",
    rev: new Option("--rev <ref>").conflicts(["resume", "describe"]),
    replicates: "--replicates <n>",
    seed: "--seed <n>",
    ensure: "--ensure",
    yes: "-y, --yes",
  });
  const remainder = addFlags(command, resumeBatch.input, {
    batch: new Option(
      "--resume <batch>",
      "run what that batch is missing; `all` resumes each that a reboot cut off",
    ).conflicts(["set", "grid", "sweep", "replicates", "seed", "describe"]),
  });
  const placed = addPlacingFlags(command);
  command
    .option("--dry-run", "show what would run and for how long, and write nothing")
    .option("--describe", "print the declared params as JSON")
    .option("--detach", "run in the background, and print the batch's id")
    .option("--quiet", "leave out the workload's output")
    .option("--json", "stream the events' envelopes")
    .addOption(
      new Option("--interactive", "give the one run the terminal and no timeout, as for a debugger").conflicts(
        "grid sweep replicates resume on detach quiet json".split(" "),
      ),
    )
    .addOption(new Option("--out <dir>", "the same as --home").conflicts("home"))
    .action(async (experiment: string | undefined, flags: Flags) => {
      if (Boolean(flags.resume) === (experiment !== undefined)) {
        throw new TrialbookError(
          "usage",
          "name either an experiment or a batch to --resume",
          'List experiments with "trialbook list".',
        );
      }
      const caller = new CommandCaller(command);
      const input = { experiment, ...request(), ...remainder(), ...placed() };
      if (flags.describe)
        printJson(await perform((await import("../../app/catalog/operations")).describeExperiment, caller, input));
      else if (flags.resume === "all")
        await (await import("./resume-all")).resumeAll(caller, { ...input, dry_run: flags.dryRun }, flags.json);
      else if (flags.dryRun) await (await import("./dry-run")).printPlan(caller, input, flags);
      else await start(caller, input, flags);
    });
}
