import parse from "parse-duration";

/** Seconds in `90`, `1.5h`, `1h 30m` or `2 days`; a bare number is seconds. Undefined for anything else. */
export function parseDuration(value: string | number): number | undefined {
  const text = String(value).trim();
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  // The library skips what it does not know, so `1:30` or `2 lightyears` would otherwise read as some duration.
  const parts = text.match(/\d+(\.\d+)?\s*[a-z]+\s*/gi);
  if (parts?.join("") !== text || parts.some((part) => parse(part) === null)) return undefined;
  return parse(text, "s") ?? undefined;
}
