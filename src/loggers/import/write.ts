// Writes one of another tool's runs into the home.

import { rmSync } from "node:fs";
import type { Home } from "../../runs/home";
import { editNotes, type Notes } from "../../runs/run/notes";
import { HEARTBEAT_MS } from "../../runs/run/record";
import { type RunFacts, RunWriter } from "../../runs/run/writer";
import { TrialbookError } from "../../system/errors";
import type { Secrets } from "../../system/secrets";
import { keepFile } from "../files";
import type { LogFacts, LogSink, Losses, OpenLog } from "../log";
import type { Pace } from "./pace";

export interface Arrival {
  log: OpenLog;
  facts: LogFacts;
  record: RunFacts & { started_at: string };
  /** From the log, or from the run that this one replaces. */
  notes: Notes | undefined;
}

/** The home cannot be written to, which ends the import. */
export class HomeFailure extends TrialbookError {}

/** The run reads as completed only once all of it is there. If it cannot be finished, nothing of it stays. */
export async function writeRun(
  home: Home,
  { log: source, facts, record, notes }: Arrival,
  { secrets, losses, pace }: { secrets: Secrets; losses: Losses; pace: Pace },
): Promise<void> {
  const writer = new RunWriter(home, record, { secrets });
  const { log, runDir } = writer;
  let time = Date.parse(record.started_at);
  let [latest, beatAt] = [time, performance.now()];
  const sink: LogSink = {
    event(event, own = time) {
      time = own;
      latest = Math.max(latest, time);
      log.writer.setTime(time);
      log.add(secrets.maskJson(event));
    },
    file(name, content, own) {
      writer.guarded(() => {
        const event = keepFile(runDir, secrets.mask(name), content, sink);
        if (event) sink.event(event, own);
      });
    },
    params() {},
    leftOut: (kind, count) => losses.leftOut(kind, count),
    problem(path, message) {
      losses.problem(path, message);
      writer.warn(`${path}: ${message}`, time);
    },
  };
  const check = (): void => {
    if (writer.failure) throw new HomeFailure("io", writer.failure, "Import again to bring the rest.");
  };
  try {
    await pace.finish(source.play(sink), () => {
      writer.guarded(() => log.writer.flush());
      check();
      if (performance.now() - beatAt < HEARTBEAT_MS) return;
      writer.heartbeat();
      beatAt = performance.now();
    });
    try {
      if (notes?.note || notes?.tags.length) editNotes(home, { id: record.run, condition: record.condition }, notes);
    } catch (error) {
      if (!(error instanceof TrialbookError)) throw error;
      losses.leftOut("notes and tags over the limit");
    }
    const { phase, reason = null, exitCode: exit_code, end = latest } = facts;
    writer.finish({ phase, reason, exit_code, time: Math.max(end, Date.parse(record.started_at)) });
    check();
  } catch (error) {
    writer.finish({ phase: "interrupted", reason: "its import was stopped" });
    rmSync(runDir, { recursive: true, force: true });
    throw error;
  }
}
