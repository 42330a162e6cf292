// A candidate of a search on a tree, as the change that it makes to the user's code.
import { type FileEdit, type FilePatch, linesOf, patchOf, readPatch } from "../../source/tree/patch";
import { TrialbookError } from "../../system/errors";
import { listed } from "../../text/format";
import type { Candidate } from "../records/candidate";
import { type Gain, gainOf } from "../records/gain";
import { findCandidate, Journal } from "../records/journal";
import { candidateDir } from "../records/layout";
import { refOf, type SearchRecord } from "../records/records";
import { leadersOf } from "../records/selection";
import { setOf, setText } from "../records/tree";
import type { Searches } from "../store/open";
import { patchIn, type SearchTree } from "./tree";

export interface ChangedFile extends Pick<FilePatch, "path" | "change"> {
  added: number;
  removed: number;
}

export function changedFiles(patch: string): ChangedFile[] {
  return readPatch(patch).map((file) => ({
    path: file.path,
    change: file.change,
    added: linesOf(file, "+"),
    removed: linesOf(file, "-"),
  }));
}

/** What the second patch does beyond the first. */
export function stepBetween(tree: SearchTree, earlier: string, patch: string): FilePatch[] {
  const [from, to] = [tree.editsOf(earlier), tree.editsOf(patch)];
  const edits = [...new Set([...from.keys(), ...to.keys()])].map((path) => ({
    path: tree.outward(path),
    before: tree.fileWith(from, path),
    after: tree.fileWith(to, path),
  }));
  return readPatch(patchOf(edits));
}

export interface CandidateChange {
  candidate: Candidate;
  /** From the first change to the candidate's own. */
  lineage: Candidate[];
  patch: string;
  /** Only the selected candidate has one. */
  gain: Gain | undefined;
}

/** Undefined for any candidate but the selected one. */
export function gainClaimed(search: SearchRecord, journal: Journal, candidate: Candidate): Gain | undefined {
  const { selected } = leadersOf(search, journal.all, journal.settings().selection);
  if (candidate !== selected?.candidate) return undefined;
  return gainOf(search, { candidates: journal.all, records: journal.gains, selected }, false);
}

/** The selected candidate's, unless another is named. */
export function changeOf({ store, config }: Searches, search: SearchRecord, id: string | undefined): CandidateChange {
  if (!search.trialbook?.tree) {
    const hint = "Its solution is a file in its best/ folder. A search started with --edit gives a patch.";
    throw new TrialbookError("usage", `${refOf(search)} searched a problem, not a tree, so it has no patch`, hint);
  }
  const journal = new Journal(store, search);
  const { selected } = leadersOf(search, journal.all, journal.settings().selection);
  const candidate = findCandidate(journal, id ?? selected?.candidate.candidate_id ?? "c000");
  const patch = patchIn(candidateDir(config.runsDir, search, candidate.candidate_id));
  if (patch === undefined) {
    throw new TrialbookError("damaged", `the patch of ${candidate.candidate_id} is gone`, "Restore it from a copy.");
  }
  const lineage: Candidate[] = [];
  for (const one of journal.all.toReversed()) {
    const wanted = lineage[0] ? lineage[0].parent_id : candidate.candidate_id;
    if (one.candidate_id === wanted && one.operator !== "baseline") lineage.unshift(one);
  }
  return { candidate, lineage, patch, gain: gainClaimed(search, journal, candidate) };
}

/** With the paths that they have in the repository. */
export function fileEdits(tree: SearchTree, patch: string): FileEdit[] {
  return [...tree.editsOf(patch)].map(([path, after]) => ({
    path: tree.outward(path),
    before: tree.frozen.text(path),
    after,
  }));
}

/** Why a person should think twice before they take this change. */
export function doubtOf({ candidate, gain }: Pick<CandidateChange, "candidate" | "gain">): string | undefined {
  const { candidate_id: id, status, pruned, pruned_reason, policy_meta } = candidate;
  if (pruned) return `${id} was pruned${pruned_reason ? `: ${pruned_reason}` : ""}`;
  if (status !== "passing") return `${id} did not pass: ${policy_meta.failure ?? status}`;
  if (!gain) return `${id} is not the selected candidate, so no gain is claimed for it`;
  return gain.outcome === "better" ? undefined : `${id} was not shown to be better: ${gain.detail}`;
}

/** `unlike` are the files that the commit does not have as they were scored. */
export function commitMessage(search: SearchRecord, change: CandidateChange, unlike: string[] = []): string {
  const { candidate, lineage, gain } = change;
  const { run, test, dirty, experiment } = search.trialbook?.tree ?? {};
  const params = setText(setOf(experiment));
  const steps = lineage.map(({ summary }) => summary).filter(Boolean);
  const subject =
    steps.length === 1 && (steps[0] as string).length <= 72
      ? steps[0]
      : `${search.higher_is_better ? "Raise" : "Lower"} ${search.metric}`;
  const figure = (value: number): number => Number(value.toPrecision(4));
  const interval =
    gain?.ci95 &&
    `The difference is ${figure(gain.difference ?? 0)}, with a 95% interval from ${gain.ci95.map(figure).join(" to ")}.`;
  const paragraphs = [
    subject,
    [doubtOf(change) ? `Note: ${doubtOf(change)}.` : `Gain: ${gain?.text}.\n${gain?.detail}.`, interval]
      .filter(Boolean)
      .join("\n"),
    steps[0] !== subject && steps.map((step) => `- ${step}`).join("\n"),
    dirty && "The tree that was measured had uncommitted work.",
    unlike.length > 0 && `This commit does not have ${listed(unlike)} as scored.`,
    [
      `Metric: ${search.metric}`,
      `Command: ${run}`,
      params && `Params: ${params}`,
      test && `Tests: ${test}`,
      `Agent: ${[candidate.backend.name, candidate.backend.model].filter(Boolean).join(" ")}`,
      `Search: ${refOf(search)} ${candidate.candidate_id}`,
    ]
      .filter(Boolean)
      .join("\n"),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
