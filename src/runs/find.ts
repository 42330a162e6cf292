// Finds runs and batches by id, by the start of one, or as `latest`.
import { existsSync } from "node:fs";
import { type Damage, errno, messageOf, TrialbookError } from "../system/errors";
import { isFolder, listFolder, readRecord } from "../system/files";
import { type BatchRecord, batchIds, liveBatches, type PlannedRun, readBatch } from "./batch/record";
import { unstartedState } from "./batch/status";
import { CONDITION_ID, type Home, type RunRef, ULID } from "./home";
import type { RunState } from "./run/state";
import { readRun } from "./run/state";

/** A run that has a folder, or else one that a batch has planned. */
export type FoundRun = RunRef & { planned?: { batch: BatchRecord; run: PlannedRun } };

/** `onProblem` hears of a folder that cannot be listed, or that holds something other than runs. */
export function runsOfCondition(home: Home, condition: string, onProblem?: (problem: Damage) => void): RunRef[] {
  const path = `${home.runs}/${condition}`;
  let names: string[] = [];
  try {
    names = listFolder(path);
  } catch (error) {
    if (!onProblem && errno(error) !== "EACCES") throw error;
    onProblem?.({ path, message: messageOf(error) });
  }
  const ids = names.filter((name) => ULID.test(name));
  const isForeign = (name: string): boolean =>
    !ULID.test(name) && (isFolder(`${path}/${name}`) || (ids.length === 0 && !CONDITION_ID.test(condition)));
  const foreign = onProblem && ids.length < names.length ? names.find(isForeign) : undefined;
  if (foreign)
    onProblem?.({ path, message: `${foreign} is left out: it is not in the layout runs/CONDITION/ULID/run.json` });
  return ids.map((id) => ({ id, condition }));
}

export function allRuns(home: Home, onProblem?: (problem: Damage) => void): RunRef[] {
  return listFolder(home.runs).flatMap((condition) => runsOfCondition(home, condition, onProblem));
}

/** The glob `runs/<any>/<id>`, or for a shortened id every run that starts with it. */
function storedRuns(home: Home, prefix: string): RunRef[] {
  if (!ULID.test(prefix)) return allRuns(home).filter(({ id }) => id.startsWith(prefix));
  const condition = listFolder(home.runs).find((name) => existsSync(home.runDir({ id: prefix, condition: name })));
  return condition ? [{ id: prefix, condition }] : [];
}

/** A batch's id is the millisecond before its first run's, so only the batches just before `prefix` can hold it. */
function batchesNear(home: Home, prefix: string): BatchRecord[] {
  const earlier = batchIds(home).filter((id) => id.slice(0, prefix.length) <= prefix);
  const nearest = earlier.sort().slice(-8);
  return nearest.flatMap((id) => readBatch(home, id) ?? []);
}

function plannedRuns(batches: BatchRecord[], prefix: string): FoundRun[] {
  return batches.flatMap((batch) =>
    batch.runs
      .filter(({ id }) => id.startsWith(prefix))
      .map((run) => ({ id: run.id, condition: run.condition, planned: { batch, run } })),
  );
}

/** No id starts so: a ULID has no L. */
const LATEST = "LATEST";

function newest<T extends { id: string }>(all: T[]): T[] {
  return all.length > 0 ? [all.reduce((a, b) => (a.id > b.id ? a : b))] : [];
}

function matchingRuns(home: Home, prefix: string): FoundRun[] {
  if (prefix === LATEST) return newest(allRuns(home));
  if (!/^[0-9A-Z]{1,26}$/.test(prefix)) return [];
  const stored = storedRuns(home, prefix);
  if (stored.length > 0 && ULID.test(prefix)) return stored;
  const live = plannedRuns(liveBatches(home), prefix);
  const planned = stored.length + live.length > 0 ? live : plannedRuns(batchesNear(home, prefix), prefix);
  return [...stored, ...planned.filter((run) => !stored.some(({ id }) => id === run.id))];
}

function matchingBatches(home: Home, prefix: string): { id: string }[] {
  if (prefix === LATEST) return newest(batchIds(home).map((id) => ({ id })));
  return batchIds(home).flatMap((id) => (prefix !== "" && id.startsWith(prefix) ? [{ id }] : []));
}

function only<T extends { id: string }>(home: Home, matches: T[], noun: string, given: string): T {
  const [first] = matches;
  if (!first) {
    const hint = 'List them with "trialbook runs" or "trialbook batches", or name another home with --home.';
    throw new TrialbookError("not_found", `no ${noun} "${given}" in ${home.root}`, hint);
  }
  if (matches.length > 1) {
    const some = matches.slice(0, 3).map(({ id }) => id);
    const hint = `Give more of the id. It starts ${some.join(", ")}${matches.length > 3 ? " and others" : ""}.`;
    throw new TrialbookError("usage", `"${given}" is the start of ${matches.length} ids`, hint);
  }
  return first;
}

export function findRun(home: Home, given: string): FoundRun {
  return only(home, matchingRuns(home, given.toUpperCase()), "run", given);
}

export function findBatch(home: Home, given: string): BatchRecord {
  const { id } = only(home, matchingBatches(home, given.toUpperCase()), "batch", given);
  const batch = readBatch(home, id);
  return only(home, batch ? [batch] : [], "batch", given);
}

type Work = { run: FoundRun } | { batch: BatchRecord };

/** What was launched last: the batch, or its run if it has only one, or a later run that belongs to no batch. */
function latestWork(home: Home): Work {
  const [runs, batches] = [matchingRuns(home, LATEST), matchingBatches(home, LATEST)];
  const alone = runs.filter((run) => readRecord(`${home.runDir(run)}/run.json`)?.batch == null);
  const { id } = only(home, newest([...alone, ...batches]), "run or batch", "latest");
  if (alone[0]?.id === id) return { run: alone[0] };
  const batch = findBatch(home, id);
  const [run] = batch.runs.length === 1 && !batch.grows ? plannedRuns([batch], "") : [];
  return run ? { run } : { batch };
}

export function findRunOrBatch(home: Home, given: string): Work {
  const prefix = given.toUpperCase();
  if (prefix === LATEST) return latestWork(home);
  const runs = matchingRuns(home, prefix);
  const { id } = only(home, [...runs, ...matchingBatches(home, prefix)], "run or batch", given);
  return runs[0] ? { run: runs[0] } : { batch: findBatch(home, id) };
}

export function currentState(home: Home, run: FoundRun): RunState {
  const unstarted = run.planned && unstartedState(home, run.planned.batch)(run.planned.run);
  return unstarted && !existsSync(home.runDir(run)) ? unstarted : readRun(home.runDir(run)).state;
}
