// Records one run from a stream of events, for a program that we did not start.

import type { Readable } from "node:stream";
import type { Home } from "../../runs/home";
import { HEARTBEAT_MS, type RunRecord } from "../../runs/run/record";
import { LONGEST_REASON, type RunEnding, type RunFacts, RunWriter } from "../../runs/run/writer";
import type { JsonObject } from "../../system/formats/json";
import type { Secrets } from "../../system/secrets";
import { OutputRecorder } from "../process/output";

const TICK_MS = 200;
const ENDINGS = ["completed", "failed", "interrupted"] as const;

export interface Recording {
  facts: RunFacts;
  secrets: Secrets;
  warnings: string[];
  cwd: string;
  events: Readable;
  /** Whether a stream that ends with no `run.end` was cut short. */
  untilEnd: boolean;
  signal?: AbortSignal;
  /** Called once the run can be found. */
  onStart(): Promise<void>;
}

/** Elsewhere a phase is called a state or a status, and a failure under those names must not read as completed. */
function endingOf({ state, status, phase = state ?? status ?? "completed", reason }: JsonObject): RunEnding {
  const known = ENDINGS.find((ending) => ending === phase);
  if (known) return { phase: known, reason: typeof reason === "string" ? reason.slice(0, LONGEST_REASON) : null };
  return { phase: "failed", reason: `the phase of run.end is none of ${ENDINGS.join(", ")}` };
}

export async function recordStream(home: Home, recording: Recording): Promise<RunRecord> {
  const { facts, secrets, cwd, events, untilEnd, signal } = recording;
  const over = Promise.withResolvers<void>();
  let ending: RunEnding | undefined;
  const end = (how: RunEnding): void => {
    ending ??= how;
    over.resolve();
  };
  const interrupt = (reason: string): void => end({ phase: "interrupted", reason });
  const writer = new RunWriter(home, facts, { secrets, onFailure: () => over.resolve() });
  const { runDir } = writer;
  const folders = { runDir, cwd, checkpointDir: `${runDir}/workspace`, frozen: false };
  const output = new OutputRecorder(writer.log, { folders, onEnd: (event) => end(endingOf(event)) });
  writer.markRunning();
  for (const warning of recording.warnings) writer.warn(warning);
  await recording.onStart();

  const parent = process.ppid;
  let lastRead = performance.now();
  const tick = (): void => {
    writer.takeCommands(() => interrupt("stopped on request"));
    writer.guarded(() => output.recordDrawings());
    // Workers that a dead program forked may hold the stream open for ever.
    const isQuiet = performance.now() - lastRead > 5 * TICK_MS;
    if (untilEnd && isQuiet && process.ppid !== parent) over.resolve();
  };
  const timers = [setInterval(tick, TICK_MS), setInterval(() => writer.heartbeat(), HEARTBEAT_MS)];
  signal?.addEventListener("abort", () => interrupt(String(signal.reason)));
  events.on("data", (bytes: Buffer) => {
    lastRead = performance.now();
    if (!ending && !writer.failure) writer.guarded(() => output.output("stdout", bytes));
  });
  events.once("end", over.resolve).once("error", (error) => interrupt(`its events broke off: ${error.message}`));
  await over.promise;

  for (const timer of timers) clearInterval(timer);
  events.destroy();
  writer.guarded(() => output.drain());
  if (untilEnd) interrupt("the program that logged to it ended without finishing it");
  const { incomplete } = output.artifacts;
  return writer.finish({ phase: "completed", reason: null, ...ending, unstored_artifacts: incomplete });
}
