// Packed metrics, kept in memory for the runs charted lately and on disk for long ones. Losing either loses nothing.
import { mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { listFolder, writeAtomic } from "../../system/files";
import { sha256 } from "../../system/hash";
import { emptyPack, type PackedMetrics, trim, updatePack } from "./packed";

/** A point takes 24 bytes. */
const MOST_POINTS_IN_MEMORY = 3_000_000;
const MOST_RUNS_IN_MEMORY = 500;
const MOST_BYTES_ON_DISK = 1e9;
/** Fewer are read from the events about as fast as from a file. */
const FEWEST_POINTS_STORED = 20_000;
const CHECKSUM_BYTES = 4;

interface Slot {
  pack: Promise<PackedMetrics>;
  points: number;
  storedPoints: number;
}

/** In order of use, the latest last. */
const slots = new Map<string, Slot>();

function load(file: string): PackedMetrics | undefined {
  try {
    const bytes = readFileSync(file);
    const body = bytes.subarray(CHECKSUM_BYTES);
    return bytes.readUInt32LE() === Bun.hash.crc32(body) ? deserialize(body) : undefined;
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

function store(file: string, pack: PackedMetrics): void {
  trim(pack);
  const body = serialize(pack);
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

function forgetOldest(): void {
  let points = slots.values().reduce((sum, slot) => sum + slot.points, 0);
  for (const [runDir, slot] of slots) {
    if (slots.size === 1 || (points <= MOST_POINTS_IN_MEMORY && slots.size <= MOST_RUNS_IN_MEMORY)) return;
    slots.delete(runDir);
    points -= slot.points;
  }
}

/** The run's metrics as of now. With `cacheDir`, a long run's are also kept there for the next process. */
export function packedMetrics(runDir: string, cacheDir?: string): Promise<PackedMetrics> {
  const file = cacheDir && join(cacheDir, "series", `${sha256(runDir).slice(0, 32)}.v1`);
  let slot = slots.get(runDir);
  if (!slot) {
    const pack = (file && load(file)) || emptyPack();
    slot = { pack: Promise.resolve(pack), points: pack.points, storedPoints: pack.points };
  }
  const current = slot;
  slots.delete(runDir);
  slots.set(runDir, current);
  current.pack = current.pack.catch(emptyPack).then(async (known) => {
    const pack = await updatePack(runDir, known);
    if (pack !== known) current.storedPoints = 0;
    current.points = pack.points;
    // A live run is stored again only once it has doubled, so that writing stays linear in its length.
    if (file && pack.points >= Math.max(FEWEST_POINTS_STORED, 2 * current.storedPoints)) {
      store(file, pack);
      current.storedPoints = pack.points;
    }
    forgetOldest();
    return pack;
  });
  return current.pack;
}
