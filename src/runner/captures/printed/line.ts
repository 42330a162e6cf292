// The numbers in a line that a script printed for people: a dict, or pairs such as `loss=0.5`.

import { numeric } from "../../../runs/events/tally";
import type { MetricEvent } from "../../../runs/events/vocabulary";
import { isObject, type Json, type JsonObject } from "../../../system/formats/json";
import { parsePython, WRAPPED } from "../../../system/formats/python";
import { soundsLikeResult, TEST_WORDS, VALIDATION_WORDS, wordsApart } from "../../../text/metric-names";
import { readCaptured, readStep, visibleText } from "../patterns";

type Reading = Pick<MetricEvent, "name" | "value" | "unit">;

/** The first of these that a line has is its step. */
const STEP_NAMES = ["global_step", "step", "iteration", "iter", "epoch"];
const COUNTER =
  /(?<![\w./-]|\bper )(global_step|step|iteration|iter|epoch)(?:\s*[:=#]\s*|\s+)\[?\s*(\d{1,3}(?:[,_]\d{3})+|\d+(?:\.\d+)?)(?![\w.,]\d|\w)/gi;
/** What comes before the step of an earlier result, as in `(best: 0.4 at step 300)`. */
const LOOKS_BACK = /\bbest.{0,80} (at|@) $/i;

/**
 * A value ends at a space or at punctuation, so `3s`, `12:30` and `0.5 * x` are not numbers.
 * It is only looked at, since it may start a pair itself, as in `val: loss=0.5`.
 */
const PAIR =
  /(?<=^|[\s,;|[(]|[\p{L}_]:)(\p{L}[\p{L}\d_./@-]{0,100})(=\s*| = |\s?:\s+)(?=([^\s,;|()[\]]+(?:,\d+[.\d]*)*)(?:$|[,;|)\]]|\s(?![*/+] )))/gu;
const WRAPPED_NUMBER = new RegExp(WRAPPED, "g");
const SPLIT_WORDS = `train|training|${VALIDATION_WORDS}|validating|evaluating|${TEST_WORDS}|best`;
/** The word that says which data the numbers after it are of. It may be cut short, as in `Val. Loss`. */
const SPLIT = new RegExp(String.raw`(?<![\w./-])(${SPLIT_WORDS})(?![\w/=-]|\.\S)`, "gi");
const HAS_OWN_SPLIT = new RegExp(`^(${SPLIT_WORDS})(?![a-z])`, "i");
const BEST_OF_SPLIT = new RegExp(String.raw`(?<![\w./-])best ((${SPLIT_WORDS})\.? )?$`, "i");
/** As in `acc=0.5 (val) acc=0.7 (test)`. */
const SPLIT_AFTER = new RegExp(String.raw`(?<!\S)([^\s=:]{1,100}(?:=|: )\S{1,40}) \((${SPLIT_WORDS})\)`, "gi");
const ENDS_WITH_SPLIT = new RegExp(String.raw`\((${SPLIT_WORDS})\)\s*$`, "i");
const LAST_WORD = /(?<![^\s:])(\p{L}[\p{L}\d_@-]*):? $/u;
/** These make another metric of the name after them, even on a line of their own. */
const QUALIFIERS = [
  String.raw`top-?\d+|max|std|per|policy|value|actor|critic|generator|discriminator`,
  "root mean|squared?|absolute|percentage|balanced|macro|micro|weighted",
].join("|");
const QUALIFIED = new RegExp(String.raw`(?<![^\s:])((?:(?:${QUALIFIERS}):? ){1,4})$`, "i");
/** So does any word that starts a label, as in `recon loss: 0.3`, but for these. */
const IDLE_WORD = /^(average|avg|mean|final|current|the|info|debug|warning)$/i;
const STARTS_LABEL = /(^|[,;:|\]]|\d) *\p{L}+ $/u;
/** LightGBM names the data so: `valid_1's auc`. */
const OWNER = /(?<!\S)(\p{L}[\p{L}\d_-]*)'s $/u;
const IS_SPLIT = new RegExp(`^(${SPLIT_WORDS})$`, "i");
/** After a colon, these more often start a message or a setting than a measurement. */
const PROSE = /^(err|error|return|success|map|exact)$/i;
const MOST_LEVELS = 5;

function reading(name: string, value: Json): Reading[] {
  if (typeof value === "boolean" || typeof value === "object") return [];
  const read =
    typeof value === "string" ? (STEP_NAMES.includes(name.toLowerCase()) ? readStep : readCaptured)(value) : { value };
  if (typeof read.value === "number" && !Number.isFinite(read.value)) read.value = String(read.value);
  return name === "" || numeric(read.value) === undefined ? [] : [{ name, ...read }];
}

function readingsOf(object: JsonObject, prefix = "", level = 1): Reading[] {
  return Object.entries(object).flatMap(([key, value]) =>
    isObject(value) && level < MOST_LEVELS
      ? readingsOf(value, `${prefix}${key}.`, level + 1)
      : reading(prefix + key, value),
  );
}

/** `val loss=0.5` is `val_loss`, so that it does not mix with the loss of training. */
function ofSplit(name: string, before: string): string {
  const split = before.match(SPLIT)?.at(-1)?.toLowerCase();
  if (!split || STEP_NAMES.includes(name.toLowerCase())) return name;
  const isPlain = split.startsWith("train");
  const named = isPlain || HAS_OWN_SPLIT.test(wordsApart(name)) ? name : `${split}_${name}`;
  return BEST_OF_SPLIT.test(before) && !/^best/i.test(named) ? `best_${named}` : named;
}

/** Without the arguments of calls, as a model, a namespace or a traceback shows them. */
function outsideCalls(text: string): string {
  let depth = 0;
  return text.replace(/\w?\(|\)|[^()]/g, (part) => {
    const isInside = depth > 0;
    if (part.endsWith("(") && (isInside || part.length > 1)) depth++;
    else if (part === ")" && isInside) depth--;
    return isInside ? "" : depth > 0 ? "? " : part;
  });
}

/** The name with the words before it that say which metric it is. `isTold` takes the last word, whatever it is. */
function qualified(name: string, before: string, isTold: boolean): string {
  const owner = OWNER.exec(before)?.[1];
  if (owner && !IS_SPLIT.test(owner)) return `${owner}_${name}`;
  const [spaced = "", word = ""] = LAST_WORD.exec(before) ?? [];
  // `F1 score` and `R2 score` are two metrics.
  if (/^score$/i.test(name) && soundsLikeResult(word))
    return qualified(`${word}_${name}`, before.slice(0, -spaced.length), false);
  const words = QUALIFIED.exec(before)?.[1] ?? (isTold && !HAS_OWN_SPLIT.test(word) ? spaced : "");
  return ofSplit(words.replace(/:? /g, "_") + name, before);
}

function pairsIn(line: string): Reading[] {
  const bare = line.includes("(") ? outsideCalls(line.replace(WRAPPED_NUMBER, "$<inner>")) : line;
  const text = ENDS_WITH_SPLIT.test(bare) ? bare.replace(SPLIT_AFTER, "$2 $1") : bare;
  const pairs = Array.from(text.matchAll(PAIR)).flatMap(({ 1: name = "", 2: sign = "", 3: value = "", index }) => {
    const isMeant = sign.startsWith("=") || (soundsLikeResult(name) && (!PROSE.test(name) || /\d\.\d/.test(value)));
    const before = text.slice(0, index);
    return isMeant ? [{ name, sign, value, before, full: ofSplit(name, before) }] : [];
  });
  const alike = Map.groupBy(pairs, ({ full }) => full);
  return pairs.flatMap(({ name, sign, value, before, full }) => {
    // In `top-1 acc: 0.7 top-5 acc: 0.9`, the word before a name tells its two metrics apart.
    const word = LAST_WORD.exec(before)?.[1] ?? "";
    const isLabel = sign.includes(":") && STARTS_LABEL.test(before) && !IDLE_WORD.test(word);
    return reading(qualified(name, before, isLabel || alike.get(full)?.length !== 1), value);
  });
}

/** `counters` were found beside the readings, and can only be the step. */
function stepped(readings: Reading[], counters: Reading[] = []): MetricEvent[] {
  const all = [...readings, ...counters];
  const counter = STEP_NAMES.values()
    .map((wanted) => all.find(({ name, value }) => name.toLowerCase() === wanted && typeof value === "number"))
    .find(Boolean);
  const step = counter && { step: counter.value as number };
  return readings.filter((one) => one !== counter).map((one) => ({ type: "metric", ...one, ...step }));
}

function countersIn(text: string): Reading[] {
  const all = Array.from(text.matchAll(COUNTER));
  const present = all.filter(({ index }) => !LOOKS_BACK.test(text.slice(0, index)));
  return (present.length > 0 ? present : all).flatMap(([, name = "", value = ""]) => reading(name, value));
}

export const metricsInObject = (object: JsonObject): MetricEvent[] => stepped(readingsOf(object));

export function metricsInLine(line: string): MetricEvent[] {
  if (!/[=:]/.test(line)) return [];
  const text = visibleText(line);
  const [start, end] = [text.indexOf("{"), text.lastIndexOf("}")];
  const dict = start >= 0 && end > start ? parsePython(text.slice(start, end + 1)) : undefined;
  // An event that did not count is warned of, and is no dict of metrics.
  if (isObject(dict) && dict.type === "metric") return [];
  const before = text.slice(0, start);
  const inDict = isObject(dict) ? readingsOf(dict).map((one) => ({ ...one, name: ofSplit(one.name, before) })) : [];
  const around = isObject(dict) ? `${before}{} ${text.slice(end + 1)}` : text;
  const readings = [...inDict, ...pairsIn(around).filter(({ name }) => !inDict.some((one) => one.name === name))];
  if (readings.length === 0) return [];
  return stepped(readings, countersIn(around));
}
