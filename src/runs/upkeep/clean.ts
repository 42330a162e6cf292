// Frees the space that is no part of any record: workspaces, checkpoints and sources that no run uses.

import { constants, existsSync, lstatSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type Damage, toTrialbookError, unlessDamaged } from "../../system/errors";
import { ifPresent, listFolder, temporarySibling } from "../../system/files";
import { CHANGE, closedFolders, isDenied } from "../access";
import { wasCutOff } from "../batch/cut-off";
import {
  type BatchRecord,
  batchIds,
  checkpointDir,
  hasBatchEnded,
  isBatchLive,
  readBatch,
  sourcesOf,
} from "../batch/record";
import { readCondition } from "../conditions";
import { allRuns } from "../find";
import { CONDITION_ID, type Home } from "../home";
import { GONE_AFTER_MS } from "../run/state";
import { removeSourceUnless, sourceDir } from "../sources";
import { holdsUnstored } from "./declared";
import { addOnlyCopies, type OnlyCopies, onlyCopiesAmong, type SizedFile } from "./only-copies";
import { mayBeRunning, recordIfSound } from "./remove";

export const CLUTTER = ["sources", "checkpoints", "workspaces"] as const;
export type Clutter = (typeof CLUTTER)[number];

export interface CleanOptions {
  kinds: readonly Clutter[];
  /** Keeps a folder in which anything was modified more recently. */
  olderThanMs?: number;
  /** Without it, nothing is changed. */
  free?: boolean;
}

export interface CleanReport {
  freed: boolean;
  kinds: { kind: Clutter; folders: number; bytes: number }[];
  /** What runs wrote in those workspaces and checkpoints, and is stored nowhere else. */
  only_copies: OnlyCopies;
  problems: Damage[];
}

/** Whether it may yet be resumed. A side of it that has not had a run then needs its source too. */
function needsSources(home: Home, { id, runs }: BatchRecord): boolean {
  return !hasBatchEnded(home, id) || wasCutOff(home, id) || runs.some((run) => existsSync(home.runDir(run)));
}

/** Whatever may belong to work in progress, or to a run that cannot be read, is left out. */
function unusedFolders(home: Home): Record<Clutter, string[]> {
  const needed = new Set<string>();
  for (const id of batchIds(home)) {
    const batch = unlessDamaged(() => readBatch(home, id));
    if (!batch || !needsSources(home, batch)) continue;
    for (const source of sourcesOf(batch)) needed.add(sourceDir(home, source));
    if (hasBatchEnded(home, id) || !isBatchLive(home, batch, GONE_AFTER_MS)) continue;
    for (const run of batch.runs) needed.add(checkpointDir(home, batch, run));
  }
  const workspaces: string[] = [];
  /** The conditions that have a run which is private to another user, and so may be live. */
  const unread = new Set<string>();
  // Work that is private to another user may need any source.
  let everySourceKnown =
    closedFolders(home).length === 0 && !batchIds(home).some((id) => isDenied(home.batchDir(id), constants.X_OK));
  for (const run of allRuns(home)) {
    const runDir = home.runDir(run);
    const record = recordIfSound(runDir);
    if (!record && isDenied(`${runDir}/run.json`, constants.R_OK)) unread.add(run.condition);
    const source = record?.source ?? unlessDamaged(() => readCondition(home, run.condition))?.source;
    if (source) needed.add(sourceDir(home, source));
    else everySourceKnown = false;
    if (record && (record.unstored_artifacts || mayBeRunning(runDir, record))) {
      // A record does not say which of the two folders was its own.
      for (const twin of [undefined, true] as const)
        needed.add(checkpointDir(home, { id: record.batch ?? "" }, { ...run, seed: Number(record.seed), twin }));
    } else if (record) workspaces.push(`${runDir}/workspace`);
  }
  const hashed = (parent: string): string[] =>
    listFolder(parent).flatMap((name) => (CONDITION_ID.test(name) ? `${parent}/${name}` : []));
  const checkpoints = hashed(home.checkpoints)
    .filter((dir) => !isDenied(dir, CHANGE))
    .flatMap((dir) => listFolder(dir).map((seed) => `${dir}/${seed}`));
  return {
    sources: everySourceKnown ? hashed(home.sources).filter((dir) => !needed.has(dir)) : [],
    checkpoints: checkpoints.filter((dir) => !needed.has(dir) && !unread.has(basename(dirname(dir)))),
    workspaces,
  };
}

/** Links are not followed. A file counts at its last name, so not at all if it has one elsewhere, as an artifact may. */
function usage(path: string, files: SizedFile[], met = new Map<number, number>()): { bytes: number; modified: number } {
  const stats = lstatSync(path);
  if (stats.isFile() && stats.nlink > 1) met.set(stats.ino, (met.get(stats.ino) ?? 0) + 1);
  const isFreed = stats.isFile() && (stats.nlink === 1 || met.get(stats.ino) === stats.nlink);
  const total = { bytes: isFreed ? stats.size : 0, modified: stats.mtimeMs };
  if (total.bytes > 0) files.push({ path, bytes: total.bytes });
  for (const name of stats.isDirectory() ? readdirSync(path) : []) {
    const { bytes, modified } = usage(`${path}/${name}`, files, met);
    total.bytes += bytes;
    total.modified = Math.max(total.modified, modified);
  }
  return total;
}

function free(kind: Clutter, folder: string, names: string[]): void {
  if (kind === "workspaces") {
    for (const name of names) rmSync(`${folder}/${name}`, { recursive: true });
    return;
  }
  // Half a source, or half a checkpoint, would be taken for a whole one.
  const hidden = temporarySibling(folder);
  renameSync(folder, hidden);
  rmSync(hidden, { recursive: true });
}

/** A folder that cannot be measured or removed is reported, and stops no other. */
export function clean(home: Home, options: CleanOptions): CleanReport {
  const ended = new Set(batchIds(home).filter((id) => hasBatchEnded(home, id)));
  const unused = unusedFolders(home);
  const isLaunched = (folder: string): boolean =>
    batchIds(home).some((id) => {
      const batch = ended.has(id) ? undefined : unlessDamaged(() => readBatch(home, id));
      return batch && sourcesOf(batch).some((source) => sourceDir(home, source) === folder);
    });
  const problems: Damage[] = [];
  let onlyCopies: OnlyCopies = { count: 0, largest: [] };
  const kinds = options.kinds.map((kind) => {
    const total = { kind, folders: 0, bytes: 0 };
    for (const folder of unused[kind]) {
      try {
        const names = ifPresent(() => lstatSync(folder))?.isDirectory() ? readdirSync(folder) : [];
        if (names.length === 0) continue;
        const files: SizedFile[] = [];
        const { bytes, modified } = usage(folder, files);
        if (options.olderThanMs && Date.now() - modified < options.olderThanMs) continue;
        const lost = kind === "sources" ? [] : onlyCopiesAmong(home, folder, files);
        if (kind === "workspaces" && holdsUnstored(home, folder, lost)) continue;
        onlyCopies = addOnlyCopies(onlyCopies, lost);
        const remove = (): void => free(kind, folder, names);
        if (options.free && kind !== "sources") remove();
        else if (options.free && !removeSourceUnless(folder, () => isLaunched(folder), remove)) continue;
        total.folders++;
        total.bytes += bytes;
      } catch (error) {
        problems.push({ path: folder, message: toTrialbookError(error).message });
      }
    }
    return total;
  });
  return { freed: options.free === true, kinds, only_copies: onlyCopies, problems };
}
