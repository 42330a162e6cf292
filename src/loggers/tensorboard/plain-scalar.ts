// A fast lane for the record that writers log by the million: a time, a step and one float under a short ASCII tag.
// It reads exactly what the general decoder would, and leaves every other record to it.

export interface PlainScalar {
  wallTime: number;
  step: number;
  tag: string;
  value: number;
}

/** Each is a field's number and wire type, as its first byte. */
const [TIME, STEP, SUMMARY, VALUE, TAG, SIMPLE] = [0x09, 0x10, 0x2a, 0x0a, 0x0a, 0x15];
/** So that each length takes one byte. */
const LONGEST = 127;
const MOST_STEP_BYTES = 7;

export function plainScalar(record: Buffer): PlainScalar | undefined {
  const end = record.length;
  if (record[0] !== TIME || end > LONGEST) return undefined;
  let [at, step] = [9, 0];
  if (record[at] === STEP) {
    for (let scale = 1, byte = 128; byte >= 128 && at < 9 + MOST_STEP_BYTES; scale *= 128) {
      byte = record[++at] ?? 0;
      step += (byte & 127) * scale;
    }
    if ((record[at++] ?? 0) >= 128) return undefined;
  }
  const isPlain =
    record[at] === SUMMARY &&
    record[at + 1] === end - at - 2 &&
    record[at + 2] === VALUE &&
    record[at + 3] === end - at - 4 &&
    record[at + 4] === TAG &&
    record[at + 5] === end - at - 11 &&
    record[end - 5] === SIMPLE;
  if (!isPlain || at + 11 === end) return undefined;
  for (let letter = at + 6; letter < end - 5; letter++) if ((record[letter] as number) >= 128) return undefined;
  const tag = record.toString("latin1", at + 6, end - 5);
  return { wallTime: record.readDoubleLE(1), step, tag, value: record.readFloatLE(end - 4) };
}
