import { basename, dirname, relative } from "node:path";
import { DrySink } from "../log";
import type { EventFileOptions } from "./event-file";
import { decodeEvent } from "./messages";
import { RecordFile } from "./records";

export interface RunPart extends Pick<EventFileOptions, "rename" | "stepless"> {
  /** The folder of the run that it belongs to. */
  run: string;
}

/** The folders that Keras and TensorFlow make for one run. */
const SPLITS = /^(train|training|val|validation|eval|test)$/;
const MOST_LEVELS = 5;

export interface Opening {
  /** Of the first value. */
  tag: string;
  /** The file's name, and a hash of its records up to that value. It stays as the file grows, moves or is copied. */
  mark: string;
}

/** Undefined while the file has no value. */
export function openingOf(path: string): Opening | undefined {
  let tag: string | undefined;
  const hash = new Bun.CryptoHasher("sha256");
  const take = (record: Buffer): void => {
    if (tag === undefined) hash.update(record);
    tag ??= decodeEvent(record)?.summary?.values[0]?.tag;
  };
  for (const _ of new RecordFile(path, new DrySink()).read(take, false)) if (tag !== undefined) break;
  return tag === undefined ? undefined : { tag, mark: `${basename(path)}#${hash.digest("hex").slice(0, 12)}` };
}

export const wholeRun = (folder: string): RunPart => ({ run: folder, rename: (tag) => tag });

/** `tagOf` gives the first tag in `folder`, and `hasEvents` tells which other folders hold event files. */
export function partOf(
  folder: string,
  tagOf: () => string | undefined,
  hasEvents: (folder: string) => boolean,
): RunPart {
  for (let run = dirname(folder), level = 1; level <= MOST_LEVELS; run = dirname(run), level++) {
    const tag = hasEvents(run) ? tagOf() : undefined;
    if (tag === undefined) continue;
    // `add_hparams` makes a folder, with the final results at step 0.
    if (level === 1 && tag.startsWith("_hparams_/")) return { ...wholeRun(run), stepless: true };
    // `add_scalars` makes one for each line, and gives all the lines one tag.
    const way = relative(run, folder);
    const line = way.slice(tag.length + 1);
    const isLine = way === `${tag}/${line}` || way === `${tag.replaceAll("/", "_")}_${line}`;
    if (isLine) return { run, rename: (name) => `${name}/${line}` };
  }
  const split = basename(folder);
  return SPLITS.test(split) ? { run: dirname(folder), rename: (tag) => `${split}/${tag}` } : wholeRun(folder);
}

/** Final results come last, so that they are a metric's last value. A writer that calls `add_hparams` many times is recording many runs. */
export function withFinalsLast<Found extends { folder: string; part: RunPart }>(all: Found[]): Found[] {
  const finals = all.filter(({ part }) => part.stepless);
  const byRun = Map.groupBy(finals, ({ part }) => part.run);
  const isAlone = ({ folder, part }: Found): boolean => !byRun.get(part.run)?.some((other) => other.folder !== folder);
  return [
    ...all.filter(({ part }) => !part.stepless),
    ...finals.map((found) => (isAlone(found) ? found : { ...found, part: wholeRun(found.folder) })),
  ];
}
