// Packed metrics, kept in memory for the runs charted lately and on disk for long ones. Losing either loses nothing.

import { mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { Folded } from "../../runs/events/follower";
import { Follower } from "../../runs/events/follower";
import { listFolder, writeAtomic } from "../../system/files";
import { sha256 } from "../../system/hash";
import { placesOf } from "../run/stats";
import type { PackedMetrics } from "./packed";
import { packing, trim } from "./packed";

const MOST_BYTES_ON_DISK = 1e9;
/** Fewer are read from the events about as fast as from a file. */
const FEWEST_POINTS_STORED = 20_000;
const CHECKSUM_BYTES = 4;

const packs = new Follower(packing);
/** How many of a pack's points its file has. */
const storedPoints = new WeakMap<PackedMetrics, number>();

function load(file: string): Folded<PackedMetrics> | undefined {
  try {
    const bytes = readFileSync(file);
    const body = bytes.subarray(CHECKSUM_BYTES);
    if (bytes.readUInt32LE() !== Bun.hash.crc32(body)) return undefined;
    const folded: Folded<PackedMetrics> = deserialize(body);
    const { short } = folded.state;
    if (short) short.places = placesOf([...short.places.keys()]);
    storedPoints.set(folded.state, folded.state.points);
    return folded;
  } catch {
    // Absent, cut short or written by another version: the events are read instead.
    return undefined;
  }
}

function removeOldest(folder: string): void {
  const files = listFolder(folder).map((name) => ({ path: join(folder, name), stats: statSync(join(folder, name)) }));
  let bytes = 0;
  for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    bytes += stats.size;
    if (bytes > MOST_BYTES_ON_DISK) rmSync(path, { force: true });
  }
}

function store(file: string, folded: Folded<PackedMetrics>): void {
  trim(folded.state);
  storedPoints.set(folded.state, folded.state.points);
  const body = serialize(folded);
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(Bun.hash.crc32(body));
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeAtomic(file, Buffer.concat([checksum, body]));
    removeOldest(dirname(file));
  } catch {
    // A cache folder that is full or read-only costs time, and no answer.
  }
}

/** The run's metrics as of now. With `cacheDir`, a long run's are also kept there for the next process. */
export async function packedMetrics(runDir: string, cacheDir?: string): Promise<PackedMetrics> {
  const file = cacheDir && join(cacheDir, "series", `${sha256(runDir).slice(0, 32)}.v3`);
  const folded = await packs.of(runDir, () => (file ? load(file) : undefined));
  const pack = folded.state;
  // A live run is stored again only once it has doubled, so that writing stays linear in its length.
  if (file && pack.points >= Math.max(FEWEST_POINTS_STORED, 2 * (storedPoints.get(pack) ?? 0))) store(file, folded);
  return pack;
}
