// A search's journal, replayed: the last snapshot of each candidate, and the other events that still matter.

import { type Damage, suggest, TrialbookError } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";
import { layered, type Settings, someSettings } from "../settings/settings";
import type { DataStore } from "../store/store";
import { blinded, type Candidate, readCandidate } from "./candidate";
import { type GainRecord, gainEvent } from "./gain";
import { refOf, type SearchRecord } from "./records";

export class Journal {
  /** In the order first seen. */
  readonly candidates = new Map<string, Candidate>();
  /** The same, with no trace of the holdout. */
  private readonly blindById = new Map<string, Candidate>();
  /** The stops and prunes that were applied. */
  readonly controls: JsonObject[] = [];
  /** Each selected candidate that was measured against the baseline. */
  readonly gains: GainRecord[] = [];
  /** What could not be read. The rest is replayed without it. */
  readonly problems: Damage[];
  /** What resumes have changed. */
  private readonly changes: Partial<Settings>[] = [];

  constructor(
    private readonly store: DataStore,
    private readonly search: SearchRecord,
  ) {
    const { records, problems } = store.journal(search);
    this.problems = problems;
    for (const [index, event] of records.entries()) {
      if (this.apply(event)) continue;
      problems.push({ path: refOf(search), message: `journal event ${index + 1} is not a valid ${event.event}` });
    }
  }

  /** False if the event is of a kind that we know, and is malformed. */
  private apply(event: JsonObject): boolean {
    if (event.event === "candidate_created" || event.event === "candidate_result") {
      const candidate = readCandidate(event);
      if (!candidate) return false;
      this.candidates.set(candidate.candidate_id, candidate);
      this.blindById.set(candidate.candidate_id, blinded(candidate));
      return true;
    }
    if (event.event === "settings_changed") {
      const { data } = someSettings.safeParse(event.settings);
      if (data) this.changes.push(data);
      return data !== undefined;
    }
    if (event.event === "gain_measured") {
      const { data } = gainEvent.safeParse(event, { jitless: true });
      if (data) this.gains.push(data);
      return data !== undefined;
    }
    if (event.event === "control") this.controls.push(event);
    return true;
  }

  get all(): Candidate[] {
    return [...this.candidates.values()];
  }

  /** All that the policy and the prompts may see. */
  get blind(): Candidate[] {
    return [...this.blindById.values()];
  }

  /** What the search runs by now. `fallback` fills in for a search that hillclimb started. */
  settings(fallback?: Partial<Settings>): Settings {
    const { trialbook, backend, model, budget_s, holdout_enabled } = this.search;
    const recorded = { agent: backend, model, budget_s: budget_s || undefined, holdout: holdout_enabled };
    return layered(...(trialbook ? [trialbook.settings] : [fallback, recorded]), ...this.changes);
  }

  /** For the holder of the search's lock. The events are on disk before they take effect here. */
  append(...events: object[]): void {
    this.store.append(this.search, events);
    for (const event of events) this.apply(event as JsonObject);
  }
}

/** The journal line that holds a candidate. */
export function snapshot(candidate: Candidate): object {
  return { event: candidate.status === "pending" ? "candidate_created" : "candidate_result", ...candidate };
}

/** The candidate that a user named. */
export function findCandidate({ candidates }: Journal, id: string): Candidate {
  const candidate = candidates.get(id);
  if (candidate) return candidate;
  throw new TrialbookError("not_found", `the search has no candidate "${id}"`, suggest(id, [...candidates.keys()]));
}
