// How candidates begin, and how those that were cut short are put to rest.
import { copyFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder, removeAll } from "../../system/files";
import { hashFile } from "../../system/hash";
import { PARAMS_FILE } from "../problems/contract";
import { isPlainFile } from "../problems/untrusted";
import type { Candidate } from "../records/candidate";
import { snapshot } from "../records/journal";
import { solutionName, timestamp } from "../records/records";
import type { SearchSubject } from "../subject";
import type { Ledger } from "./ledger";

/** Hands out ids above any in the journal or on disk, so that none is used twice, even after a crash. */
export function idsAfter(ledger: Ledger): () => string {
  const taken = [...ledger.journal.candidates.keys(), ...listFolder(dirname(ledger.dirOf("c000")))];
  let highest = taken.reduce((most, id) => Math.max(most, Number(/^c(\d+)$/.exec(id)?.[1] ?? 0)), 0);
  return () => `c${String(++highest).padStart(3, "0")}`;
}

export function makeFolder(ledger: Ledger, subject: SearchSubject, id: string): string {
  const dir = ledger.dirOf(id);
  mkdirSync(dir, { recursive: true });
  subject.furnish(dir);
  return dir;
}

export function addCandidate(
  ledger: Pick<Ledger, "journal" | "dirOf">,
  id: string,
  operator: string,
  fields: Partial<Candidate>,
): void {
  ledger.journal.append(
    snapshot({
      candidate_id: id,
      operator,
      parent_id: null,
      status: "pending",
      debug_depth: 0,
      candidate_dir: ledger.dirOf(id),
      backend: { name: "" },
      trials: [],
      policy_meta: {},
      pruned: false,
      summary: "",
      created_at: timestamp(),
      ...fields,
    }),
  );
}

/** Adds the baseline and the seed, unless the journal has them. */
export function addGiven(ledger: Ledger, subject: SearchSubject, nextId: () => string): void {
  const { all, candidates } = ledger.journal;
  if (!candidates.has("c000")) {
    removeAll(ledger.dirOf("c000"));
    const baseline = subject.placeBaseline(makeFolder(ledger, subject, "c000"));
    const known = typeof baseline === "object" ? [{ submission_ok: true, val_score: baseline.score }] : [];
    const trials = known.map((replicate) => ({ index: 0, params: {}, replicates: [replicate], is_best: true }));
    const fields: Partial<Candidate> =
      baseline === "code"
        ? { policy_meta: { unscored: true } }
        : { status: "passing", trials, finished_at: timestamp() };
    addCandidate(ledger, "c000", "baseline", { summary: "The problem's baseline", ...fields });
  }
  const seed = ledger.search.seed_from;
  if (seed && !all.some(({ operator }) => operator === "seed")) {
    const id = nextId();
    const dir = makeFolder(ledger, subject, id);
    if (subject.placeSeed) subject.placeSeed(seed, dir);
    else copyFileSync(seed, join(dir, subject.solution));
    const params = join(dirname(seed), PARAMS_FILE);
    if (subject.operators.includes("tune") && isPlainFile(params)) copyFileSync(params, join(dir, PARAMS_FILE));
    addCandidate(ledger, id, "seed", { summary: "The solution given to start from", policy_meta: { unscored: true } });
  }
}

/** Changes whenever the solution or params.json in `dir` does. Empty if there is no solution. */
export function digestOf(dir: string, solution: string): string {
  if (!isPlainFile(join(dir, solution))) return "";
  const files = [solution, PARAMS_FILE].map((name) => join(dir, name)).filter(isPlainFile);
  return files.map((path) => hashFile(path).slice(0, 16)).join("");
}

/** Whether its agent has left a solution other than the one that it was handed. */
export function wasWritten(ledger: Ledger, { candidate_id, policy_meta }: Candidate): boolean {
  const digest = digestOf(ledger.dirOf(candidate_id), solutionName(ledger.search));
  return digest !== "" && policy_meta.handed !== undefined && digest !== policy_meta.handed;
}

/** Ends a candidate that has no score. If `keep`, a resume scores the solution that it has. */
export function abandon(ledger: Ledger, id: string, failure: string, keep = false): void {
  ledger.update(id, ({ policy_meta }) => ({
    status: "abandoned",
    finished_at: timestamp(),
    policy_meta: { ...policy_meta, failure, unscored: keep || undefined },
  }));
}

/** Call when nothing is in flight. A solution that was already written is not thrown away. */
export function abandonPending(ledger: Ledger, failure: string): void {
  for (const candidate of ledger.journal.all.filter(({ status }) => status === "pending")) {
    abandon(ledger, candidate.candidate_id, failure, candidate.policy_meta.unscored || wasWritten(ledger, candidate));
  }
}
