// Which runs a comparison is of.

import { type Experiment, findExperiments, idOfSlug, readExperiment } from "../../catalog/experiments/experiment";
import { readBatch } from "../../runs/batch/record";
import { lineupOf } from "../../runs/batch/steering";
import { readCondition } from "../../runs/conditions";
import { findBatch } from "../../runs/find";
import { CONDITION_ID } from "../../runs/home";
import { isImported } from "../../runs/run/record";
import { suggest, TrialbookError, unlessDamaged } from "../../system/errors";
import { plural, shortId, shortSource } from "../../text/format";
import { countedSource } from "../counted";
import type { Selection } from "../filter/sql";
import type { IndexedRun } from "../run/run";
import type { CompareContext, CompareRequest } from "./comparison";

export interface Selected {
  runs: IndexedRun[];
  notes: string[];
}

/** Undefined if the project lacks it or cannot read it: its runs can be compared all the same. */
export function catalogEntry({ project }: CompareContext, id: string): Experiment | undefined {
  try {
    const found = project && readExperiment(project, id);
    return found?.id === id ? found : undefined;
  } catch (error) {
    if (error instanceof TrialbookError) return undefined;
    throw error;
  }
}

export function experimentsWithRuns({ index }: CompareContext): Promise<string[]> {
  return index.ask("experimentNames", {});
}

/** The id that `name` is, or is the slug of. Undefined if it is neither. */
export async function experimentNamed(context: CompareContext, name: string): Promise<string | undefined> {
  const { project } = context;
  const known = await experimentsWithRuns(context);
  if (known.includes(name) || catalogEntry(context, name)) return name;
  const own = project ? Array.from(findExperiments(project), ({ id }) => id) : [];
  return idOfSlug(project, name, own) ?? idOfSlug(project, name, known);
}

/** Newest first. Projects that share a home may use the same ids, so another's runs count only if ours has none. */
export async function findRuns(context: CompareContext, selection: Selection): Promise<IndexedRun[]> {
  const projectOrNone = context.project?.name;
  const runs = await context.index.all({ ...selection, projectOrNone });
  const { experiment } = selection;
  const isOurs = projectOrNone === undefined || (experiment !== undefined && catalogEntry(context, experiment));
  const found = runs.length > 0 || isOurs ? runs : await context.index.all(selection);
  return found.filter(({ state }) => state !== "cancelled");
}

/** Of each experiment, the runs of the source that last completed one. */
export function ofNewestSource(
  runs: IndexedRun[],
  advice = 'Set the source to "all" to compare them, or to "pooled" to merge them.',
): Selected {
  const notes: string[] = [];
  const kept = new Set<IndexedRun>();
  for (const [experiment, own] of Map.groupBy(runs, (run) => run.experiment)) {
    const source = countedSource(own);
    const others = own.filter((run) => run.source !== source);
    for (const run of own) if (run.source === source) kept.add(run);
    if (others.length === 0) continue;
    const sources = [...new Set(others.map((run) => shortSource(run.source)))];
    const newer = others[0] === own[0] && !others[0]?.rev;
    notes.push(
      `Only source ${shortSource(source)} of ${experiment} is compared, which leaves out ${plural(others.length, "run")} ` +
        `of other code (${sources.slice(0, 5).join(", ")}${sources.length > 5 ? ", …" : ""}). ` +
        (newer ? "Newer code has no completed run. " : "") +
        advice,
    );
  }
  return { runs: runs.filter((run) => kept.has(run)), notes };
}

function ofSource(runs: IndexedRun[], source: string): Selected {
  if (source === "newest") return ofNewestSource(runs);
  if (source === "all") return { runs, notes: [] };
  const known = [...new Set(runs.map((run) => shortSource(run.source)))];
  if (source === "pooled") {
    const note = `Runs of ${known.length} sources are pooled, which assumes that the changes to the code did not matter.`;
    return { runs, notes: known.length > 1 ? [note] : [] };
  }
  const wanted = source.slice(source.lastIndexOf(":") + 1);
  const chosen = runs.filter((run) => run.source?.startsWith(wanted, run.source.lastIndexOf(":") + 1));
  if (chosen.length > 0) return { runs: chosen, notes: [] };
  throw new TrialbookError(
    "usage",
    `no run has the source "${source}"`,
    suggest(source, ["newest", "all", "pooled", ...known]),
  );
}

const MOST_RECENT = 1000;

/** The newest of another tool's runs is often a stray one, so of those it is the newest that has something to compare. */
async function lastExperiment({ index, project }: CompareContext): Promise<string> {
  for (const projectOrNone of [project?.name, undefined]) {
    const [newest] = (await index.list({ projectOrNone, limit: 1 })).runs;
    if (!newest) continue;
    if (newest.batch || !(await index.all({ conditions: [newest.condition] })).some(isImported))
      return newest.experiment;
    const { runs: recent } = await index.list({ projectOrNone, limit: MOST_RECENT });
    const measured = recent.filter((run) => run.state === "completed" && Object.keys(run.metrics).length > 0);
    const comparable = Map.groupBy(measured, ({ experiment }) => experiment)
      .values()
      .find((runs) => new Set(runs.map(({ condition }) => condition)).size > 1);
    return (comparable?.[0] ?? newest).experiment;
  }
  const hint = 'Start some with "trialbook run ID --grid lr=0.1,0.01 --replicates 5".';
  throw new TrialbookError("not_found", "there are no runs to compare", hint);
}

async function nothingFound(context: CompareContext, experiment: string | undefined): Promise<TrialbookError> {
  const known = await experimentsWithRuns(context);
  if (experiment === undefined || known.includes(experiment)) {
    return new TrialbookError("not_found", "no run matches", 'Widen the filter; "trialbook runs" lists the runs.');
  }
  const hint = catalogEntry(context, experiment)
    ? `Run it with "trialbook run ${experiment}".`
    : suggest(experiment, known);
  return new TrialbookError("not_found", `experiment "${experiment}" has no runs`, hint);
}

/** What a comparison is of, and the request with what its batch adds. */
export interface Subject extends Selected {
  request: CompareRequest;
  /** Whether a race has conditions with no run yet. */
  incomplete?: boolean;
  /** The condition that its batch takes differences from. */
  baseline?: string;
}

/** A run that a tuning stopped early has no result, and is no loss. */
function withoutPruned({ runs, notes }: Selected): Selected {
  const kept = runs.filter(({ state }) => state !== "pruned");
  if (kept.length === runs.length) return { runs, notes };
  const left = `${plural(runs.length - kept.length, "run")} that a tuning stopped early`;
  if (kept.length === 0) throw new TrialbookError("not_found", `there is nothing to compare but ${left}`);
  return { runs: kept, notes: [...notes, `It leaves out ${left}.`] };
}

/** A race counts every run of its conditions, whichever batch made it, and says what to judge them by. */
async function ofBatch({ index }: CompareContext, asked: CompareRequest, id: string): Promise<Subject> {
  const { home } = index.reader;
  const batch = findBatch(home, id);
  const [{ steering }, lineup] = [batch, lineupOf(home, batch)];
  const scopes = lineup
    ? [{ conditions: lineup.conditions }]
    : [batch.id, ...(steering?.earlier?.toReversed() ?? [])].map((own) => ({ batch: own }));
  const found = (await Promise.all(scopes.map((scope) => index.all({ ...scope, where: asked.where })))).flat();
  const fresh = lineup?.fresh_from;
  const runs = found.filter(({ state, seed }) => state !== "cancelled" && (!fresh || Number(seed) >= fresh));
  if (runs.length === 0) {
    const hint = `"trialbook show ${shortId(batch.id)}" tells how far it has got.`;
    throw new TrialbookError("not_found", `batch ${shortId(batch.id)} has no run to compare`, hint);
  }
  const isOwnMetric = !asked.metric?.some((text) => text.trim());
  const request = {
    ...asked,
    rule: asked.rule ?? (steering && "anytime"),
    ...(isOwnMetric && {
      metric: steering?.metric ? [steering.metric] : undefined,
      goal: asked.goal ?? steering?.goal,
      margin: asked.margin ?? lineup?.margin,
    }),
  };
  const absent = asked.where || !lineup ? 0 : lineup.conditions.length - new Set(runs.map((run) => run.condition)).size;
  const { notes, runs: kept } = withoutPruned(ofSource(runs, asked.source || "all"));
  if (fresh) notes.push(`Only the seeds from ${fresh} on count, since earlier ones chose these conditions.`);
  if (absent > 0) notes.push(`${plural(absent, "condition")} of the race had no run.`);
  return { runs: kept, notes, request, incomplete: absent > 0, baseline: lineup?.baseline };
}

/** `runs` are newest first. A race of the best so far counts only fresh seeds, and a comparison of them all does not. */
function choosingNotes({ index }: CompareContext, runs: IndexedRun[]): string[] {
  const id = runs.find(({ chosen_by }) => chosen_by === "race")?.batch;
  const fresh = id && unlessDamaged(() => readBatch(index.reader.home, id))?.steering?.lineup?.fresh_from;
  if (!fresh || runs.every(({ seed }) => Number(seed) >= fresh)) return [];
  return [
    `The seeds before ${fresh} chose the conditions of a race, and flatter them. Compare its batch, ${shortId(id)}, for fresh seeds alone.`,
  ];
}

export async function selectRuns(context: CompareContext, request: CompareRequest): Promise<Subject> {
  const { where, source, batch } = request;
  if (batch) return ofBatch(context, request, batch);
  const named = request.experiment && ((await experimentNamed(context, request.experiment)) ?? request.experiment);
  const experiment = named || (where?.trim() ? undefined : await lastExperiment(context));
  const runs = await findRuns(context, { experiment, where });
  if (runs.length === 0) throw await nothingFound(context, experiment);
  const { runs: kept, notes } = withoutPruned(ofSource(runs, source || "newest"));
  const tuning = kept.find(({ chosen_by }) => chosen_by === "tune")?.batch;
  if (tuning)
    notes.push(
      `The runs by which a tuning chose its finalists flatter them. Compare its batch, ${shortId(tuning)}, for fresh seeds alone.`,
    );
  return { runs: kept, notes: [...notes, ...choosingNotes(context, kept)], request };
}

/** Of the runs that cannot be read, those that may be of these experiments. */
export async function unreadNotes({ index }: CompareContext, experiments: string[]): Promise<string[]> {
  const unread = (await index.unread()).filter(({ condition }) => {
    const known = unlessDamaged(() => readCondition(index.reader.home, condition));
    return known === undefined ? CONDITION_ID.test(condition) : experiments.includes(known.experiment);
  });
  if (unread.length === 0) return [];
  return [`It leaves out ${plural(unread.length, "run")} that cannot be read. "trialbook runs" names the cause.`];
}
