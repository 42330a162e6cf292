// Several runs, to be charted side by side.
import { type Damage, TrialbookError } from "../../system/errors";
import type { RunReader } from "../run/reader";
import type { Run } from "../run/run";
import { coloursOf, type Named, namesOf, type Setting } from "../workspace/names";
import { type Charted, chartedOf } from "./chart";

/** As many as a page of the table holds, or can be ticked there. */
export const MOST_LINES = 200;

export interface Overlay {
  /** In the order given. */
  runs: (Pick<Run, "id" | "experiment" | "state" | "seed"> & { name: Setting[]; colour: number })[];
  charted: Charted;
  problems: Damage[];
}

export function checkLineCount(count: number): void {
  if (count <= MOST_LINES) return;
  throw new TrialbookError(
    "usage",
    `${count} lines are over the limit of ${MOST_LINES} for one chart`,
    "Choose fewer.",
  );
}

/** A run that is gone or damaged is reported under `problems`, and hides no other. */
export async function readOverlay(reader: RunReader, ids: readonly string[]): Promise<Overlay> {
  checkLineCount(ids.length);
  const problems: Damage[] = [];
  const loaded = new Map<string, Run & Named & Parameters<typeof chartedOf>[0][number]>();
  for (const id of ids) {
    try {
      const { run, record, stats } = await reader.load(reader.find(id));
      loaded.set(run.id, { ...run, source: record.source ?? null, metric_stats: stats });
    } catch (error) {
      if (!(error instanceof TrialbookError)) throw error;
      problems.push({ path: id, message: error.message });
    }
  }
  const all = [...loaded.values()];
  const [names, colours] = [namesOf(all), coloursOf([...loaded.keys()])];
  const runs = all.map(({ id, experiment, state, seed }, at) => {
    return { id, experiment, state, seed, name: names[at] as Setting[], colour: colours.get(id) as number };
  });
  return { runs, charted: chartedOf(all), problems };
}
