// Writes one of another tool's runs into the home.

import { rmSync } from "node:fs";
import { MAX_METRIC_NAMES } from "../../runs/events/tally";
import type { Home, RunRef } from "../../runs/home";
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
  /** An earlier import of it is removed once it is whole. */
  isReplacement: boolean;
}

/** The home cannot be written to, which ends the import. */
export class HomeFailure extends TrialbookError {}

/**
 * The run reads as completed only once all of it is on disk, which `whole` waits for while the next is read. If it cannot be
 * finished, nothing of it stays. If a power cut loses its record, the next import writes it again.
 */
export async function writeRun(
  home: Home,
  { log: source, facts, record, notes, isReplacement }: Arrival,
  { secrets, losses, pace }: { secrets: Secrets; losses: Losses; pace: Pace },
): Promise<{ whole: Promise<void> }> {
  const writer = new RunWriter(home, record, { secrets, sync: isReplacement });
  const { log, runDir } = writer;
  let time = Date.parse(record.started_at);
  let [latest, beatAt] = [time, performance.now()];
  /** A log is mostly points of a few metrics, so what those share is made once. */
  const points = new Map<string, { name: string; opening: string }>();
  const describe = (given: string): { name: string; opening: string } => {
    const { name } = secrets.maskJson({ name: given });
    const described = { name, opening: `{"type":"metric","name":${JSON.stringify(name)},"value":` };
    return points.size < MAX_METRIC_NAMES ? points.getOrInsert(given, described) : described;
  };
  const sink: LogSink = {
    event(event, own = time) {
      time = own;
      latest = Math.max(latest, time);
      log.writer.setTime(time);
      if (event.type !== "metric" || !Number.isFinite(event.value) || event.step == null) {
        log.add(secrets.maskJson(event));
        return;
      }
      const { name, opening } = points.get(event.name) ?? describe(event.name);
      log.writer.add(`${opening}${event.value},"step":${event.step}}`);
      log.tally.addMetric(name, event.value);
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
  const abandon = (error: unknown): never => {
    writer.finish({ phase: "interrupted", reason: "its import was stopped" });
    rmSync(runDir, { recursive: true, force: true });
    throw error;
  };
  const flush = (): void => {
    writer.guarded(() => log.writer.flush());
    check();
  };
  const conclude = async (): Promise<void> => {
    await log.writer.syncInBackground().catch((error) => writer.fail(error));
    const { phase, reason = null, exitCode: exit_code, end = latest } = facts;
    writer.finish({ phase, reason, exit_code, time: Math.max(end, Date.parse(record.started_at)) });
    check();
  };
  try {
    await pace.finish(source.play(sink), () => {
      flush();
      if (performance.now() - beatAt < HEARTBEAT_MS) return;
      writer.heartbeat();
      beatAt = performance.now();
    });
    flush();
    await keepNotes(home, { id: record.run, condition: record.condition }, notes, losses);
  } catch (error) {
    abandon(error);
  }
  return { whole: conclude().catch(abandon) };
}

async function keepNotes(home: Home, run: RunRef, notes: Notes | undefined, losses: Losses): Promise<void> {
  try {
    if (notes?.note || notes?.tags.length) await editNotes(home, run, notes);
  } catch (error) {
    if (!(error instanceof TrialbookError)) throw error;
    losses.leftOut("notes and tags over the limit");
  }
}
