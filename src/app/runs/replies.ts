// Runs and their events, as replies give them.

import { z } from "zod";
import type { InstanceTable, ScoreSummary } from "../../query/events/instances";
import type { Run, RunDetail, RunList } from "../../query/run/run";
import type { MetricStats, UsageTotals } from "../../runs/events/tally";
import type { Envelope, MetricValue } from "../../runs/events/vocabulary";
import type { Shape } from "../reply";
import {
  anyObject,
  boolean,
  damage,
  float,
  goal,
  number,
  numberOrNull,
  scalar,
  sentAs,
  shaped,
  string,
  stringOrNull,
  strings,
} from "../reply";
import { runState } from "../running/batch";

const scalars = sentAs<Record<string, MetricValue>>(() => z.record(string, scalar));

const runShape = (): Shape<Run> => ({
  id: string,
  condition: string,
  experiment: string,
  state: runState,
  seed: numberOrNull,
  replicate: numberOrNull,
  started_at: stringOrNull,
  finished_at: stringOrNull,
  duration_s: numberOrNull,
  project: stringOrNull,
  batch: stringOrNull,
  params: anyObject.describe("The condition's params."),
  metrics: scalars.describe("Each metric's last value."),
  results: z.record(string, goal),
  signal: string.optional().describe("The signal that ended it, if Trialbook did not send it."),
  tags: strings,
  note: string,
  logged_params: scalars.optional(),
  logged_tags: scalars.optional(),
});

export const runList = shaped<RunList>(() => ({ total: number, runs: z.array(shaped(runShape)), problems: damage }));

export const runDetail = shaped<RunDetail>(() => ({
  ...runShape(),
  event_count: number,
  metric_stats: z.record(
    string,
    shaped<MetricStats>(() => ({ last: scalar, min: scalar.nullable(), max: scalar.nullable(), count: number })),
  ),
  summary: scalars.nullable(),
  source: stringOrNull,
  fetch_ref: stringOrNull,
  dirty: boolean.nullable(),
  frozen: boolean.nullable(),
  env: anyObject,
  exit_code: numberOrNull,
  reason: stringOrNull,
  last_error: stringOrNull,
  previous_attempt: stringOrNull,
  origin: z.object({ tool: string, id: string }).optional().describe("Where an imported run was recorded."),
  split_from: string.optional(),
  gpu: stringOrNull,
  slurm_job: stringOrNull,
  resources: z.object({ cpu_s: number, max_rss_bytes: numberOrNull }).nullable(),
  usage_totals: shaped<UsageTotals>(() => ({
    input_tokens: number,
    output_tokens: number,
    llm_calls: number,
  })).nullable(),
  cost_usd: numberOrNull,
  warnings: z.array(z.object({ message: string, count: number })),
  problems: damage,
}));

export const envelope = shaped<Envelope>(() => ({
  v: number,
  ts: string,
  run: string,
  seq: number,
  event: anyObject.describe("What the workload printed."),
}));

const scoreSummary = sentAs<ScoreSummary>(() =>
  z.object({
    name: string,
    n: number,
    kind: string.describe("rate, mean or counts."),
    value: float.optional(),
    counts: z.array(z.object({ value: string, count: number })).optional(),
  }),
);

export const instanceTableReply = shaped<InstanceTable>(() => ({
  total: number,
  count: number,
  failed: number,
  scores: z.array(scoreSummary),
  instances: z.array(
    shaped<InstanceTable["instances"][number]>(() => ({
      usage: z.object({ input_tokens: number, output_tokens: number, cost_usd: numberOrNull }).optional(),
      id: string,
      repeat: stringOrNull,
      scores: z.record(string, scalar.nullable()),
      error: stringOrNull,
      meta: anyObject.optional(),
      seq: number,
    })),
  ),
}));
