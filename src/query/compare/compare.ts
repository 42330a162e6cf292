// Compares conditions, and gives a verdict. docs/comparing.md has the method.
import { contrast, estimate, type Sample, type TestRule } from "../../stats/contrast";
import { type Fate, type Judgement, judge, type SeedRecord, type Standing, sizeNeeded } from "../../stats/verdict";
import { seedKey } from "../counted";
import type { IndexedRun } from "../run/run";
import { statsOf } from "../run/stats";
import { baselineCandidates } from "./baseline";
import type { CompareContext, ComparedCondition, CompareRequest, Comparison, Estimate } from "./comparison";
import { flipsBetween, rivalOf } from "./flips";
import { countedRuns, distinctionsOf, failedSeeds, type Group, groupRuns, type Identity, pendingOf } from "./groups";
import { clustersOf, inClusters } from "./labels";
import { type Measure, Measures } from "./measures";
import { notesOn } from "./notes";
import { Regrouping, seedHint } from "./regroup";
import { type Readings, readMeasure } from "./samples";
import { selectRuns, unreadNotes } from "./select";
import { slicesBetween } from "./slices";
import { canRunMore, offerRace, planTopUp } from "./top-up";
import { readVariants } from "./variants";

const sampleOf = (readings: Readings, group: Group): Sample => readings.of.get(group)?.sample as Sample;

/** What the rows are worked out from. */
interface Grounds {
  groups: Group[];
  /** For each metric. */
  all: [Readings, ...Readings[]];
  baseline: Group | undefined;
  rule: TestRule;
}

function seedRecord(readings: Readings, group: Group): SeedRecord {
  const [seeds, values] = [[...group.sampled.keys()], readings.of.get(group)?.values ?? []];
  return {
    scored: seeds.filter((_, at) => values[at] !== null),
    lost: [...seeds.filter((_, at) => values[at] === null), ...failedSeeds(group)],
  };
}

function judgeOn(readings: Readings, groups: Group[], rule?: TestRule, margin?: number): Judgement {
  const samples = groups.map((group) => sampleOf(readings, group));
  const seeds = groups.map((group) => seedRecord(readings, group));
  return judge(samples, readings.measure.goal, readings.unit, { rule, margin, seeds });
}

function estimateOf(readings: Readings, group: Group, { baseline, rule }: Grounds): Estimate {
  const [sample, { unit }] = [sampleOf(readings, group), readings];
  const from = baseline && baseline !== group && sampleOf(readings, baseline);
  return { ...estimate(sample, unit, rule), vs_baseline: from ? contrast(sample, from, unit, rule) : null };
}

function rowOf(standing: Standing, identity: Identity, grounds: Grounds): ComparedCondition {
  const [{ groups, all }, { index, contrast: gap, fate, beatenBy }] = [grounds, standing];
  const group = groups[index] as Group;
  const { condition, experiment, source, params } = group.newest;
  const estimates = all.map((readings): [string, Estimate] => [
    readings.measure.label,
    estimateOf(readings, group, grounds),
  ]);
  return {
    condition,
    params,
    ...(estimates[0]?.[1] as Estimate),
    p: gap?.p ?? null,
    test: gap?.test ?? null,
    n_pairs: gap?.n_pairs ?? null,
    difference: gap?.difference ?? null,
    standing: fate,
    beaten_by: beatenBy ? { condition: (groups[beatenBy.index] as Group).newest.condition, p: beatenBy.p } : null,
    failed: group.runs.filter(({ state }) => state === "failed").length,
    pending: pendingOf(group),
    experiment,
    source,
    ...identity,
    runs: [...group.sampled.values()].map(({ id }) => id),
    values: all[0].of.get(group)?.values ?? [],
    seeds: [...group.sampled.keys()],
    lost_seeds: [...seedRecord(all[0], group).lost],
    merged_runs: group.variants && countedRuns(group).map(({ id }) => id),
    metrics: Object.fromEntries(estimates),
  };
}

function usualRule(groups: Group[]): TestRule {
  const isChosen = ({ runs, sampled }: Group): boolean =>
    runs.some((run) => run.chosen_by && sampled.has(seedKey(run)));
  return groups.some(isChosen) ? "anytime" : "fixed";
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

export async function compare(context: CompareContext, asked: CompareRequest): Promise<Comparison> {
  const { runs, notes, request, incomplete, baseline: given } = await selectRuns(context, asked);
  const measures = Measures.of(context, runs);
  const [measure, ...further] = measures.chosen(request);
  const anchor = request.at ? measures.anchor(request.at) : undefined;
  const read = (some: Group[], what: Measure): Promise<Readings> =>
    readVariants(some, (parts) => readMeasure(context, parts, what, anchor));

  const pooled = request.source === "pooled";
  // A run that was split stands for no condition of its own, unless it measured this itself.
  const isMeasured = (run: IndexedRun): boolean => !run.split_into || statsOf(run, measure.name) !== undefined;
  const regrouping = Regrouping.of(runs, request);
  const groups = groupRuns(regrouping?.apply(runs.filter(isMeasured)) ?? runs.filter(isMeasured), pooled);
  const experiments = [...new Set(groups.map(({ newest }) => newest.experiment))];
  const rivals = request.baseline?.trim()
    ? await baselineCandidates(context, request.baseline.trim(), { groups, regrouping }, notes)
    : groups.filter(({ newest }) => newest.condition === given);
  const baseline = await chooseBaseline(rivals, () => read(rivals, measure), notes);
  if (baseline && !groups.includes(baseline)) groups.push(baseline);

  const byItem: Readings[] = [];
  for (const one of [measure, ...further]) byItem.push(await read(groups, one));
  const clusters = await clustersOf(context, request, byItem[0] as Readings, notes);
  const all = byItem.map((one) => inClusters(one, clusters)) as Grounds["all"];
  const [readings] = all;
  const { rule = usualRule(groups), margin } = request;
  const judgement = judgeOn(readings, groups, rule, margin);
  const { standings } = judgement;
  const ranked = standings.map(({ index }) => groups[index] as Group);
  const { varying, common, identities } = distinctionsOf(ranked, pooled);
  const rows = standings.map((one, at) => rowOf(one, identities[at] as Identity, { groups, all, baseline, rule }));

  // A condition whose first runs are still to come has not been beaten.
  const fates = rows.map(({ standing, pending }) => (standing === "empty" && pending > 0 ? "contender" : standing));
  const having = (...wanted: Fate[]): Group[] => ranked.filter((_, at) => wanted.includes(fates[at] as Fate));
  const [open, untested] = [having("contender", "untested"), having("untested")];
  const sizes = open.map((group) => sampleOf(readings, group).size);
  const outcome = incomplete || sizes.includes(0) ? "undecided" : judgement.outcome;
  const { unit } = readings;
  const guess = outcome === "undecided" ? sizeNeeded(judgement, unit, rule) : null;
  const needed = guess && Math.max(guess, sizes.reduce((least, size) => Math.min(least, size)) + 1);
  const wouldHelp = unit === "seed" && (needed !== null || untested.length > 0) && !regrouping && canRunMore(open);
  const pair = (): [Group, Group] => [ranked[0] as Group, rivalOf(ranked, baseline, request.against)];
  return {
    verdict: outcome === "winner" ? "winner" : "undecided",
    outcome,
    rule,
    margin: margin ?? null,
    winner: outcome === "winner" ? (rows[0]?.condition ?? null) : null,
    unit,
    notes: [
      ...notesOn({ rows, groups, readings, further: all.slice(1), rule, anchor }),
      ...(regrouping?.notes ?? seedHint(groups)),
      ...notes,
      ...(await unreadNotes(context, experiments)),
    ],
    experiment: experiments.length === 1 ? (experiments[0] as string) : null,
    metric: measure.label,
    goal: measure.goal,
    metrics: all.map((one) => ({ name: one.measure.label, goal: one.measure.goal, unit: one.unit })),
    at: anchor?.label ?? null,
    varying,
    common,
    baseline: baseline?.newest.condition ?? null,
    contenders: having("contender").map(({ newest }) => newest.condition),
    untested: untested.map(({ newest }) => newest.condition),
    replicates_needed: unit === "seed" ? needed : null,
    instances_needed: unit === "instance" ? needed : null,
    top_up: wouldHelp ? await planTopUp(context, open, needed) : null,
    // A race reads each run's summary, so it cannot go by a step.
    race: wouldHelp && !anchor ? await offerRace(context, open, untested.length, measure, margin) : null,
    conditions: rows,
    flips: request.instances ? flipsBetween(...pair(), byItem) : undefined,
    slices: request.slice
      ? await slicesBetween(context, pair(), byItem, { key: request.slice, clusters, rule, baseline })
      : undefined,
    cluster: clusters && request.cluster,
  };
}
