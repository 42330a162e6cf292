// A way to get events from a workload that does not print them itself.

import type { PlannedRun } from "../../runs/batch/record";
import type { KnownEvent } from "../../runs/events/vocabulary";
import type { Home } from "../../runs/home";
import type { RunEnding, RunFacts } from "../../runs/run/writer";
import type { JsonObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import type { Secrets } from "../../system/secrets";

/** What a capture is given of its run. */
export interface CapturedRun {
  planned: PlannedRun;
  facts: RunFacts;
  home: Home;
  secrets: Secrets;
  /** In milliseconds; before the workload's own start. */
  startedAt: number;
  runDir: string;
  checkpointDir: string;
  /** The workload's folder. */
  cwd: string;
  /** The words of its command, as paths. */
  named: string[];
  /** Whether the run was given this file, by its path from `cwd`. */
  isSource(path: string): boolean;
  hasMetric(name: string): boolean;
  /** Returns once the events are in the run's file, and throws if they cannot be. `time` is when they happened. */
  record(events: KnownEvent[], time?: number): void;
  /** Says that something was dropped, ignored or could not be read. */
  warn(message: string): void;
  /** A line for whoever watches the batch. */
  notice(message: string): void;
}

export interface RunConclusion extends RunEnding {
  /** Set if nothing that it measured counts, as when an input changed. */
  spoilt: boolean;
}

export interface Capture {
  /** What to change in the workload's environment. */
  variables?(env: Env): Env;
  /** The events in one masked line of plain output. `redrawn`: it is one drawing of a progress bar. */
  eventsIn?(line: string, redrawn: boolean): KnownEvent[];
  /** The same for a line that is a JSON object, but no event. */
  eventsInObject?(object: JsonObject): KnownEvent[];
  /** Called a few times a second while the workload runs. */
  poll?(): void;
  /** Called once the workload has ended. */
  close?(): Promise<void>;
  /** Called last, with how the run will end, to which it may add. If it throws, the run fails. */
  conclude?(ending: RunConclusion): Promise<Partial<RunEnding>>;
}
