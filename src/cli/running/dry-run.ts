// Prints what a plan would run and, from earlier runs, for how long.

import type { Plan } from "../../runner/planning/plan";
import { Precedents } from "../../runner/planning/precedent";
import { concurrency } from "../../runs/batch/record";
import { makespan } from "../../runs/batch/status";
import type { Home } from "../../runs/home";
import { formatDuration, formatPairs, fullValue, plural, shortId } from "../../text/format";
import { printable, printJson, stdout, table } from "../output";

export function printPlan(home: Home, plan: Plan, json: boolean): void {
  const { slots, template } = plan;
  const { experiment, source, fetch_ref, dirty, settings } = template;
  const durations = slots.length > 0 ? new Precedents(home, plan).durations(slots) : undefined;
  const estimated_s = durations ? makespan(durations, concurrency({ settings, runs: slots })) : null;
  const runs = slots.map((slot) => ({ ...slot, params: plan.conditions.get(slot.condition)?.params ?? {} }));
  const skipped = plan.asked.length - slots.length;
  if (json) {
    const files = plan.source && Object.keys(plan.source.manifest.files);
    printJson({ experiment, source, files, fetch_ref, dirty, skipped, estimated_s, runs });
    return;
  }
  const rows = runs.map((run) => [
    shortId(run.condition),
    String(run.seed),
    printable(formatPairs(run.params, fullValue)),
  ]);
  if (rows.length > 0) stdout.write(table([["CONDITION", "SEED", "PARAMS"], ...rows]));
  stdout.line(`${plural(runs.length, "run")} of ${printable(experiment)} would start, from ${source}.`);
  if (skipped > 0) stdout.line(`${plural(skipped, "run")} would be skipped, as completed or live.`);
  if (estimated_s !== null) stdout.line(`Going by earlier runs, that takes about ${formatDuration(estimated_s)}.`);
}
