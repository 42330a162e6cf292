// Starts a tuning.
import { resolve } from "node:path";
import { z } from "zod";
import type { Written } from "../../catalog/workload/number-types";
import type { ParamSpec } from "../../catalog/workload/param-specs";
import { readAssignments, resolveParams } from "../../catalog/workload/params";
import { describeAxis, readSpace, type Space } from "../../catalog/workload/space";
import { readSweepFile } from "../../catalog/workload/sweep";
import type { IndexedRun } from "../../query/run/run";
import { tunedIn } from "../../query/tuning/explored";
import { Plan, planBatch, refuseParamsForPlain } from "../../runner/planning/plan";
import { type BatchTemplate, concurrency } from "../../runs/batch/record";
import type { TuningSteering } from "../../runs/batch/tuning";
import { conditionId } from "../../runs/conditions";
import { nextSeed } from "../../stats/seeds";
import { medianOf } from "../../stats/summary";
import { FEWEST_TUNING_RUNS, USUAL_TUNING_RUNS } from "../../stats/tuning/allotment";
import { pointOf, valueOn } from "../../stats/tuning/axes";
import { TrialbookError } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";
import { formatDuration, plural } from "../../text/format";
import { flag, text, texts, timeSpan, wholeNumber } from "../input";
import { type IndexedCaller, operation } from "../operation";
import { catchUpWithSlurm, dispatch, startedBatch } from "../running/dispatch";
import { batchSettings, placing } from "../running/placing";
import { experimentToRun, runRequest } from "../running/request";
import { steered, steeringInput } from "../steering/planning";

export const MAX_TUNING_RUNS = 10_000;
/** The newest are taken. */
const MOST_KNOWN = 5000;

const tuneRequest = z.object({
  ...runRequest.pick({ experiment: true, params: true, typed_params: true, rev: true }).shape,
  space: texts("a param to tune: lr=1e-5..1e-1:log, dropout=0..0.5, layers=1..8 or optimizer=sgd,adam"),
  sweep: text("a YAML file whose lists and ranges are the space"),
  ...steeringInput.shape,
  max_runs: wholeNumber(
    `the most runs to start, those that confirm included (default: ${USUAL_TUNING_RUNS}, unless there is a budget)`,
    1,
    MAX_TUNING_RUNS,
  ),
  budget: timeSpan("how long it may take, such as 2h"),
  sampler: z.enum(["gp", "random"]).optional().describe("what proposes params (default: gp, a model of the results)"),
  stop_early: flag("stop exploring runs whose curve of the metric is hopeless"),
  seed: wholeNumber("the sampler's seed", 0),
  ...placing.shape,
});

export type TuneInput = z.output<typeof tuneRequest>;

/** Undefined if a tuned param has no default. */
function defaultsOf(specs: readonly ParamSpec[], { set }: Space): JsonObject | undefined {
  try {
    return resolveParams(specs, set);
  } catch (error) {
    if (error instanceof TrialbookError) return undefined;
    throw error;
  }
}

/** Sets of params that between them hold every listed value and the ends of every range, for planning to check. */
function probesOf({ axes, set }: Space): JsonObject[] {
  const length = Math.max(...axes.map((axis) => ("values" in axis ? axis.values.length : 2)));
  return Array.from({ length }, (_, at) => ({
    ...set,
    ...Object.fromEntries(axes.map((axis) => [axis.name, valueOn(axis, at / (length - 1))])),
  }));
}

/** The runs of this code whose params lie in the space, newest first. */
async function runsInSpace({ index }: IndexedCaller, code: BatchTemplate, { axes, set }: Space): Promise<IndexedRun[]> {
  const { experiment, source, workload } = code;
  const isInside = ({ condition, params }: IndexedRun): boolean => {
    const tuned = tunedIn(axes, params);
    if (!pointOf(axes, tuned)) return false;
    return (
      condition === conditionId({ experiment, source, params: resolveParams(workload.params, { ...set, ...tuned }) })
    );
  };
  return (await index.all({ experiment })).filter((run) => run.source === source && run.frozen && isInside(run));
}

function checkLimits({ max_runs, budget }: TuneInput, code: BatchTemplate, earlier: IndexedRun[]): void {
  if (max_runs && max_runs < FEWEST_TUNING_RUNS) {
    const message = `${plural(max_runs, "run")} cannot both find params and confirm them`;
    throw new TrialbookError("usage", message, `Allow at least ${FEWEST_TUNING_RUNS} with --max-runs.`);
  }
  const usual = medianOf(earlier.flatMap(({ state, duration_s }) => (state === "completed" && duration_s) || [])) ?? 0;
  // It takes a round of runs to explore, and another to confirm.
  const rounds = Math.max(2, Math.ceil(FEWEST_TUNING_RUNS / concurrency({ ...code, grows: true, runs: [] })));
  const least = Math.max(1, Math.ceil(rounds * usual));
  if (budget === undefined || budget >= least) return;
  const cause = usual > 0 ? `, since a run takes about ${formatDuration(usual)}` : "";
  const message = `${formatDuration(budget)} cannot both find params and confirm them${cause}`;
  throw new TrialbookError("usage", message, `Allow at least ${formatDuration(least)} with --budget.`);
}

export const startTuning = operation({
  summary: "Start a tuning, which explores a space of params and confirms the best on fresh seeds",
  input: tuneRequest,
  reply: startedBatch,
  async run(caller: IndexedCaller, request) {
    using found = await experimentToRun(caller, request);
    const { project, experiment } = found;
    const workload = found.workload ?? refuseParamsForPlain(experiment);
    const [specs, written] = [workload.params, [] as Written[]];
    const file = request.sweep ? readSweepFile(resolve(caller.cwd, request.sweep), specs, written) : undefined;
    const set = { ...request.params, ...readAssignments(specs, request.typed_params ?? [], written) };
    const space = readSpace(specs, { typed: request.space ?? [], swept: file?.axes ?? [], set }, written);
    const defaults = defaultsOf(specs, space);
    const paramSets = [...(defaults ? [space.set] : []), ...probesOf(space)];
    const settings = batchSettings(request, project);
    await catchUpWithSlurm(caller);
    const asked = { ...found, paramSets, written, replicates: 1, seed: 1, settings };
    const { template, conditions, source } = await planBatch(caller.home, asked, caller.env);
    const earlier = await runsInSpace(caller, template, space);
    checkLimits(request, template, earlier);

    const raced = new Map(conditions.entries().take(defaults ? 1 : 0));
    const first_seed = nextSeed(earlier.map(({ seed }) => Number(seed)).filter(Number.isSafeInteger));
    const steering: TuningSteering = {
      kind: "tune",
      ...space,
      sampler: request.sampler ?? "gp",
      seed: request.seed ?? file?.seed ?? first_seed - 1,
      first_seed,
      max_runs: request.max_runs ?? (request.budget ? MAX_TUNING_RUNS : USUAL_TUNING_RUNS),
      budget_s: request.budget,
      stop_early: request.stop_early,
      defaults: [...raced.keys()][0],
      known: [...new Set(earlier.map(({ condition }) => condition))].slice(0, MOST_KNOWN),
    };
    const plan = steered(
      caller.home,
      new Plan(caller.home, template, raced, [], "as given", source),
      steering,
      request,
    );
    if (file?.samples || file?.replicates)
      caller.warn?.(
        "a tuning passes over a sweep file's samples and replicates; --max-runs says how many runs it gets",
      );
    const completed = earlier.filter(({ state }) => state === "completed").length;
    const learning = completed > 0 ? `, learning from ${plural(completed, "earlier run")}` : "";
    caller.say?.(`Tuning ${space.axes.map(describeAxis).join("; ")}${learning}.`);
    return dispatch(caller, plan);
  },
});
