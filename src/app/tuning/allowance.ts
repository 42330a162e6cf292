// How many runs `--max-runs`, `--budget` and `--max-cost` allow a tuning, so that it stops exploring in time to confirm.
import { decodeTime } from "ulid";
import type { TuningSteering } from "../../runs/batch/tuning";
import { isLive } from "../../runs/run/state";
import { meanOf } from "../../stats/summary";
import { runsToExplore } from "../../stats/tuning/allotment";
import { formatDuration, formatValue } from "../../text/format";
import type { Course, SteeredRun } from "../steering/course";

/** The time between a stop and a resume does not count. `own` are the tuning's runs. */
function secondsUsed({ batch, steering }: Course, own: readonly SteeredRun[]): number {
  const spans = (steering.earlier ?? []).map((id) => {
    const ends = own.flatMap(({ record }) => (record?.batch === id && record.finished_at) || []);
    return ends.reduce((span, end) => Math.max(span, Date.parse(end) - decodeTime(id)), 0);
  });
  return spans.reduce((sum, span) => sum + span, Date.now() - decodeTime(batch.id)) / 1000;
}

/** Zero without any that has ended. */
function usual(runs: readonly SteeredRun[], spent: "duration_s" | "cost_usd"): number {
  return meanOf(runs.flatMap(({ record }) => (record ? (record[spent] ?? 0) : []))) || 0;
}

/** At the pace so far, which takes in jobs, queues and pruning. Infinite until a run has ended. */
function runsInTime(budget: number, used: number, own: readonly SteeredRun[]): number {
  const live = own.filter(({ state }) => isLive(state)).length;
  if (used >= budget) return own.length;
  return live === own.length ? Number.POSITIVE_INFINITY : Math.floor(((own.length - live / 2) * budget) / used);
}

export interface Allowance {
  total: number;
  exploring: number;
  isLate: boolean;
}

/** `leaders` are the best runs so far: the finalists will take about as much time and money as they did. */
export function allowanceOf(course: Course, own: readonly SteeredRun[], leaders: readonly SteeredRun[]): Allowance {
  const { budget_s = Number.POSITIVE_INFINITY, max_runs } = course.steering as TuningSteering;
  const { max_cost_usd = Number.POSITIVE_INFINITY } = course.batch.settings;
  const used = secondsUsed(course, own);
  const inTime = runsInTime(budget_s, used, own);
  const paidFor = Math.ceil(max_cost_usd / usual(own, "cost_usd")) - 1;
  const exploring = (afforded: number, spent: "duration_s" | "cost_usd"): number =>
    runsToExplore(max_runs, afforded, usual(own, spent) && usual(leaders, spent) / usual(own, spent));
  return {
    total: Math.min(max_runs, inTime, paidFor),
    exploring: Math.min(exploring(inTime, "duration_s"), exploring(paidFor, "cost_usd")),
    isLate: used >= budget_s && own.length > 0,
  };
}

/** How many more runs like the `fresh` ones its time and money allow, and what to say once that is none. */
export function shortageOf(
  course: Course,
  own: readonly SteeredRun[],
  fresh: readonly SteeredRun[],
): { runs: number; reason: string } | undefined {
  const [{ budget_s }, { max_cost_usd: cap }] = [course.steering as TuningSteering, course.batch.settings];
  if (budget_s !== undefined && secondsUsed(course, own) + usual(fresh, "duration_s") > budget_s)
    return { runs: 0, reason: `It has used the ${formatDuration(budget_s)} that it was allowed.` };
  const each = usual(fresh, "cost_usd") || usual(own, "cost_usd");
  if (!cap || !each) return undefined;
  const spent = own.reduce((sum, { record }) => sum + (record?.cost_usd ?? 0), 0);
  // A batch that reaches its cap is cut short, so it stays below.
  const runs = Math.max(0, Math.ceil((cap - spent) / each) - 1 - course.pending.size);
  return { runs, reason: `Another run would reach the $${formatValue(cap)} that it was allowed.` };
}
