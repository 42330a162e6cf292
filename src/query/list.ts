// Lists a home's runs, newest first, queued ones on top.
import { unstartedState } from "../runs/batch-status";
import { liveBatches } from "../runs/batches";
import { allRuns, type FoundRun } from "../runs/find";
import { readRunRecord } from "../runs/record";
import { type Problem, toTrialbookError } from "../system/errors";
import type { RunReader } from "./detail";
import type { RunList } from "./run";

export interface ListOptions {
  limit?: number;
  offset?: number;
}

/** A damaged run is reported under `problems`, and hides no other. */
export async function listRuns(reader: RunReader, { limit = 50, offset = 0 }: ListOptions = {}): Promise<RunList> {
  const { home } = reader;
  const planned = liveBatches(home).flatMap((batch): FoundRun[] => {
    const stateOf = unstartedState(home, batch);
    return batch.runs.filter((run) => stateOf(run) === "queued").map((run) => ({ ...run, planned: { batch, run } }));
  });
  const stored = allRuns(home);
  const problems = new Map<string, Problem>();
  const dated = stored.flatMap((run) => {
    const path = `${home.runDir(run)}/run.json`;
    try {
      return [{ run, key: `${readRunRecord(home.runDir(run)).started_at} ${run.id}` }];
    } catch (error) {
      problems.set(path, { path, message: toTrialbookError(error).message });
      return [];
    }
  });
  const started = new Set(stored.map(({ id }) => id));
  const ordered: FoundRun[] = [
    ...planned.filter(({ id }) => !started.has(id)).reverse(),
    ...dated.sort((a, b) => (a.key < b.key ? 1 : -1)).map(({ run }) => run),
  ];
  const page = ordered.slice(offset, offset + limit);
  const loaded = await Promise.all(page.map((run) => reader.load(run, run.planned && "queued")));
  for (const problem of loaded.flatMap((run) => run.problems)) problems.set(problem.path, problem);
  return { total: ordered.length, runs: loaded.map(({ run }) => run), problems: [...problems.values()] };
}
