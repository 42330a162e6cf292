// Plans runs from a source that is frozen in the home, whatever has become of the experiment's files since.

import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Project } from "../../catalog/project/project";
import { unclaimedBy } from "../../runs/batch/cut-off";
import { readFinishCommand } from "../../runs/batch/finish-command";
import {
  asSeenBy,
  type BatchCode,
  type BatchRecord,
  type BatchSettings,
  type BatchTemplate,
  isBatchLive,
  readBatch,
  type Slot,
  slotKey,
} from "../../runs/batch/record";
import { type BatchRun, batchStatus } from "../../runs/batch/status";
import type { Steering } from "../../runs/batch/steering";
import { readCondition } from "../../runs/conditions";
import { runsOfCondition } from "../../runs/find";
import type { Home } from "../../runs/home";
import { type RunRecord, readRunRecord } from "../../runs/run/record";
import { GONE_AFTER_MS } from "../../runs/run/state";
import { readManifest, sourceDir, withheldPaths } from "../../runs/sources";
import { changedInput, changedLabel } from "../../source/inputs";
import { TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import { listed, shortId } from "../../text/format";
import { checkSecretsAreSet } from "../process/environment";
import { type Choice, Plan } from "./plan";
import { NothingToRun } from "./submit";

export interface ReplanOptions {
  env: Env;
  /** If it has the batch's project's name, inputs are taken from here: the project may have moved. */
  project?: Project;
  /** These override the batch's own. */
  settings?: BatchSettings;
}

function checkInputs(home: Home, { source, workload, project_dir, experiment_dir }: BatchTemplate, env: Env): void {
  const manifest = readManifest(home, source);
  if (!manifest) {
    throw new TrialbookError(
      "not_found",
      `${home.root} no longer has the source ${source}`,
      "Copy it back into sources/.",
    );
  }
  const withheld = withheldPaths(sourceDir(home, source));
  if (withheld.length > 0) {
    const message = `this source was exported without ${listed(withheld)}, which it needs`;
    throw new TrialbookError("conflict", message, "Start its experiment afresh, with your own copy.");
  }
  const refuse = (path: string, fate: string): Error =>
    new TrialbookError(
      "conflict",
      `the input ${join(project_dir, path)} ${fate} since this source was frozen`,
      "Put it back as it was, or start a new run on the new data.",
    );
  const missing = [...workload.inputs, ...Object.keys(workload.links)].find(
    (path) => !existsSync(join(project_dir, path)),
  );
  if (missing) throw refuse(missing, "has gone");
  const changed = changedInput(project_dir, workload.inputs, manifest.inputs ?? {}, env);
  if (changed) throw refuse(changed, "has changed");
  const relabelled = changedLabel(experiment_dir, workload.links);
  if (!relabelled) return;
  const hint = "Put that data back with its label, or start a new run on the new data.";
  throw new TrialbookError("conflict", `${relabelled} since this source was frozen`, hint);
}

function relocated<Code extends BatchCode>(code: Code, project: Project | undefined): Code {
  if (project?.name !== code.project) return code;
  const experiment_dir = join(project.root, relative(code.project_dir, code.experiment_dir));
  return { ...code, project_dir: project.root, experiment_dir };
}

/** A plan for `slots`, with the source and workload that `batch` had. */
export function planLike(home: Home, batch: BatchRecord, slots: Slot[], choice: Choice, options: ReplanOptions): Plan {
  if (!batch.frozen) {
    const hint = "Give the experiment a workload.yaml, and its later runs can be repeated.";
    throw new TrialbookError(
      "conflict",
      `${batch.experiment} ran without frozen source, so it cannot be repeated`,
      hint,
    );
  }
  const { version: _v, id: _id, created_at: _at, owner: _owner, runs: _runs, ...whole } = batch;
  const { grows: _grows, steering: _steering, sides: _sides, ...template } = relocated(whole, options.project);
  template.settings = {
    ...batch.settings,
    spent_usd: undefined,
    on_finish: readFinishCommand(home.batchDir(batch.id)),
    ...options.settings,
  };
  checkSecretsAreSet(template, options.env);
  checkInputs(home, template, options.env);
  const conditions = [...new Set(slots.map(({ condition }) => condition))].map((id) => {
    const condition = readCondition(home, id);
    if (condition) return [id, condition] as const;
    throw new TrialbookError("not_found", `${home.root} has no condition ${id}`, "Copy it back into conditions/.");
  });
  return new Plan(home, template, new Map(conditions), slots, choice);
}

/** By something other than its own code: a stop, a kill or a change of an input. */
function wasCutShort(home: Home, run: BatchRun): boolean {
  if (run.state === "failed") return readRunRecord(home.runDir(run))?.spoilt === true;
  return run.state === "cancelled" || run.state.startsWith("interrupted");
}

/** A growing batch goes on from its newest part, first with the runs that were cut short. */
function planContinuation(home: Home, batch: BatchRecord, options: ReplanOptions): Plan {
  const { runs, cost_usd, steering: status } = batchStatus(home, batch);
  const instead = status?.resumed_as ?? unclaimedBy(home, batch);
  const [name, next] = [`batch ${shortId(batch.id)}`, instead && readBatch(home, instead)];
  if (next) return planContinuation(home, next, options);
  if (status?.ending) throw new NothingToRun(runs.length, `${name} has ended. ${status.reason}`, batch);
  if (batch.steering?.kind === "excerpt")
    throw new TrialbookError(
      "conflict",
      `only a part of ${name} was exported`,
      "Resume it in the home that it came from.",
    );
  if (isBatchLive(home, batch, GONE_AFTER_MS))
    throw new TrialbookError("conflict", `${name} is still running`, `Use "trialbook wait ${shortId(batch.id)}".`);
  const lastTries = new Map(runs.map((run) => [slotKey(run), run]));
  const cutShort = [...lastTries.values()].filter((run) => wasCutShort(home, run));
  const plan = planLike(home, batch, cutShort, "missing", options);
  const steering = batch.steering as Steering;
  const sides = batch.sides?.map((side) => relocated(side, options.project));
  for (const side of sides ?? []) checkInputs(home, { ...plan.template, ...side }, options.env);
  Object.assign(plan.template, {
    grows: true,
    sides,
    steering: { ...steering, earlier: [...(steering.earlier ?? []), batch.id] },
  });
  plan.template.settings.spent_usd = (batch.settings.spent_usd ?? 0) + cost_usd || undefined;
  return plan;
}

/** What the batch is still missing. Its cost cap goes on counting from what its runs and their retries have spent. */
export function planResume(home: Home, batch: BatchRecord, options: ReplanOptions): Plan {
  if (batch.steering) return planContinuation(home, batch, options);
  const plan = planLike(home, batch, batch.runs, "missing", options);
  const own = new Set(batch.runs.map(slotKey));
  const since = plan.attempts.filter((attempt) => attempt.batch >= batch.id && own.has(slotKey(attempt)));
  const spent = since.reduce((sum, { cost_usd }) => sum + (cost_usd ?? 0), batch.settings.spent_usd ?? 0);
  if (spent > 0) plan.template.settings.spent_usd = spent;
  return plan;
}

/** The batch that a run belonged to, with that run's code. */
export function batchOf(home: Home, record: Pick<RunRecord, "run" | "batch" | "condition">): BatchRecord {
  const batch = record.batch ? readBatch(home, record.batch) : undefined;
  if (batch) return asSeenBy(batch, record.condition);
  const cause = record.batch ? `its batch ${record.batch} is not in this home` : "another tool recorded it";
  const hint = 'Start its experiment afresh with "trialbook run".';
  throw new TrialbookError("conflict", `run ${shortId(record.run)} cannot be repeated: ${cause}`, hint);
}

/** The batch of the condition's newest run, whose workload and settings the new runs take. */
export function latestBatchOf(home: Home, condition: string): BatchRecord {
  const runs = readCondition(home, condition) ? runsOfCondition(home, condition) : [];
  const newest = runs.sort((a, b) => (a.id < b.id ? -1 : 1)).at(-1);
  if (newest) return batchOf(home, readRunRecord(home.runDir(newest)));
  const hint = "Give the whole 64-character id, as /api/v1/runs shows it.";
  throw new TrialbookError("not_found", `${home.root} has no run of the condition "${condition}"`, hint);
}
