// Runs, events and conditions in the shapes that ADB's viewer gives them.
import { existsSync } from "node:fs";
import { type Condition, readCondition } from "../runs/conditions";
import { elideAsAdb } from "../runs/events/elide";
import { EventReader } from "../runs/events/reader";
import { CONDITION_ID, type Home, type RunRef, ULID } from "../runs/home";
import { suggest, TrialbookError } from "../system/errors";
import { type Json, stringifyJson, toText } from "../system/formats/json";
import type { RunIndex } from "./run-index";

const LONGEST_PARAM = 2048;
const PREVIEW_LENGTH = 200;

/** Newest first. A run that has not started has no record, and so is not among them. */
export async function viewerRuns(index: RunIndex): Promise<object[]> {
  const started = (await index.all()).filter(({ started_at }) => started_at !== null);
  return started.map((run) => {
    const { id, condition, experiment, phase, replicate, seed, started_at, heartbeat_at } = run;
    const ending = run.finished_at && {
      finished_at: run.finished_at,
      duration_s: run.duration_s,
      summary: run.summary,
    };
    return { run: id, condition, experiment, phase, replicate, seed, started_at, ...ending, heartbeat_at };
  });
}

export function viewerRun(home: Home, condition: string, id: string): RunRef {
  if (CONDITION_ID.test(condition) && ULID.test(id) && existsSync(home.runDir({ id, condition })))
    return { id, condition };
  throw new TrialbookError("not_found", `no run ${condition}/${id}`, "Give both ids in full, as /api/runs lists them.");
}

/** The JSON array of the events above `after`, piece by piece, since it has no limit. */
export async function* viewerEvents(home: Home, run: RunRef, after = -1): AsyncGenerator<string> {
  let separator = "";
  yield "[";
  for await (const envelopes of new EventReader(home.runDir(run)).scan(after)) {
    yield separator + stringifyJson(envelopes.map(elideAsAdb)).slice(1, -1);
    separator = ",";
  }
  yield "]";
}

function storedCondition(home: Home, id: string): Condition {
  const condition = readCondition(home, id);
  if (condition) return condition;
  throw new TrialbookError("not_found", `no condition "${id}"`, "Give its id in full, as /api/runs lists it.");
}

/** Each long param is replaced by a reference to it. */
export function viewerCondition(home: Home, id: string): Condition {
  const condition = storedCondition(home, id);
  const params = Object.entries(condition.params).map(([key, value]) => {
    const text = toText(value);
    if (text.length <= LONGEST_PARAM) return [key, value];
    const preview = text.slice(0, PREVIEW_LENGTH).toWellFormed();
    return [key, { __param_ref: { size: text.length, preview, ref: `${id}/${key}` } }];
  });
  return { ...condition, params: Object.fromEntries(params) };
}

export function viewerParam(home: Home, id: string, key: string): { value: Json } {
  const { params } = storedCondition(home, id);
  if (Object.hasOwn(params, key)) return { value: params[key] ?? null };
  throw new TrialbookError("not_found", `condition ${id} has no param "${key}"`, suggest(key, Object.keys(params)));
}
