// RFC 3339 timestamps to the nanosecond, which is more than a Date holds.

export interface Timestamp {
  /** As written, with its offset, and with at most nine fractional digits. */
  text: string;
  /** Nanoseconds since 1970. */
  instant: bigint;
}

const FORM = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9})\d*)?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
const ZERO = BigInt(Date.parse("0001-01-01T00:00:00Z")) * 1_000_000n;

/** The timestamp, or why `written` is not one. */
export function parseTimestamp(written: string): Timestamp | string {
  const [, clock, fraction = "", zone] = FORM.exec(written.toUpperCase()) ?? [];
  if (!clock) return "is not an RFC 3339 timestamp with a time zone";
  // A Date rolls 30 February over into March, so only one that reads back the same is real.
  if (!new Date(`${clock}Z`).toJSON()?.startsWith(clock)) return "is not a date and time that exists";
  const instant = BigInt(Date.parse(clock + zone)) * 1_000_000n + BigInt(fraction.padEnd(9, "0"));
  if (instant === ZERO) return "is the zero timestamp";
  return { text: `${clock}${fraction && `.${fraction}`}${zone}`, instant };
}
