// Executes a batch in this process, under the user's signals.

import { constants } from "node:os";
import type { StartedBatch } from "../../app/running/dispatch";
import type { Chooser } from "../../runner/batch/chooser";
import { runFinishCommand } from "../../runner/batch/on-finish";
import { BatchRunner } from "../../runner/batch/runner";
import { type BatchRecord, batchStopRequests } from "../../runs/batch/record";
import type { Home } from "../../runs/home";
import type { RunRecord } from "../../runs/run/record";
import { endingSignals } from "../../system/processes/signals";
import { Terminal } from "../../system/processes/terminal";
import { plural, shortId } from "../../text/format";
import type { CommandCaller } from "../caller";
import { printJson, stderr, stdout } from "../output";
import { Reporter, type ReporterFlags } from "./reporter";

/** The first signal stops the batch, and a second Ctrl-C cuts the grace period short. Tells which came first. */
export function stopOnSignals(runner: BatchRunner): () => NodeJS.Signals | undefined {
  let first: NodeJS.Signals | undefined;
  let firstAt = 0;
  for (const signal of endingSignals()) {
    process.on(signal, () => {
      // A wrapper such as npx forwards the Ctrl-C that we also get ourselves: that is not a second one.
      if (first && signal === "SIGINT" && performance.now() - firstAt > 200) runner.kill();
      if (!first) [first, firstAt] = [signal, performance.now()];
      runner[signal === "SIGINT" ? "interrupt" : "terminate"](() => `the runner got ${signal}`);
    });
  }
  return () => first;
}

/** Runs the batch's `--on-finish` command, if it has one. */
export function finishBatch(home: Home, id: string): Promise<void> {
  return runFinishCommand(home, id, process.env, (output) => stderr.write(output));
}

/** Undefined for a batch whose runs were all planned. */
export async function chooserOf(
  home: Home,
  batch: BatchRecord,
  notify?: (message: string) => void,
): Promise<Chooser | undefined> {
  return batch.steering && (await import("../../app/steering/chooser")).steeredChooser(home, batch, notify);
}

/**
 * Sets the exit code. A single run's is its workload's, and a batch's is 1 unless every run completed.
 * A growing batch prints its result, and exits with 0 whatever that is, unless it was stopped or could not be recorded.
 */
export async function runInForeground(
  caller: CommandCaller,
  batch: BatchRecord,
  flags: ReporterFlags,
): Promise<RunRecord[]> {
  const { home } = caller;
  const single = batch.runs.length === 1 && !batch.grows;
  using reporter = new Reporter(
    home,
    batch,
    batch.grows ? { quiet: flags.quiet || flags.json, resultsToStderr: true } : flags,
  );
  const chooser = await chooserOf(home, batch, (message) => reporter.notice(message));
  const { interactive } = flags;
  using terminal = single && (interactive || !batch.frozen) ? Terminal.open() : undefined;
  const options = { env: process.env, observer: reporter, forwardStdin: single, interactive, terminal, chooser };
  const runner = new BatchRunner(home, batch, options);
  const caught = stopOnSignals(runner);
  const records = await runner.run();
  reporter.summarize(records);
  reporter[Symbol.dispose]();
  await finishBatch(home, batch.id);
  const signal = caught();
  if (chooser) {
    // A gate's exit code is its answer, however it ended.
    if (batch.steering?.kind === "gate") {
      await (await import("../steering/print-gate")).printGate(caller, batch.id, flags);
      return records;
    }
    if (!chooser.isOver()) stderr.line(`It was cut short. To go on: trialbook run --resume ${shortId(batch.id)}`);
    const wasStopped = signal || runner.wasObstructed || batchStopRequests(home, batch.id).all;
    if (!runner.couldNotRecord && (chooser.isOver() || !wasStopped))
      await (await import("../steering/results")).printResult(caller, batch, flags);
    else process.exitCode = 1;
  } else if (records.filter(({ phase }) => phase === "completed").length < batch.runs.length) {
    process.exitCode = (single && (signal ? 128 + constants.signals[signal] : records[0]?.exit_code)) || 1;
  }
  return records;
}

/** For a batch that goes on without this process. */
export function printStarted({ batch, runs, on }: StartedBatch, { json }: { json?: boolean }): void {
  if (json) printJson({ batch, runs });
  else stdout.line(batch);
  const what = `${on === "slurm" ? "Queued" : "Started"}${runs.length > 0 ? ` ${plural(runs.length, "run")}` : ""}`;
  stderr.line(`${what}. To watch: trialbook logs -f ${shortId(batch)}. To wait: trialbook wait ${shortId(batch)}`);
}
