// What a start would run and, from earlier runs, for how long. Nothing is written.

import { z } from "zod";
import type { Plan } from "../../runner/planning/plan";
import { Precedents } from "../../runner/planning/precedent";
import type { BatchTemplate, Slot } from "../../runs/batch/record";
import { concurrency } from "../../runs/batch/record";
import { makespan } from "../../runs/batch/status";
import type { JsonObject } from "../../system/formats/json";
import type { Caller } from "../operation";
import { operation } from "../operation";
import { anyObject, boolean, number, numberOrNull, shaped, string, strings } from "../reply";
import { findGpus, slotShape } from "./dispatch";
import { concernsAbout } from "./guards";
import { planRemainder, planRuns, resumeRequest, runRequest } from "./request";

export interface DryRun extends Pick<BatchTemplate, "experiment" | "source" | "fetch_ref" | "dirty"> {
  /** Absent if the home has the source already. */
  files?: string[];
  skipped: number;
  estimated_s: number | null;
  runs: (Slot & { params: JsonObject })[];
}

const reply = shaped<DryRun>(() => ({
  experiment: string,
  source: string,
  files: strings.optional(),
  fetch_ref: string,
  dirty: boolean,
  skipped: number,
  estimated_s: numberOrNull,
  runs: z.array(z.object({ ...slotShape(), params: anyObject })),
}));

async function foresee(caller: Caller, plan: Plan): Promise<DryRun> {
  const { home } = caller;
  await findGpus(caller, plan);
  for (const warning of plan.warnings) caller.warn?.(warning);
  const { slots, template } = plan;
  const { experiment, source, fetch_ref, dirty, settings } = template;
  const durations = slots.length > 0 ? new Precedents(home, plan).durations(slots) : undefined;
  return {
    experiment,
    source,
    files: plan.source && Object.keys(plan.source.manifest.files),
    fetch_ref,
    dirty,
    skipped: plan.asked.length - slots.length,
    estimated_s: durations ? makespan(durations, concurrency({ settings, runs: slots })) : null,
    runs: slots.map((slot) => ({ ...slot, params: plan.conditions.get(slot.condition)?.params ?? {} })),
  };
}

export const dryRun = operation({
  summary: "What a batch would run, and for how long",
  input: runRequest,
  reply,
  async run(caller, input) {
    const plan = await planRuns(caller, input);
    await concernsAbout(caller, plan, input);
    return foresee(caller, plan);
  },
});

export const dryResume = operation({
  summary: "What a batch is missing, and how long that would take",
  input: resumeRequest,
  reply,
  run: async (caller, input) => foresee(caller, await planRemainder(caller, input)),
});
