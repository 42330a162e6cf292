// Writes some runs out as a home of their own, for another person to serve or merge.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import type { IndexedRun } from "../../query/run/run";
import { type BatchRecord, batchIds, hasBatchEnded, readBatch } from "../../runs/batch/record";
import { Home } from "../../runs/home";
import { isLive } from "../../runs/run/state";
import { type Damage, errno, messageOf, TrialbookError, unlessDamaged } from "../../system/errors";
import { isFolder, isInside, realPath } from "../../system/files";
import { type IndexedCaller, operation } from "../operation";
import { number, shaped, string } from "../reply";
import { catchUpWithSlurm } from "../running/dispatch";
import { runSelection } from "../runs/selection";
import { HomeCopier, type LeftOut } from "./copier";
import { Screen } from "./screen";

export interface ExportedHome {
  dir: string;
  runs: number;
  conditions: number;
  sources: number;
  /** How many events and records had a secret masked. */
  masked: number;
  left_out: LeftOut[];
}

function checkTarget(home: Home, dir: string): void {
  if (isInside(realPath(home.root), realPath(dir)))
    throw new TrialbookError("usage", `${dir} is inside the home`, "Name a folder outside it.");
  // Runs of an earlier export would go out with this one, whatever its filter says.
  if (existsSync(dir) && !(isFolder(dir) && readdirSync(dir).length === 0))
    throw new TrialbookError("conflict", `${dir} is not an empty folder`, "Name a new one, or remove it first.");
}

/** False if `copy` met something that cannot be read or may not go out. A full disk is not that. */
function attempt(copier: HomeCopier, path: string, copy: () => void): boolean {
  try {
    copy();
    return true;
  } catch (error) {
    if (!(error instanceof TrialbookError) && !["EACCES", "ENOENT"].includes(errno(error) ?? "")) throw error;
    copier.leave(path, messageOf(error));
    return false;
  }
}

/** Oldest first. A race that earlier runs decided has none of its own, and goes out with the whole home. */
function batchesOf(home: Home, runs: readonly IndexedRun[], isAll: boolean): BatchRecord[] {
  const named = new Set(runs.flatMap(({ batch }) => batch ?? []));
  const ended = isAll ? batchIds(home).filter((id) => hasBatchEnded(home, id)) : [];
  return [...new Set([...named, ...ended])]
    .sort()
    .flatMap((id) => unlessDamaged(() => readBatch(home, id)) ?? [])
    .filter((batch) => named.has(batch.id) || batch.runs.length === 0);
}

interface Chosen {
  runs: IndexedRun[];
  unread: Damage[];
  isAll: boolean;
}

function fill(caller: IndexedCaller, to: Home, { runs: chosen, unread, isAll }: Chosen): Omit<ExportedHome, "dir"> {
  const { home } = caller;
  const batches = batchesOf(home, chosen, isAll);
  const screen = new Screen(caller, batches);
  const copier = new HomeCopier(home, to, screen);
  const copied = new Set<string>();
  for (const run of chosen.filter(({ state }) => state !== "cancelled")) {
    if (isLive(run.state)) copier.leave(home.runDir(run), "it has not ended");
    else if (attempt(copier, home.runDir(run), () => copier.copyRun(run))) copied.add(run.id);
  }
  for (const batch of batches) {
    const runs = batch.runs.filter((run) => copied.has(run.id) || (isAll && !existsSync(home.runDir(run))));
    if (batch.runs.length === 0 || runs.some(({ id }) => copied.has(id)))
      attempt(copier, home.batchDir(batch.id), () => copier.copyBatch(batch, runs));
  }
  for (const { path, message } of unread) copier.leave(path, message);
  const { conditions, sources, leftOut } = copier;
  if (copied.size === 0) {
    const cause = leftOut[0] ? `${leftOut[0].path} is left out: ${leftOut[0].reason}` : "no run that has ended matches";
    throw new TrialbookError("not_found", `nothing to export: ${cause}`, 'List the runs with "trialbook runs".');
  }
  return {
    runs: copied.size,
    conditions: conditions.size,
    sources: sources.size,
    masked: screen.masked,
    left_out: leftOut,
  };
}

export const exportHome = operation({
  summary: "Write runs out as a home of their own, with nothing private in it",
  input: z.object({ dir: z.string().min(1).describe("a new or empty folder"), where: runSelection.shape.where }),
  reply: shaped<ExportedHome>(() => ({
    dir: string,
    runs: number,
    conditions: number,
    sources: number,
    masked: number,
    left_out: z.array(shaped<LeftOut>(() => ({ path: string, reason: string }))),
  })),
  async run(caller: IndexedCaller, input) {
    const { where } = input;
    if (where?.trim() === "")
      throw new TrialbookError("usage", "the filter is blank", "To export every run, leave --where out.");
    const dir = resolve(caller.cwd, input.dir);
    checkTarget(caller.home, dir);
    await catchUpWithSlurm(caller);
    const chosen = {
      runs: await caller.index.all({ where }),
      unread: await caller.index.unread(),
      isAll: where === undefined,
    };
    const draft = join(dir, ".unfinished");
    const made = mkdirSync(draft, { recursive: true }) ?? draft;
    try {
      const counts = fill(caller, new Home(draft), chosen);
      for (const name of readdirSync(draft)) renameSync(join(draft, name), join(dir, name));
      rmSync(draft, { recursive: true });
      return { dir, ...counts };
    } catch (error) {
      rmSync(made, { recursive: true, force: true });
      throw error;
    }
  },
});
