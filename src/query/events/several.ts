// Follows the events of any number of runs at once.
import { EventReader } from "../../runs/events/reader";
import type { Envelope } from "../../runs/events/vocabulary";
import type { Home, RunRef } from "../../runs/home";
import { isLive, type RunState } from "../../runs/run/state";

export interface RunsNow {
  runs: (RunRef & { state: RunState })[];
  /** Whether to look again. */
  goesOn: boolean;
}

const REST_MS = 100;

/** Each run's events in their order, whole. `tail` leaves out all but that many of what each run had at the first look. */
export async function* runsEvents(home: Home, look: () => RunsNow, tail?: number): AsyncGenerator<Envelope[]> {
  const lastSeq = new Map<string, number>();
  const ended = new Set<string>();
  for (let isFirst = true; ; isFirst = false) {
    // The states first: if a run had ended before the read, the read sees all of it.
    const { runs, goesOn } = look();
    for (const run of runs.filter(({ id, state }) => state !== "queued" && !ended.has(id))) {
      const reader = new EventReader(home.runDir(run));
      if (isFirst && tail !== undefined) lastSeq.set(run.id, (await reader.count()) - tail - 1);
      for await (const envelopes of reader.scan(lastSeq.get(run.id) ?? -1)) {
        const last = envelopes.at(-1);
        if (last) lastSeq.set(run.id, last.seq);
        yield envelopes;
      }
      if (!isLive(run.state)) ended.add(run.id);
    }
    if (!goesOn) return;
    await Bun.sleep(REST_MS + runs.length);
  }
}
