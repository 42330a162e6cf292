// The condition that differences are taken from: one of those compared, or one from elsewhere, such as a parent's.
import { TrialbookError } from "../../system/errors";
import type { IndexedRun } from "../run/run";
import type { CompareContext } from "./comparison";
import { distinctionsOf, type Group } from "./groups";
import { type Compared, groupsBeside } from "./regroup";
import { catalogEntry, experimentNamed, findRuns, ofNewestSource } from "./select";

function parentOf(context: CompareContext, experiments: string[]): string {
  const parents = [...new Set(experiments.flatMap((id) => catalogEntry(context, id)?.based_on ?? []))];
  if (parents.length === 1) return parents[0] as string;
  const [cause, hint] =
    parents.length === 0
      ? [
          "no parent in this project",
          "Add based_on to its experiment.yaml, or give an experiment's id as the baseline.",
        ]
      : [`${parents.length} parents`, `Give one as the baseline: ${parents.join(", ")}.`];
  throw new TrialbookError("usage", `${experiments.join(", ")} has ${cause}`, hint);
}

function ambiguous(text: string, count: string, advice: string): TrialbookError {
  return new TrialbookError("usage", `the baseline "${text}" matches ${count}`, `Narrow it to one ${advice}.`);
}

/**
 * One of those compared, or else the conditions outside them that `text` names, of which the caller takes the best.
 * `notes` gains what those leave out.
 */
export async function baselineCandidates(
  context: CompareContext,
  text: string,
  beside: Compared,
  notes: string[],
): Promise<Group[]> {
  const { groups } = beside;
  const compared = [...new Set(groups.map(({ newest }) => newest.experiment))];
  if (text.startsWith("git:")) return (await import("./revision")).groupsAtRevision(context, text.slice(4), beside);
  const named = await experimentNamed(context, text);
  const experiment = named ?? (text === "parent" ? parentOf(context, compared) : undefined);
  const matches = await findRuns(context, experiment === undefined ? { where: text } : { experiment });

  const ids = new Set(matches.map(({ id }) => id));
  const inside = groups.filter(({ runs }) => runs.some(({ id }) => ids.has(id)));
  if (inside.length === 1) return inside;
  if (inside.length > 1) {
    throw ambiguous(text, `${inside.length} conditions`, `by ${distinctionsOf(inside, false).varying.join(", ")}`);
  }

  const own = matches.filter((run) => compared.includes(run.experiment));
  const outside: IndexedRun[] = own.length > 0 ? own : matches;
  const homes = [...new Set(outside.map((run) => run.experiment))];
  if (homes.length > 1)
    throw ambiguous(text, `${homes.length} experiments`, `by adding: and experiment = '${homes[0]}'`);
  const newest = ofNewestSource(
    outside,
    "To take the baseline from other code, give a filter on experiment and source.",
  );
  notes.push(...newest.notes);
  const candidates = groupsBeside(beside, newest.runs);
  if (candidates.length > 0) return candidates;
  const hint = "Give a filter such as params.lr = 0.01, the id of an experiment that has been run, parent, or git:REF.";
  throw new TrialbookError("not_found", `the baseline "${experiment ?? text}" matches no completed run`, hint);
}
