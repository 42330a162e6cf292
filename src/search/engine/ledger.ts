// A search under its lock: the only way in which its journal, status and best/ are changed.

import { realpathSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../../system/files";
import { sha256 } from "../../system/hash";
import { tryLock } from "../../system/ownership/lock";
import { cacheDir, type Env } from "../../system/places";
import { writeKnowledge } from "../prompts/knowledge";
import type { Candidate } from "../records/candidate";
import { awaitsMeasuring } from "../records/gain";
import { findCandidate, Journal, snapshot } from "../records/journal";
import { candidateDir, searchDir } from "../records/layout";
import { readStatusRecord, refOf, type SearchRecord, type StatusRecord } from "../records/records";
import type { Scored } from "../records/scores";
import { type Leaders, leadersOf } from "../records/selection";
import { countsOf, spendingOf } from "../records/spending";
import { hasEngine } from "../records/state";
import type { Settings } from "../settings/settings";
import type { Searches } from "../store/open";
import { collect } from "../store/store";
import { publishBest } from "./best";

/** A damaged status counts as none here, since the next writer replaces it. */
export function statusOf({ store }: Searches, search: SearchRecord): StatusRecord | undefined {
  return collect([search], refOf, (key) => store.readStatus(key)).records[0];
}

export class Ledger implements Disposable {
  readonly journal: Journal;

  private constructor(
    readonly searches: Searches,
    readonly search: SearchRecord,
    public status: StatusRecord | undefined,
    private readonly lock: Disposable,
  ) {
    this.journal = new Journal(searches.store, search);
  }

  /** Undefined if another process holds the search. The status also guards against an engine on another host. */
  static claim(searches: Searches, search: SearchRecord, env: Env): Ledger | undefined {
    const dir = searchDir(searches.config.runsDir, search);
    const name = sha256(ifPresent(() => realpathSync(dir)) ?? dir).slice(0, 32);
    using cleanup = new DisposableStack();
    const lock = cleanup.use(tryLock(join(cacheDir(env), "search-locks", name)));
    const status = lock && statusOf(searches, search);
    if (!lock || hasEngine(status)) return undefined;
    const ledger = new Ledger(searches, search, status, lock);
    cleanup.move();
    return ledger;
  }

  get settings(): Settings {
    return this.journal.settings(this.searches.config.settings);
  }

  get standing(): Leaders {
    return leadersOf(this.search, this.journal.all, this.settings.selection);
  }

  /** The selected candidate's id, if its gain is still to be measured. */
  get unmeasured(): string | undefined {
    const { selected } = this.standing;
    return awaitsMeasuring(this.journal.all, this.journal.gains, selected)
      ? selected?.candidate.candidate_id
      : undefined;
  }

  dirOf(candidateId: string): string {
    return candidateDir(this.searches.config.runsDir, this.search, candidateId);
  }

  candidate(id: string): Candidate {
    return findCandidate(this.journal, id);
  }

  /** Changes the candidate as it is now, so that a result that lands late cannot undo a prune. */
  update(id: string, change: (now: Candidate) => Partial<Candidate>): Candidate {
    const now = this.candidate(id);
    this.journal.append(snapshot({ ...now, ...change(now) }));
    return this.candidate(id);
  }

  /** Makes best/ hold the selected candidate, or with none, what the baseline has. */
  ship(): void {
    const { selected } = this.standing;
    const id = selected?.candidate.candidate_id;
    if (id && !selected.candidate.is_selected) this.update(id, () => ({ is_selected: true }));
    publishBest(this.searches.config.runsDir, this.search, id ?? "c000", selected?.trial);
  }

  /** For later searches on the problem. */
  leaveKnowledge(): void {
    if (this.settings.learning) writeKnowledge(this.searches.config.runsDir, this.search, this.journal.all);
  }

  /** Writes the status, with its totals taken from the journal. It holds no holdout score. */
  writeStatus(change: Partial<StatusRecord>, spentSeconds = this.status?.budget.spent_s ?? 0): void {
    const { run_id, search_id } = this.search;
    const { all } = this.journal;
    const { budget_s, max_evaluations, max_tokens } = this.settings;
    const { cost_usd, ...counted } = spendingOf(all);
    const { best, selected } = this.standing;
    const brief = (entry?: Scored) =>
      entry ? { candidate_id: entry.candidate.candidate_id, val_score: entry.score } : null;
    const time = { total_s: budget_s, spent_s: spentSeconds, remaining_s: Math.max(0, budget_s - spentSeconds) };
    this.status = {
      ...(this.status ?? readStatusRecord({ search_id, run_id }, "a new status")),
      ...change,
      cost_usd,
      budget: { ...time, ...counted, max_evaluations, max_tokens },
      candidates: countsOf(all),
      best: brief(best),
      selected: brief(selected),
    };
    this.searches.store.writeStatus(this.search, this.status);
  }

  [Symbol.dispose](): void {
    this.lock[Symbol.dispose]();
  }
}
