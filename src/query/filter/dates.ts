// Dates as people type them in a filter.
import { parseDuration } from "../../text/duration";

const WRITTEN =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?\s*(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** The milliseconds that a date covers, the end left out: a whole day, minute or second. UTC unless it has an offset. */
export function dateSpan(text: string): [start: number, end: number] | undefined {
  const ago = /^(.+?)\s*ago$/i.exec(text.trim())?.[1];
  const seconds = ago === undefined ? undefined : parseDuration(ago);
  if (seconds !== undefined) return [Date.now() - seconds * 1000, Date.now() - seconds * 1000 + 1];
  const [, year, month, day, hour, minute, second, fraction, zone = "Z"] = WRITTEN.exec(text.trim()) ?? [];
  const two = (digits = ""): string => digits.padStart(2, "0");
  const date = `${year}-${two(month)}-${two(day)}`;
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${two(zone.slice(3).replace(":", ""))}` : "Z";
  const start = Date.parse(`${date}T${two(hour)}:${two(minute)}:${two(second)}${fraction ?? ""}${offset}`);
  // Date.parse rolls 30 February over into March.
  if (!year || Number.isNaN(start) || !new Date(date).toISOString().startsWith(date)) return undefined;
  return [start, start + (fraction ? 1 : second ? 1000 : minute ? 60_000 : 86_400_000)];
}
