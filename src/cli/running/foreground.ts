// Executes a batch in this process, under the user's signals.

import { constants } from "node:os";
import { runFinishCommand } from "../../runner/batch/on-finish";
import { BatchRunner } from "../../runner/batch/runner";
import type { BatchRecord } from "../../runs/batch/record";
import type { Home } from "../../runs/home";
import type { RunRecord } from "../../runs/run/record";
import { endingSignals } from "../../system/processes/signals";
import { Terminal } from "../../system/processes/terminal";
import { stderr } from "../output";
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
      runner[signal === "SIGINT" ? "interrupt" : "stop"](() => `the runner got ${signal}`);
    });
  }
  return () => first;
}

/** Runs the batch's `--on-finish` command, if it has one. */
export function finishBatch(home: Home, id: string): Promise<void> {
  return runFinishCommand(home, id, process.env, (output) => stderr.write(output));
}

/** Sets the exit code. A single run's is its workload's, and a batch's is 1 unless every run completed. */
export async function runInForeground(home: Home, batch: BatchRecord, flags: ReporterFlags): Promise<RunRecord[]> {
  const single = batch.runs.length === 1;
  using reporter = new Reporter(home, batch, flags);
  const { interactive } = flags;
  using terminal = single && (interactive || !batch.frozen) ? Terminal.open() : undefined;
  const options = { env: process.env, observer: reporter, forwardStdin: single, interactive, terminal };
  const runner = new BatchRunner(home, batch, options);
  const caught = stopOnSignals(runner);
  const records = await runner.run();
  reporter.summarize(records);
  reporter[Symbol.dispose]();
  await finishBatch(home, batch.id);
  if (records.filter(({ phase }) => phase === "completed").length === batch.runs.length) return records;
  const signal = caught();
  process.exitCode = (single && (signal ? 128 + constants.signals[signal] : records[0]?.exit_code)) || 1;
  return records;
}
