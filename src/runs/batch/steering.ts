// A batch that chooses its runs as results come in: what it was asked, and the decisions that it has made since.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { Goal } from "../../stats/summary";
import { errno } from "../../system/errors";
import { ifPresent, writeAtomic } from "../../system/files";
import { appendRecords, readRecords } from "../../system/formats/jsonl";
import { type Home, ULID } from "../home";

/** The conditions of a race, and its rules. */
export interface Lineup {
  conditions: string[];
  /** All that a condition may get, in order. */
  seeds: number[];
  /** Set if earlier results chose the conditions. Only the seeds from this one on count. */
  fresh_from?: number;
  margin?: number;
  /** The condition that the comparison is against. */
  baseline?: string;
}

/** Part of the batch's record. Each kind adds what it needs. */
export interface Steering {
  /** Names the strategy that chooses the runs, such as `race`. */
  kind: string;
  /** As it was given. Absent if none was given or declared: then the runs must report exactly one. */
  metric?: string;
  goal?: Goal;
  /** Counts the runs of the batches that this one resumes, too. */
  max_runs?: number;
  /** Set if it is known from the start. Otherwise it may come as a decision. */
  lineup?: Lineup;
  /** The batches that this one resumes, oldest first. */
  earlier?: string[];
}

/** A strategy may record other types of its own. */
export interface BatchDecision {
  type: string;
  at?: string;
}

export interface LineupDecision extends BatchDecision, Lineup {
  type: "lineup";
}

export interface BatchEnding {
  /** A word or two for programs, such as `winner` or `limit`. */
  ending: string;
  reason: string;
  /** Set if the batch could not do what it was asked. */
  failure?: { hint: string };
}

/** The last decision. */
export interface EndDecision extends BatchDecision, BatchEnding {
  type: "end";
}

type Steered = { id: string; steering?: Steering };

export const decisionsFile = (home: Home, id: string): string => `${home.batchDir(id)}/decisions.jsonl`;

/** For whoever steers the batch. */
export function recordDecision(home: Home, { id }: Steered, decision: BatchDecision): void {
  appendRecords(decisionsFile(home, id), [{ ...decision, at: new Date().toISOString() }]);
}

/** Those of the batches that it resumes come first. */
export function decisionsOf(home: Home, { id, steering }: Steered): BatchDecision[] {
  if (!steering) return [];
  return [...(steering.earlier ?? []), id].flatMap(
    (batch) => readRecords(decisionsFile(home, batch)) as unknown as BatchDecision[],
  );
}

export function lastOfType<Decision extends BatchDecision>(
  decisions: readonly BatchDecision[],
  type: Decision["type"],
): Decision | undefined {
  return decisions.findLast((decision): decision is Decision => decision.type === type);
}

export function lineupOf(home: Home, batch: Steered): Lineup | undefined {
  return batch.steering?.lineup ?? lastOfType<LineupDecision>(decisionsOf(home, batch), "lineup");
}

/** Undefined while it goes on, and if it was cut short. */
export function endOf(home: Home, batch: Steered): EndDecision | undefined {
  return lastOfType<EndDecision>(decisionsOf(home, batch), "end");
}

const successorFile = (home: Home, id: string): string => `${home.batchDir(id)}/control/resumed-as`;

/** False if another batch has taken over from it already. */
export function markResumed(home: Home, id: string, successor: string): boolean {
  try {
    writeFileSync(successorFile(home, id), successor, { flag: "wx" });
  } catch (error) {
    if (errno(error) !== "EEXIST") throw error;
    if (successorOf(home, id)) return false;
    writeAtomic(successorFile(home, id), successor);
  }
  return true;
}

/** The batch that took over from this one, unless it was taken back. */
export function successorOf(home: Home, id: string): string | undefined {
  const successor = ifPresent(() => readFileSync(successorFile(home, id), "utf8"));
  return successor && ULID.test(successor) && successor > id && existsSync(home.batchDir(successor))
    ? successor
    : undefined;
}
