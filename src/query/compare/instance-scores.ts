// One score of a condition's instances. Repeats are averaged within each run, and then the runs are.
import { Follower } from "../../runs/events/follower";
import { numeric } from "../../runs/events/tally";
import { isInstanceKind } from "../../runs/events/vocabulary";
import { NumberedSample, Numbering } from "../../stats/numbered";
import { meanOfRange } from "../../stats/summary";
import { isObject, toText } from "../../system/formats/json";
import { countedValue } from "../counted";

/** A run's instances, with only what a comparison needs of them. */
interface RunScores {
  /** Shared with other runs, which mostly have the same ids. This run was the first to have `added` of them. */
  known: Numbering;
  added: number;
  /** For each event that closed an instance, the number of its id. */
  ids: number[];
  /** By name, the values that count, each with its place in `ids`. */
  columns: Map<string, { rows: number[]; values: number[] }>;
}

const MOST_SHARED_IDS = 500_000;

/** It lasts as long as a run that uses it is kept. */
let shared: WeakRef<Numbering> | undefined;

function sharedNumbering(): Numbering {
  const last = shared?.deref();
  const numbering = last && last.keys.length < MOST_SHARED_IDS ? last : new Numbering();
  shared = new WeakRef(numbering);
  return numbering;
}

const runScores = new Follower<RunScores>({
  start: () => ({ known: sharedNumbering(), added: 0, ids: [], columns: new Map() }),
  containing: '"agent.event"',
  add(state, _envelope, known) {
    if (known?.type !== "agent.event" || !isInstanceKind(known.kind)) return;
    const { id = null, scores } = known.data;
    const { ids, columns } = state;
    const before = state.known.keys.length;
    const row = ids.push(state.known.of(toText(id))) - 1;
    state.added += state.known.keys.length - before;
    if (!isObject(scores)) return;
    for (const name of Object.keys(scores)) {
      const value = countedValue(numeric(scores[name]));
      if (value === null) continue;
      const column = columns.get(name) ?? columns.getOrInsert(name, { rows: [], values: [] });
      column.rows.push(row);
      column.values.push(value);
    }
  },
  bytesOf: ({ added, ids, columns }) =>
    columns.values().reduce((sum, { rows }) => sum + 20 * rows.length, 100 * added + 10 * ids.length),
});

/** Each array has an entry for each of the sample's values. */
export interface InstanceScores {
  sample: NumberedSample;
  /** How many runs scored it. */
  counts: Int32Array;
  /** Which of the runs gave its lowest score, and which its highest. */
  lowest: Int32Array;
  highest: Int32Array;
}

/** A run's values, and the number of each one's instance. */
interface Scored {
  numbers: Int32Array;
  values: number[];
}

/** All the values in order of instance, and then of run. Those of instance n end at `ends[n]`. */
function gathered(runs: Scored[], instances: number): { ends: Int32Array; values: Float64Array; runOf: Int32Array } {
  const ends = new Int32Array(instances + 1);
  for (const { numbers } of runs) {
    for (let at = 0; at < numbers.length; at++) (ends[(numbers[at] as number) + 1] as number)++;
  }
  for (let number = 1; number <= instances; number++) (ends[number] as number) += ends[number - 1] as number;
  const [values, runOf] = [new Float64Array(ends[instances] as number), new Int32Array(ends[instances] as number)];
  for (const [run, scored] of runs.entries()) {
    for (let at = 0; at < scored.numbers.length; at++) {
      const place = (ends[scored.numbers[at] as number] as number)++;
      values[place] = scored.values[at] as number;
      runOf[place] = run;
    }
  }
  return { ends, values, runOf };
}

function averaged(runs: Scored[], numbering: Numbering): InstanceScores {
  const instances = numbering.keys.length;
  const { ends, values, runOf } = gathered(runs, instances);
  const column = (): Int32Array => new Int32Array(Math.min(instances, values.length));
  const [numbers, counts, lowest, highest] = [column(), column(), column(), column()];
  const list: number[] = [];
  const means = new Float64Array(runs.length);
  for (let number = 0, start = 0; number < instances; number++) {
    const end = ends[number] as number;
    if (start === end) continue;
    const at = list.length;
    // Kept sorted, so that the same scores in another order of runs have the very same mean.
    let count = 0;
    while (start < end) {
      const run = runOf[start] as number;
      const first = start;
      while (start < end && runOf[start] === run) start++;
      const mean = meanOfRange(values, first, start);
      let place = count++;
      for (; place > 0 && (means[place - 1] as number) > mean; place--) means[place] = means[place - 1] as number;
      means[place] = mean;
      if (place === 0) lowest[at] = run;
      if (place === count - 1) highest[at] = run;
    }
    numbers[at] = number;
    counts[at] = count;
    list.push(meanOfRange(means, 0, count));
  }
  return { sample: new NumberedSample(numbering, numbers.subarray(0, list.length), list), counts, lowest, highest };
}

/** Every instance that the runs closed joins `numbering`, scored or not. */
export async function instanceScores(runDirs: string[], name: string, numbering: Numbering): Promise<InstanceScores> {
  const runs: Scored[] = [];
  for (const runDir of runDirs) {
    const { known, ids, columns } = (await runScores.of(runDir)).state;
    const { rows, values } = columns.get(name) ?? { rows: [], values: [] };
    const all = numbering.translate(known, ids);
    runs.push({
      numbers: rows.length === ids.length ? all : Int32Array.from(rows, (row) => all[row] as number),
      values,
    });
  }
  return averaged(runs, numbering);
}
