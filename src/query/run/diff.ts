// What differs between two runs: params, environment, metrics and code.
import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import { confinedFile } from "../../catalog/project/confined";
import { numeric } from "../../runs/events/tally";
import { privatePaths, readManifest, type SourceManifest, sourceDir } from "../../runs/sources";
import { looksPrivate } from "../../source/private";
import { toTrialbookError } from "../../system/errors";
import { type Json, type JsonObject, stringifySorted } from "../../system/formats/json";
import { type Hunk, hunksOf } from "../../text/hunks";
import { flatParams } from "../filter/fields";
import type { RunReader } from "./reader";
import { isOfPlainExperiment, type RunDetail } from "./run";

/** A side that lacks the name is absent. */
export interface Change {
  name: string;
  a?: Json;
  b?: Json;
  /** For a metric that is finite in both: b less a. */
  difference?: number;
}

export interface FileChange {
  path: string;
  status: "added" | "removed" | "changed";
  /** What the lines do not show: the run bit, or why there are none. */
  note: string | null;
  hunks: Hunk[];
}

type Part = "run" | "params" | "env" | "metrics";

/** Each part lists only what differs. `run` covers the experiment, state, seed and revision. */
export interface RunDiff extends Record<Part, Change[]> {
  a: string;
  b: string;
  /** How many names in each part have the same value. */
  same: Record<Part, number>;
  code: {
    same: boolean;
    /** The inputs, links and workload settings that are part of a source. */
    settings: Change[];
    files: FileChange[];
    note: string | null;
  };
}

const MAX_FILE_BYTES = 2 ** 20;
const MOST_FILES_READ = 200;

function changesBetween(first: JsonObject, second: JsonObject): { changes: Change[]; same: number } {
  const [ofA, ofB] = [flatParams(first), flatParams(second)];
  const all = [...new Set([...ofA.keys(), ...ofB.keys()])]
    .sort()
    .map((name) => ({ name, a: ofA.get(name), b: ofB.get(name) }));
  const changes = all.filter(
    ({ a, b }) => a === undefined || b === undefined || stringifySorted(a) !== stringifySorted(b),
  );
  return { changes, same: all.length - changes.length };
}

function withDifference(change: Change): Change {
  const difference = Number(numeric(change.b)) - Number(numeric(change.a));
  return Number.isFinite(difference) ? { ...change, difference } : change;
}

interface Source {
  dir: string;
  manifest: SourceManifest;
}

/** A file that the source lacks is empty. Undefined for one that is large, not text, or gone from the home. */
async function textOf({ dir, manifest }: Source, path: string): Promise<string | undefined> {
  if (!Object.hasOwn(manifest.files, path)) return "";
  try {
    const file = confinedFile(dir, join("files", path), MAX_FILE_BYTES);
    const bytes = file && Buffer.from(await Bun.file(file.path).arrayBuffer());
    return bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
  } catch (error) {
    if (toTrialbookError(error).code === "internal") throw error;
    return undefined;
  }
}

async function fileChanges(a: Source, b: Source): Promise<FileChange[]> {
  const [ofA, ofB] = [new Map(Object.entries(a.manifest.files)), new Map(Object.entries(b.manifest.files))];
  const files: FileChange[] = [];
  const hidden = new Set([a, b].flatMap(({ dir }) => privatePaths(dir)));
  for (const path of [...new Set([...ofA.keys(), ...ofB.keys()])].sort()) {
    const [old, now] = [ofA.get(path), ofB.get(path)];
    const bit =
      old && now && old.executable !== now.executable && `${now.executable ? "Now" : "No longer"} executable.`;
    if (old?.sha256 === now?.sha256 && !bit) continue;
    const isRead = files.length < MOST_FILES_READ;
    const [before, after] = isRead ? [await textOf(a, path), await textOf(b, path)] : [];
    const isPrivate = hidden.has(path) || looksPrivate(path, `${before}\n${after}`);
    const hunks = before === undefined || after === undefined || isPrivate ? undefined : hunksOf(before, after);
    const why = isPrivate
      ? "Not shown: it looks private."
      : isRead
        ? "Not shown: it is not text, is over 1 MB, or is gone."
        : `Past the first ${MOST_FILES_READ} files.`;
    const note = [bit, !hunks && why].filter(Boolean).join(" ") || null;
    files.push({ path, status: old ? (now ? "changed" : "removed") : "added", note, hunks: hunks ?? [] });
  }
  return files;
}

async function codeDiff({ home }: RunReader, runs: [RunDetail, RunDetail]): Promise<RunDiff["code"]> {
  const same = runs[0].source === runs[1].source;
  const plain = runs.some(isOfPlainExperiment);
  const note = plain ? "A plain run records run.sh alone, so other files may differ unseen." : null;
  if (same) return { same, settings: [], files: [], note };
  const [a, b] = runs.map(({ source }): Source | undefined => {
    const manifest = source === null ? undefined : readManifest(home, source);
    return manifest && { dir: sourceDir(home, source as string), manifest };
  });
  if (!a || !b) {
    return {
      same,
      settings: [],
      files: [],
      note: `The sources differ, but the home has no copy of that of ${runs[a ? 1 : 0].id}.`,
    };
  }
  const settingsOf = ({ manifest: { files, ...settings } }: Source): JsonObject => settings;
  return { same, settings: changesBetween(settingsOf(a), settingsOf(b)).changes, files: await fileChanges(a, b), note };
}

/** The ids may be shortened. */
export async function diffRuns(reader: RunReader, first: string, second: string): Promise<RunDiff> {
  const [a, b] = [await reader.detail(reader.find(first)), await reader.detail(reader.find(second))];
  const facts = ({ experiment, state, seed, fetch_ref, dirty }: RunDetail): JsonObject => ({
    experiment,
    state,
    seed,
    fetch_ref,
    dirty,
  });
  const run = changesBetween(facts(a), facts(b));
  const params = changesBetween(a.params, b.params);
  const env = changesBetween(a.env, b.env);
  const metrics = changesBetween(a.metrics, b.metrics);
  return {
    a: a.id,
    b: b.id,
    run: run.changes,
    params: params.changes,
    env: env.changes,
    metrics: metrics.changes.map(withDifference),
    same: { run: run.same, params: params.same, env: env.same, metrics: metrics.same },
    code: await codeDiff(reader, [a, b]),
  };
}
