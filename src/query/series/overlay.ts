// What several runs can be charted by, side by side.
import { isLive } from "../../runs/run/state";
import { type Damage, TrialbookError } from "../../system/errors";
import type { RunReader } from "../run/reader";
import type { Run } from "../run/run";

export const MAX_OVERLAID_RUNS = 50;

export interface Overlay {
  /** In the order given, each with only the params that differ among them. */
  runs: Run[];
  /** Those that some run logged more than once, declared results first. `count` is of their values in all the runs. */
  metrics: { name: string; runs: string[]; count: number }[];
  live: boolean;
  problems: Damage[];
}

/** A run that is gone or damaged is reported under `problems`, and hides no other. */
export async function readOverlay(reader: RunReader, ids: readonly string[]): Promise<Overlay> {
  if (ids.length > MAX_OVERLAID_RUNS) {
    const message = `${ids.length} runs is over the limit of ${MAX_OVERLAID_RUNS} for one chart`;
    throw new TrialbookError("usage", message, "Choose fewer runs.");
  }
  const problems: Damage[] = [];
  const loaded = new Map<string, Awaited<ReturnType<RunReader["load"]>>>();
  for (const id of ids) {
    try {
      const found = reader.find(id);
      loaded.set(found.id, await reader.load(found));
    } catch (error) {
      if (!(error instanceof TrialbookError)) throw error;
      problems.push({ path: id, message: error.message });
    }
  }
  const runs = [...loaded.values()].map(({ run }) => run);
  const logged = [...loaded].flatMap(([id, { stats }]) =>
    Object.entries(stats).flatMap(([name, { count, min, last }]) =>
      (min === null && String(last) !== "NaN") || name.startsWith("instance/") ? [] : { id, name, count },
    ),
  );
  const metrics = [...Map.groupBy(logged, ({ name }) => name)]
    .map(([name, all]) => ({
      name,
      runs: all.map(({ id }) => id),
      count: all.reduce((sum, { count }) => sum + count, 0),
    }))
    .filter((metric) => metric.count > metric.runs.length);
  const isResult = (name: string): number => Number(runs.some(({ results }) => Object.hasOwn(results, name)));
  const differing = ({ params }: Run): Run["params"] =>
    Object.fromEntries(
      Object.entries(params).filter(([name, value]) => runs.some((run) => !Bun.deepEquals(run.params[name], value))),
    );
  return {
    runs: runs.map((run) => ({ ...run, params: differing(run) })),
    metrics: metrics.sort((a, b) => isResult(b.name) - isResult(a.name) || (a.name < b.name ? -1 : 1)),
    live: runs.some(({ state }) => isLive(state)),
    problems,
  };
}
