// The contents of experiment.yaml.
import { isMap, isNode, isScalar, stringify } from "yaml";
import * as z from "zod";
import type { JsonObject } from "../../system/formats/json";
import type { YamlFile } from "../../system/formats/yaml";
import { plainYaml } from "../project/plain-yaml";
import { parseTimestamp } from "./timestamp";

export const METADATA_FILE = "experiment.yaml";

/** The standard fields, which are all that the catalog's JSON holds. */
export interface ExperimentRecord {
  id: string;
  title: string;
  created_at: string;
  based_on: string[];
}

export interface Metadata extends ExperimentRecord {
  /** `created_at` in nanoseconds since 1970. */
  instant: bigint;
  /** Every other key. It is shown, and never used or changed. */
  custom: JsonObject;
}

const SCHEMA = "expledger/v1";
const nonblank = z.string().regex(/\S/, "must not be blank");

const metadataSchema = z.looseObject({
  schema: z.literal(SCHEMA),
  id: nonblank,
  title: nonblank,
  created_at: z.string(),
  based_on: z.array(nonblank).nullish(),
});

function strictYaml(path: string, text: string): YamlFile {
  const file = plainYaml(path, text);
  const { contents } = file.document;
  for (const { key } of isMap(contents) ? contents.items : []) {
    if (isScalar(key) && typeof key.value === "string") continue;
    const offset = (isNode(key) && key.range?.[0]) || 0;
    throw file.errorAtOffset(offset, `the key ${key} is not text`, "Put the key in quotes.");
  }
  return file;
}

/** Checks `text` as the metadata of the folder `folderId`. Errors name `path` and the line. */
export function parseMetadata(path: string, text: string, folderId: string): Metadata {
  const file = strictYaml(path, text);
  const { schema: _schema, id, title, created_at, based_on, ...custom } = file.read(metadataSchema);
  const time = parseTimestamp(created_at);
  if (typeof time === "string") {
    throw file.error(["created_at"], `created_at "${created_at}" ${time}`, "Write it as 2026-09-24T12:00:00Z.");
  }
  if (id !== folderId) throw file.error(["id"], `id "${id}" is not the folder's path`, `Set it to "${folderId}".`);
  const record = { id, title, created_at: time.text, based_on: based_on ?? [] };
  return { ...record, instant: time.instant, custom: custom as JsonObject };
}

export function recordOf({ id, title, created_at, based_on }: ExperimentRecord): ExperimentRecord {
  return { id, title, created_at, based_on };
}

export function metadataText({ id, title, created_at, based_on }: ExperimentRecord, custom: JsonObject = {}): string {
  // Text that a YAML 1.1 reader would take for a date or a boolean is quoted too.
  const lines = (values: object): string =>
    stringify(values, { compat: "yaml-1.1", aliasDuplicateObjects: false, lineWidth: 0 });
  const parents = based_on.length > 0 ? lines({ based_on }) : "";
  const rest = Object.keys(custom).length > 0 ? lines(custom) : "";
  return `${lines({ schema: SCHEMA, id, title })}created_at: ${created_at}\n${parents}${rest}`;
}
