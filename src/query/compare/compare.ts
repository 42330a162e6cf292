// Compares conditions, and gives a verdict. docs/comparing.md has the method.
import { contrast, type Sample } from "../../stats/contrast";
import { summarize } from "../../stats/summary";
import { judge, type Standing, sizeNeeded } from "../../stats/verdict";
import { baselineCandidates } from "./baseline";
import type { CompareContext, ComparedCondition, CompareRequest, Comparison, Estimate } from "./comparison";
import { flipsBetween, rivalOf } from "./flips";
import { distinctionsOf, type Group, groupRuns, type Identity, pendingOf } from "./groups";
import { type Measure, Measures } from "./measures";
import { notesOn } from "./notes";
import { type Readings, readMeasure } from "./samples";
import { selectRuns } from "./select";
import { planTopUp } from "./top-up";

const sampleOf = (readings: Readings, group: Group): Sample => readings.of.get(group)?.sample as Sample;

function judgeOn(readings: Readings, groups: Group[]): ReturnType<typeof judge> {
  const samples = groups.map((group) => sampleOf(readings, group));
  return judge(samples, readings.measure.goal, readings.unit);
}

function estimateOf(readings: Readings, group: Group, baseline: Group | undefined): Estimate {
  const sample = sampleOf(readings, group);
  const from = baseline && baseline !== group && sampleOf(readings, baseline);
  return { ...summarize([...sample.values()]), vs_baseline: from ? contrast(sample, from, readings.unit) : null };
}

function rowOf(
  group: Group,
  identity: Identity,
  { contrast: gap }: Standing,
  all: Readings[],
  baseline?: Group,
): ComparedCondition {
  const { condition, experiment, source, params } = group.newest;
  const estimates = all.map((readings): [string, Estimate] => [
    readings.measure.label,
    estimateOf(readings, group, baseline),
  ]);
  return {
    condition,
    params,
    ...(estimates[0]?.[1] as Estimate),
    p: gap?.p ?? null,
    test: gap?.test ?? null,
    n_pairs: gap?.n_pairs ?? null,
    difference: gap?.difference ?? null,
    failed: group.runs.filter(({ state }) => state === "failed").length,
    pending: pendingOf(group),
    experiment,
    source,
    ...identity,
    runs: [...group.sampled.values()].map(({ id }) => id),
    values: all[0]?.of.get(group)?.values ?? [],
    metrics: Object.fromEntries(estimates),
  };
}

/** The best of the candidates, with a note if there was a choice. */
async function chooseBaseline(
  candidates: Group[],
  read: () => Promise<Readings>,
  notes: string[],
): Promise<Group | undefined> {
  if (candidates.length <= 1) return candidates[0];
  const best = candidates[judgeOn(await read(), candidates).standings[0]?.index ?? 0];
  notes.push(
    `The baseline is the best of ${candidates.length} conditions of ${best?.newest.experiment}, which flatters it.`,
  );
  return best;
}

export async function compare(context: CompareContext, request: CompareRequest): Promise<Comparison> {
  const { runs, notes } = await selectRuns(context, request);
  const measures = new Measures(context, runs);
  const [measure, ...further] = measures.chosen(request);
  const anchor = request.at ? measures.anchor(request.at) : undefined;
  const read = (some: Group[], what: Measure): Promise<Readings> => readMeasure(context, some, what, anchor);

  const pooled = request.source === "pooled";
  const groups = groupRuns(runs, pooled);
  const experiments = [...new Set(groups.map(({ newest }) => newest.experiment))];
  const candidates = request.baseline?.trim() ? await baselineCandidates(context, request.baseline.trim(), groups) : [];
  const baseline = await chooseBaseline(candidates, () => read(candidates, measure), notes);
  if (baseline && !groups.includes(baseline)) groups.push(baseline);

  const readings = await read(groups, measure);
  const all = [readings];
  for (const other of further) all.push(await read(groups, other));
  const judgement = judgeOn(readings, groups);
  const { standings } = judgement;
  const ranked = standings.map(({ index }) => groups[index] as Group);
  const { varying, common, identities } = distinctionsOf(ranked, pooled);
  const rows = ranked.map((group, at) =>
    rowOf(group, identities[at] as Identity, standings[at] as Standing, all, baseline),
  );

  // A condition whose first runs are still to come has not been beaten.
  const contenders = ranked.filter((_, at) => standings[at]?.contending || (rows[at]?.n === 0 && rows[at].pending > 0));
  const decided = judgement.decided && contenders.length === 1;
  const { unit } = readings;
  const sizes = contenders.map((group) => sampleOf(readings, group).size);
  const estimate = sizeNeeded(judgement);
  const needed = estimate && Math.max(estimate, sizes.reduce((least, size) => Math.min(least, size)) + 1);
  const canTopUp = unit === "seed" && (needed !== null || sizes.includes(1));
  return {
    verdict: decided ? "winner" : "undecided",
    winner: decided ? (rows[0]?.condition ?? null) : null,
    unit,
    notes: [...notesOn({ rows, groups, readings }), ...notes],
    experiment: experiments.length === 1 ? (experiments[0] as string) : null,
    metric: measure.label,
    goal: measure.goal,
    metrics: all.map((one) => ({ name: one.measure.label, goal: one.measure.goal, unit: one.unit })),
    at: anchor?.label ?? null,
    varying,
    common,
    baseline: baseline?.newest.condition ?? null,
    contenders: contenders.map(({ newest }) => newest.condition),
    replicates_needed: unit === "seed" ? needed : null,
    instances_needed: unit === "instance" ? needed : null,
    top_up: canTopUp ? planTopUp(contenders, needed) : null,
    conditions: rows,
    flips: request.instances
      ? flipsBetween(ranked[0] as Group, rivalOf(ranked, baseline, request.against), all)
      : undefined,
  };
}
