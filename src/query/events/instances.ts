// A run's instances, and their scores summed up.
import { numeric } from "../../runs/events/tally";
import { isNonFinite } from "../../system/formats/json";
import { type Instance, outlineOf, type Score } from "./outline";

/** `n` counts the instances that had a usable value. */
export type ScoreSummary = { name: string; n: number } & (
  | { kind: "rate" | "mean"; value: number }
  | { kind: "counts"; counts: { value: string; count: number }[] }
);

export interface InstanceQuery {
  /** Only those with an error, or with a score that is false. */
  failed?: boolean;
  /** A score's name, with a minus before it for the highest first. */
  sort?: string;
  offset?: number;
  limit?: number;
}

export interface InstanceTable {
  /** How many match the query. */
  total: number;
  /** These three cover every instance, whatever the query. */
  count: number;
  failed: number;
  scores: ScoreSummary[];
  instances: Instance[];
}

/** In the order that they closed. The stream is read once, and after that only what it has gained. */
export async function readInstances(runDir: string): Promise<readonly Instance[]> {
  return (await outlineOf(runDir)).instances;
}

function summarise(name: string, values: Score[]): ScoreSummary {
  if (values.some((value) => typeof value === "string" && !isNonFinite(value))) {
    const counts = [...Map.groupBy(values, String)].map(([value, { length }]) => ({ value, count: length }));
    return { name, n: values.length, kind: "counts", counts: counts.sort((a, b) => b.count - a.count) };
  }
  const numbers = values.map(Number).filter(Number.isFinite);
  const kind = values.every((value) => typeof value === "boolean") ? "rate" : "mean";
  return { name, n: numbers.length, kind, value: numbers.reduce((sum, value) => sum + value, 0) / numbers.length };
}

/** Booleans as a pass rate, numbers as a mean, and text as counts. */
function summariseScores(instances: readonly Instance[]): ScoreSummary[] {
  const given = instances.flatMap(({ scores }) => Object.entries(scores)).filter(([, value]) => value !== null);
  return [...Map.groupBy(given, ([name]) => name)].map(([name, pairs]) =>
    summarise(
      name,
      pairs.map(([, value]) => value),
    ),
  );
}

const hasFailed = ({ error, scores }: Instance): boolean => error !== null || Object.values(scores).includes(false);

/** Numbers, then text; NaN and missing come last both ways. */
function sortedBy(instances: readonly Instance[], sort: string): Instance[] {
  const [name, sign] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
  const keyed = instances.map((instance) => {
    const score = Object.hasOwn(instance.scores, name) ? instance.scores[name] : null;
    const key = numeric(score) ?? score ?? Number.NaN;
    return { instance, key, rank: typeof key === "string" ? 1 : Number.isNaN(key) ? 2 : 0 };
  });
  keyed.sort((a, b) => a.rank - b.rank || sign * (Number(a.key > b.key) - Number(a.key < b.key)));
  return keyed.map(({ instance }) => instance);
}

export async function instanceTable(runDir: string, query: InstanceQuery = {}): Promise<InstanceTable> {
  const { sort, offset = 0, limit = 1000 } = query;
  const all = await readInstances(runDir);
  const failed = all.filter(hasFailed);
  const chosen = query.failed ? failed : all;
  return {
    total: chosen.length,
    count: all.length,
    failed: failed.length,
    scores: summariseScores(all),
    instances: (sort ? sortedBy(chosen, sort) : chosen).slice(offset, offset + limit),
  };
}
