// A run's instances, and their scores summed up.
import { numeric } from "../../runs/events/tally";
import { isNonFinite } from "../../system/formats/json";
import { type Instance, type LlmUsage, outlineOf, type Score, spendingOf } from "./outline";

/** `n` counts the instances that had a usable value. */
export type ScoreSummary = { name: string; n: number } & (
  | { kind: "rate" | "mean"; value: number }
  | { kind: "counts"; counts: { value: string; count: number }[] }
);

export interface InstanceQuery {
  /** Only those with an error, or with a score that has its `failingValue`. */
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
  instances: (Instance & { usage?: LlmUsage })[];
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

/** The truth value that fails a score: false, unless the run's `results` declare that less of it is better. */
export function failingValue(name: string, results: Record<string, string>): boolean {
  return results[`instance/${name}`] === "min";
}

/** 0 and 1 stand for false and true in a score that has no other number. */
function failuresAmong(instances: readonly Instance[], results: Record<string, string>): Instance[] {
  const isGraded = (value: Score): boolean =>
    ![0, 1, null, true, false, "NaN"].includes(value as number) && !Number.isNaN(value);
  const graded = new Set<string>();
  for (const { scores } of instances) for (const name in scores) if (isGraded(scores[name] as Score)) graded.add(name);
  const fails = ([name, value]: [string, Score]): boolean => {
    const failing = failingValue(name, results);
    return value === failing || (value === Number(failing) && !graded.has(name));
  };
  return instances.filter(({ error, scores }) => error !== null || Object.entries(scores).some(fails));
}

async function withUsage(runDir: string, instances: Instance[]): Promise<InstanceTable["instances"]> {
  const ids = new Set<string | undefined>(instances.map(({ id }) => id));
  const calls = (await outlineOf(runDir)).turns.filter(({ usage, instance }) => usage && ids.has(instance));
  const callsOf = Map.groupBy(calls, ({ instance }) => instance);
  return instances.map((instance) => {
    const own = callsOf
      .get(instance.id)
      ?.filter(({ repeat }) => instance.repeat === null || repeat === instance.repeat);
    const usage = spendingOf(own ?? []);
    return usage ? { ...instance, usage } : instance;
  });
}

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

export async function instanceTable(
  runDir: string,
  query: InstanceQuery = {},
  results: Record<string, string> = {},
): Promise<InstanceTable> {
  const { sort, offset = 0, limit = 1000 } = query;
  const all = await readInstances(runDir);
  const failed = failuresAmong(all, results);
  const chosen = query.failed ? failed : all;
  return {
    total: chosen.length,
    count: all.length,
    failed: failed.length,
    scores: summariseScores(all),
    instances: await withUsage(runDir, (sort ? sortedBy(chosen, sort) : chosen).slice(offset, offset + limit)),
  };
}
