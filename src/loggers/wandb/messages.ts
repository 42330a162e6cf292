// W&B's records, as far as we read them.

import { isObject, type Json, type JsonObject, parseJson } from "../../system/formats/json";
import { decoderOf, type Int64 } from "../protobuf";

const SCHEMA = `
  message Record {
    History history = 2; Changes summary = 3; Output output = 4; Changes config = 5; optional bytes stats = 7;
    optional bytes artifact = 8; Output raw_output = 13; Run run = 17; Exit exit = 18;
  }
  message History { repeated HistoryItem items = 1; Step step = 2; }
  message Step { int64 number = 1; }
  message HistoryItem {
    string key = 1; repeated string path = 2; optional bool flag = 4; optional sint64 whole = 5;
    optional double number = 6; optional string text = 7; optional string typed_json = 8; string json = 16;
  }
  message Changes { repeated Item updates = 1; repeated Item removals = 2; }
  message Item { string key = 1; repeated string path = 2; string json = 16; }
  message Output { int32 stream = 1; Time time = 2; bytes text = 3; }
  message Time { int64 seconds = 1; int32 nanos = 2; }
  message Run {
    string id = 1; string project = 3; Changes config = 4; string group = 6; string job_type = 7; string name = 8;
    string notes = 9; repeated string tags = 10; string sweep = 12; Time start = 17; Git git = 21;
  }
  message Git { string commit = 2; }
  message Exit { int32 code = 1; bool not_complete = 3; }`;

export interface WandbItem {
  key: string;
  path: string[];
  json: string;
  flag?: boolean;
  whole?: Int64;
  number?: number;
  text?: string;
  typedJson?: string;
}

export interface WandbChanges {
  updates: WandbItem[];
  removals: WandbItem[];
}

interface Time {
  seconds: Int64;
  nanos: number;
}

export interface WandbRun extends Record<"id" | "project" | "group" | "jobType" | "name" | "notes" | "sweep", string> {
  config?: WandbChanges;
  tags: string[];
  start?: Time;
  git?: { commit: string };
}

export interface WandbRecord {
  history?: { items: WandbItem[]; step?: { number: Int64 } };
  summary?: WandbChanges;
  config?: WandbChanges;
  output?: { stream: number; time?: Time; text: Uint8Array };
  rawOutput?: WandbRecord["output"];
  stats?: Uint8Array;
  artifact?: Uint8Array;
  run?: WandbRun;
  exit?: { code: number; notComplete: boolean };
}

export const decodeRecord = decoderOf<WandbRecord>(SCHEMA, "Record");

export const millisecondsOf = (time: Time | undefined): number | undefined =>
  time && time.seconds.toNumber() * 1000 + time.nanos / 1e6;

export const pathOf = ({ key, path }: WandbItem): string[] => (path.length > 0 ? path : [key]);

/** Undefined for a value that is not JSON. */
function valueIn({ json, typedJson, flag, whole, number, text }: WandbItem): Json | undefined {
  try {
    const written = json || (typedJson ?? whole?.toString());
    return written ? parseJson(written) : (flag ?? number ?? text ?? null);
  } catch {
    return undefined;
  }
}

const MOST_LEVELS = 50;

/** Sets or, with no value, removes what `path` leads to. */
export function setAt(tree: JsonObject, path: string[], value: Json | undefined): void {
  if (path.includes("__proto__") || path.length > MOST_LEVELS) return;
  let inner = tree;
  for (const key of path.slice(0, -1)) {
    if (!isObject(inner[key])) inner[key] = {};
    inner = inner[key] as JsonObject;
  }
  if (value === undefined) delete inner[path.at(-1) as string];
  else inner[path.at(-1) as string] = value;
}

/** Puts the items into `tree`, and calls `onFlaw` for each that cannot be read. */
export function merge(tree: JsonObject, items: WandbItem[], onFlaw: (name: string) => void): JsonObject {
  for (const item of items) {
    const value = valueIn(item);
    if (value === undefined) onFlaw(pathOf(item).join("."));
    else setAt(tree, pathOf(item), value);
  }
  return tree;
}
