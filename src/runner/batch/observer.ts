import type { PlannedRun } from "../../runs/batch/record";
import type { KnownEvent } from "../../runs/events/vocabulary";
import type { RunRecord } from "../../runs/run/record";
import type { RunWriter } from "../../runs/run/writer";
import type { JsonObject } from "../../system/formats/json";
import type { OutputRecorder, Stream } from "../process/output";

/** A run that is being executed. */
export interface ActiveRun {
  run: PlannedRun;
  params: JsonObject;
  writer: RunWriter;
  output: OutputRecorder;
}

/** How a terminal follows a batch. */
export interface RunObserver {
  started?(active: ActiveRun): void;
  /** The workload's bytes as they came, not masked. */
  output?(stream: Stream, bytes: Uint8Array): void;
  /** Whether that stream's reader has gone, as after `| head`, and the workload should find that out. */
  isUnread?(stream: Stream): boolean;
  event?(run: PlannedRun, event: KnownEvent): void;
  unknownEvent?(run: PlannedRun, text: string): void;
  /** The bytes are used again once this returns. */
  envelopes?(lines: Buffer): void;
  /** Called after each block of output. The workload is held back while a returned promise is pending. */
  flush?(): void | Promise<void>;
  finished?(record: RunRecord): void;
  /** What the next run waits for, whenever that changes. */
  waiting?(reason: string | undefined): void;
  /** Something about the batch as a whole. */
  notice?(message: string): void;
}
