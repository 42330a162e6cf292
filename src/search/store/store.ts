// The DataStore: the one way to a search's records, whichever back end holds them.
import { type Damage, toTrialbookError } from "../../system/errors";
import { isObject, type JsonObject, tryParseObject } from "../../system/formats/json";
import type { LaunchRecord, SearchKey, SearchRecord, StatusRecord } from "../records/records";

/** What could be read, and beside it what could not. */
export interface Listing<T> {
  records: T[];
  problems: Damage[];
}

export interface SearchFilter {
  problemKey?: string;
  launch?: string;
}

export type ControlCommand = {
  action: "stop" | "prune";
  candidate_id?: string;
  reason: string;
  source: string;
  graceful: boolean;
  requested_at: string;
};

export interface PendingCommand {
  /** Never used twice in one search. */
  id: string;
  /** Empty if it could not be read. */
  command: JsonObject;
}

/**
 * A read of one record gives undefined if it is absent and throws a `damaged` error if it is unreadable.
 * Only the holder of a search's lock writes its journal and status, or acknowledges its commands. Reading creates nothing.
 */
export interface DataStore extends Disposable {
  /** Adds or replaces, whole or not at all. */
  recordLaunch(launch: LaunchRecord): void;
  /** Oldest first, then by id. */
  launches(): Listing<LaunchRecord>;

  /** Adds or replaces, whole or not at all. The engine records a search once. */
  recordSearch(search: SearchRecord): void;
  /** Oldest first, then by ids. */
  searches(filter?: SearchFilter): Listing<SearchRecord>;
  search(key: SearchKey): SearchRecord | undefined;

  /** The events are on disk when this returns. */
  append(key: SearchKey, events: object[]): void;
  /** In append order. */
  journal(key: SearchKey): Listing<JsonObject>;
  /** Changes whenever the journal does, and costs no read of it. */
  journalStamp(key: SearchKey): string;

  writeStatus(key: SearchKey, status: StatusRecord): void;
  readStatus(key: SearchKey): StatusRecord | undefined;

  enqueue(key: SearchKey, command: ControlCommand): void;
  /** Oldest first. A command stays until it is acknowledged, so a crash cannot lose it. */
  pendingCommands(key: SearchKey): PendingCommand[];
  acknowledge(key: SearchKey, id: string): void;
}

/** The event in a journal's line. Its numbers are doubles, so that a score of 1e20 reads back as the number it was. */
export function parseEvent(text: string): JsonObject | undefined {
  try {
    const event: unknown = JSON.parse(text);
    return isObject(event) ? event : undefined;
  } catch {
    // It may hold Python's bare NaN, or follow the NULs that a crash left.
    return tryParseObject(text.slice(text.lastIndexOf("\0") + 1));
  }
}

/** Reads each source. One that fails is reported, and does not hide the rest. */
export function collect<Source, T>(
  sources: Source[],
  pathOf: (source: Source) => string,
  read: (source: Source) => T | undefined,
): Listing<T> {
  const listing: Listing<T> = { records: [], problems: [] };
  for (const source of sources) {
    try {
      const record = read(source);
      if (record !== undefined) listing.records.push(record);
    } catch (error) {
      listing.problems.push({ path: pathOf(source), message: toTrialbookError(error).message });
    }
  }
  return listing;
}
