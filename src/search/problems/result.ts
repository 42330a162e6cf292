// The file in which a verifier reports. Nothing else, and never its output, gives a score.
import { messageOf } from "../../system/errors";
import { isObject, type Json, type JsonObject, parseJson, stringifyJson } from "../../system/formats/json";
import type { Secrets } from "../../system/secrets";
import { RESULT_FILE } from "./contract";
import { readPlainFile } from "./untrusted";

export interface Result {
  score: number;
  metrics: Record<string, number>;
  instances: Record<string, number>;
  report: JsonObject | null;
}

const MAX_RESULT_BYTES = 1024 * 1024;

function finite(value: Json | undefined): number | undefined {
  const number = typeof value === "number" || typeof value === "bigint" ? Number(value) : Number.NaN;
  return Number.isFinite(number) ? number : undefined;
}

function numbersIn(value: Json | undefined): Record<string, number> {
  const entries = isObject(value) ? Object.entries(value) : [];
  return Object.fromEntries(
    entries.flatMap(([name, item]) => (finite(item) === undefined ? [] : [[name, Number(item)]])),
  );
}

/** The result, or why there is none. */
export function readResult(path: string, secrets: Secrets): Result | string {
  let value: Json;
  try {
    const text = readPlainFile(path, MAX_RESULT_BYTES);
    if (text === undefined) return `it wrote no ${RESULT_FILE} (the file that $HILLCLIMB_RESULT names)`;
    value = parseJson(secrets.mask(text));
  } catch (error) {
    return `its ${RESULT_FILE} cannot be read: ${messageOf(error)}`;
  }
  const { score: given, ...rest }: JsonObject = isObject(value) ? value : { score: value };
  const score = finite(given);
  if (given === undefined) return `its ${RESULT_FILE} has no "score"`;
  if (score === undefined) return `its score, ${stringifyJson(given).slice(0, 100)}, is not a finite number`;
  const report = rest.split === "validation" && isObject(rest.report) ? rest.report : null;
  return { score, metrics: numbersIn(rest), instances: numbersIn(rest.instances), report };
}
