// A condition is an experiment's code plus a full set of params. Its file is written once.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { makeFolder, readRecord, writeRecord } from "../system/files";
import { isObject, type JsonObject } from "../system/formats/json";
import { hashJson } from "../system/hash";
import { CONDITION_ID, type Home } from "./home";

export interface Condition {
  experiment: string;
  source: string;
  params: JsonObject;
}

export function conditionId({ experiment, source, params }: Condition): string {
  return hashJson({ experiment, source, params });
}

export function storeCondition(home: Home, condition: Condition): void {
  const path = join(home.conditions, `${conditionId(condition)}.json`);
  if (existsSync(path)) return;
  makeFolder(home.conditions);
  writeRecord(path, condition);
}

export function readCondition(home: Home, id: string): Condition | undefined {
  const stored = CONDITION_ID.test(id) ? readRecord(join(home.conditions, `${id}.json`)) : undefined;
  if (!stored) return undefined;
  return {
    experiment: String(stored.experiment),
    source: String(stored.source),
    params: isObject(stored.params) ? stored.params : {},
  };
}
