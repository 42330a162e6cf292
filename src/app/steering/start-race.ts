// Starts a race: between the conditions of a grid, the best of those that have run, or those that a comparison offers.
import { z } from "zod";
import { compare } from "../../query/compare/compare";
import { Measures } from "../../query/compare/measures";
import { selectRuns } from "../../query/compare/select";
import { Plan } from "../../runner/planning/plan";
import { latestBatchOf, planLike } from "../../runner/planning/replan";
import { sideOf, slotKey } from "../../runs/batch/record";
import type { Lineup } from "../../runs/batch/steering";
import { FIRST_SEEDS, MAX_RACE_CONDITIONS, MAX_RACE_SEEDS, USUAL_RACE_SEEDS } from "../../stats/race";
import { nextSeed, raceSeeds } from "../../stats/seeds";
import { TrialbookError } from "../../system/errors";
import { plural } from "../../text/format";
import { compareConditions } from "../compare/compare";
import { flag, text, texts, wholeNumber } from "../input";
import { type IndexedCaller, operation } from "../operation";
import { catchUpWithSlurm, dispatch, startedBatch } from "../running/dispatch";
import { batchSettings, placing } from "../running/placing";
import { planRuns, runRequest } from "../running/request";
import { steered, steeringInput } from "./planning";

const raceRequest = z.object({
  experiment: text("the experiment's id"),
  ...runRequest.pick({ params: true, grid: true, typed_params: true, typed_grid: true, sweep: true, rev: true }).shape,
  top: wholeNumber("race this many of the best conditions that have run, on fresh seeds alone", 2, MAX_RACE_CONDITIONS),
  where: text("with top: choose among the runs that match"),
  conditions: texts("a condition's id, to race from its frozen source, as a comparison offers it"),
  fresh: flag("with conditions: count only fresh seeds, since earlier ones chose them"),
  fresh_from: wholeNumber("with conditions: count only the seeds from this one on", 1, 2 ** 52),
  ...steeringInput.shape,
  margin: compareConditions.input.shape.margin,
  max_replicates: wholeNumber(`the most seeds for a condition (default: ${USUAL_RACE_SEEDS})`, 1, MAX_RACE_SEEDS),
  ...placing.shape,
});

type RaceRequest = z.output<typeof raceRequest>;

const refuse = (message: string, hint: string): never => {
  throw new TrialbookError("usage", message, hint);
};

function checkRequest({ experiment, top, where, conditions, max_replicates, metric, ...given }: RaceRequest): void {
  const hasGrid = [given.params, given.grid, given.typed_params, given.typed_grid, given.sweep].some(
    (part) => Object.keys(part ?? {}).length > 0,
  );
  if (!experiment && !conditions) refuse("no experiment is named", 'List them with "trialbook list".');
  if ([hasGrid, top, conditions].filter(Boolean).length > 1)
    refuse("a race takes its conditions from one place", "Give either --grid, --sweep and --set, or --top.");
  if (given.rev !== undefined && (top || conditions))
    refuse("conditions that have run keep their own code", "Leave out --rev, or give the conditions with --grid.");
  if (where && !top) refuse("--where chooses among earlier runs", "Add --top K.");
  if (max_replicates && max_replicates < FIRST_SEEDS && !metric?.startsWith("instance/"))
    refuse(`${plural(max_replicates, "seed")} cannot decide a race`, `Allow at least ${FIRST_SEEDS}.`);
}

function checkField(count: number): void {
  if (count < 2)
    refuse(
      `a race needs two conditions, and this has ${count}`,
      "Give some with --grid lr=0.1,0.01, or take the best that have run with --top K.",
    );
  if (count > MAX_RACE_CONDITIONS)
    refuse(
      `${count} conditions are over the limit of ${MAX_RACE_CONDITIONS} for one race`,
      'Run each once with "trialbook run", and race the best with --top K.',
    );
}

interface BestSoFar {
  ids: string[];
  /** Those that showed them to be the best. */
  seeds: string[];
  /** What they were chosen by. Their stored workload may declare something else. */
  by: Pick<RaceRequest, "metric" | "goal">;
}

async function bestSoFar(caller: IndexedCaller, request: RaceRequest): Promise<BestSoFar> {
  const { experiment, where, metric, goal, top } = request;
  const asked = { experiment, where, metric: metric ? [metric] : undefined, goal, rule: "fixed" as const };
  const ranked = (await compare(caller, asked)).conditions.filter(({ n }) => n > 0);
  const [measure] = Measures.of(caller, (await selectRuns(caller, asked)).runs).chosen(asked);
  return {
    ids: ranked.slice(0, top).map(({ condition }) => condition),
    seeds: ranked.flatMap(({ seeds }) => seeds),
    by: { metric: measure.label, goal: measure.guessed ? undefined : measure.goal },
  };
}

/** A plan for conditions that the home knows, each with the code of its newest run. */
function planStored({ home, env, project }: IndexedCaller, ids: string[], request: RaceRequest): Plan {
  const latest = ids.map((condition) => ({ condition, batch: latestBatchOf(home, condition) }));
  const groups = [...Map.groupBy(latest, ({ batch }) => `${batch.source} ${batch.experiment}`).values()];
  const [first, ...others] = groups.map((group) => {
    const { batch } = group.reduce((best, next) => (next.batch.id > best.batch.id ? next : best));
    const slots = group.map(({ condition }) => ({ condition, seed: 0, replicate: 1 }));
    const settings = batchSettings(request, project, request.top ? undefined : batch.settings);
    const plan = planLike(home, batch, slots, "as given", { env, project, settings });
    // What a comparison offers runs as its runs did. A command says for itself where its runs go.
    if (request.top) plan.template.settings = settings;
    return plan;
  }) as [Plan, ...Plan[]];
  const sides = others.map(({ template, conditions }) => sideOf(template, [...conditions.keys()]));
  const conditions = new Map([first, ...others].flatMap((plan) => [...plan.conditions]));
  return new Plan(home, { ...first.template, ...(sides.length > 0 && { sides }) }, conditions, [], "as given");
}

const wholeSeeds = (seeds: unknown[]): number[] => seeds.map(Number).filter(Number.isSafeInteger);

/** With `chosenOn`, earlier results chose the conditions, on those seeds or on their own. */
export function lineupFor(plan: Plan, size: number, chosenOn?: string[]): Lineup {
  const conditions = [...plan.conditions.keys()];
  const tried = [...new Map(plan.attempts.map((attempt) => [slotKey(attempt), attempt.seed])).values()];
  if (!chosenOn) return { conditions, seeds: raceSeeds(tried, size) };
  return lineupFrom(plan, size, nextSeed([...tried, ...wholeSeeds(chosenOn)]));
}

function lineupFrom(plan: Plan, size: number, first: number): Lineup {
  const conditions = [...plan.conditions.keys()];
  return { conditions, seeds: Array.from({ length: size }, (_, index) => first + index), fresh_from: first };
}

export const startRace = operation({
  summary: "Start a race, which runs seeds until one condition wins, the rest are equivalent, or its limit is reached",
  input: raceRequest,
  reply: startedBatch,
  async run(caller: IndexedCaller, request) {
    checkRequest(request);
    const { experiment = "", margin, max_replicates = USUAL_RACE_SEEDS, max_runs } = request;
    await catchUpWithSlurm(caller);
    const best = request.top ? await bestSoFar(caller, request) : undefined;
    const stored = best?.ids ?? (request.conditions && [...new Set(request.conditions)]);
    if (stored) checkField(stored.length);
    const plan = stored
      ? planStored(caller, stored, request)
      : await planRuns(caller, { ...request, experiment, replicates: 1, seed: 1 });
    checkField(plan.conditions.size);

    const seeded =
      request.fresh_from && request.conditions
        ? lineupFrom(plan, max_replicates, request.fresh_from)
        : lineupFor(plan, max_replicates, best?.seeds ?? (request.fresh ? [] : undefined));
    const lineup = { ...seeded, margin };
    const reused = plan.attempts.filter(({ state, seed }) => state === "completed" && seed >= (lineup.fresh_from ?? 0));
    const least = plan.conditions.size * (request.metric?.startsWith("instance/") ? 1 : FIRST_SEEDS) - reused.length;
    if (max_runs && max_runs < least)
      refuse(
        `${plural(max_runs, "run")} cannot decide between ${plural(plan.conditions.size, "condition")}`,
        `Allow at least ${least} with --max-runs.`,
      );
    const counting = reused.length > 0 ? `, counting ${plural(reused.length, "completed run")}` : "";
    caller.say?.(`Racing ${plural(plan.conditions.size, "condition")}${counting}.`);
    return dispatch(caller, steered(caller.home, plan, { kind: "race", lineup }, { ...request, ...best?.by }));
  },
});
