// Values as Python prints them.

import { type Json, parseJson } from "./json";

/** What NumPy and PyTorch put around a number, as in `np.float32(0.5)` and `tensor(0.5, device='cuda:0')`. */
export const WRAPPED = String.raw`(?:np\.\w+|tensor|array)\((?<inner>[-+\w.]+)(?:,[^()]{0,200})?\)`;
const STRING = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const TOKEN = new RegExp(String.raw`${STRING}|${WRAPPED}|[-\w.+]+|,\s*(?=[)\]}])|[()]`, "g");
const WORDS = new Map(
  Object.entries({ True: "true", False: "false", None: "null", nan: "NaN", inf: "Infinity", "-inf": "-Infinity" }),
);
const LONGEST = 100_000;

function asJson(token: string, inner?: string): string {
  if (inner !== undefined) return asJson(inner.replace(/\.$/, ""));
  if (token === "(" || token === ")") return token === "(" ? "[" : "]";
  if (token.startsWith(",")) return "";
  if (!/^['"]/.test(token)) return WORDS.get(token) ?? token;
  const escapes: Record<string, string> = { "\\'": "'", '"': '\\"', "\\x": "\\u00" };
  return `"${token.slice(1, -1).replace(/\\.|"/g, (found) => escapes[found] ?? found)}"`;
}

/** A number, string, list, tuple, dict, `True`, `False` or `None`; or JSON. Undefined for anything else. */
export function parsePython(text: string): Json | undefined {
  try {
    return text.length > LONGEST ? undefined : parseJson(text.replace(TOKEN, asJson));
  } catch {
    return undefined;
  }
}

/** Python prints no float as `3.10`, so that is text, and apart from `3.1`. */
export const hasIdleZero = (text: string): boolean => /^-?\d+\.\d+0$/.test(text);

/** The value that `str()` made this text of. */
export function fromPythonText(text: string): Json {
  const value = /^['"]/.test(text) || hasIdleZero(text) ? undefined : parsePython(text);
  return value === undefined || value === Number.POSITIVE_INFINITY || value === Number.NEGATIVE_INFINITY ? text : value;
}
