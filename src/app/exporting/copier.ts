// Copies runs to another home, with their conditions, batches and sources. It takes only the files that it names.
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  readFileSync,
  realpathSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { addBatchNote, type BatchRecord, markBatchEnded } from "../../runs/batch/record";
import {
  decisionsFile,
  type EndDecision,
  lineupOf,
  markResumed,
  recordDecision,
  type Steering,
  successorOf,
} from "../../runs/batch/steering";
import { readCondition } from "../../runs/conditions";
import { chunkPaths } from "../../runs/events/chunks";
import type { Home, RunRef } from "../../runs/home";
import { artifactFile, fileWithin } from "../../runs/run/artifacts";
import { NOTES_FILE } from "../../runs/run/notes";
import { privatePaths, readManifest, sourceDir } from "../../runs/sources";
import { declaredIn } from "../../runs/upkeep/declared";
import { isClosed } from "../../source/private";
import { TrialbookError } from "../../system/errors";
import { ifPresent, isInside, makeFolder, publishFolder, readRecord, writeRecord } from "../../system/files";
import type { JsonObject } from "../../system/formats/json";
import type { Owner } from "../../system/ownership/liveness";
import type { Screen } from "./screen";

export interface LeftOut {
  /** In the home. */
  path: string;
  reason: string;
}

const NOBODY: Owner = { host: "", boot_id: null, pid_namespace: null, pid: 0, process_start: null };
const UNSYNCED = { sync: false };
const EXCERPT_END: EndDecision = { type: "end", ending: "excerpt", reason: "Only a part of it was exported." };

/** With a new file's usual mode, since it is meant for another person. */
function copyFile(from: string, to: string): void {
  makeFolder(dirname(to));
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  chmodSync(to, (statSync(from).mode & 0o100 ? 0o777 : 0o666) & ~process.umask());
}

/** The coarsest time that a file system keeps. */
const TICK_MS = 2000;

/** A merge keeps the newer of two files, and one that was masked or cut down must never replace its original. */
function dateBefore(path: string, originalMs: number): void {
  const time = new Date(originalMs - TICK_MS);
  utimesSync(path, time, time);
}

function copyRecord(from: string, to: string, change: (record: JsonObject) => unknown): void {
  const record = readRecord(from);
  if (!record) return;
  const { mtimeMs } = statSync(from);
  writeRecord(to, change(record), UNSYNCED);
  dateBefore(to, mtimeMs);
}

export class HomeCopier {
  readonly leftOut: LeftOut[] = [];
  readonly conditions = new Set<string>();
  readonly sources = new Set<string>();
  private readonly wholeBatches = new Set<string>();

  constructor(
    private readonly from: Home,
    private readonly to: Home,
    private readonly screen: Screen,
  ) {}

  leave(path: string, reason: string): void {
    this.leftOut.push({ path: relative(this.from.root, path), reason });
  }

  copyRun(run: RunRef): void {
    const dir = this.from.runDir(run);
    const record = readRecord(join(dir, "run.json")) ?? {};
    this.refuseSecretIn([record.params, record.realized_params]);
    this.copyCondition(run.condition);
    publishFolder(this.to.runDir(run), (copy) => {
      copyRecord(join(dir, "run.json"), join(copy, "run.json"), ({ owner, ...rest }) => ({
        ...this.screen.record(rest),
        owner: owner && NOBODY,
      }));
      copyRecord(join(dir, NOTES_FILE), join(copy, NOTES_FILE), (notes) => this.screen.record(notes));
      const declared = chunkPaths(dir).flatMap((chunk) => {
        const events = readFileSync(chunk, "utf8");
        writeFileSync(join(copy, basename(chunk)), this.screen.lines(events));
        dateBefore(join(copy, basename(chunk)), statSync(chunk).mtimeMs);
        return declaredIn(events);
      });
      for (const path of new Set(declared)) {
        const file = isInside("artifacts", path) && artifactFile(dir, path);
        const objection = file && this.screen.objection(file, path);
        if (objection) this.leave(join(dir, path), objection);
        else if (file) copyFile(file, join(copy, path));
      }
    });
  }

  /** `runs` are those of its plan that the export may name. How it was executed means nothing elsewhere. Oldest first. */
  copyBatch(batch: BatchRecord, runs: BatchRecord["runs"]): void {
    const hasEveryRun = runs.length === batch.runs.length;
    const hasDecisions = (earlier: string): boolean =>
      this.wholeBatches.has(earlier) || !existsSync(decisionsFile(this.from, earlier));
    const isWhole = hasEveryRun && (batch.steering?.earlier ?? []).every(hasDecisions);
    const named = new Set(runs.map(({ condition }) => condition));
    for (const condition of named) this.copyCondition(condition);
    const sides = batch.sides?.filter(({ conditions }) => conditions.some((condition) => named.has(condition)));
    const { id, created_at } = batch;
    const settings = { jobs: batch.settings.jobs, max_cost_usd: batch.settings.max_cost_usd };
    const kept = {
      ...batch,
      runs,
      sides,
      settings,
      owner: NOBODY,
      ...(!isWhole && { steering: this.excerptOf(batch) }),
    };
    const path = join(this.to.batchDir(id), "batch.json");
    markBatchEnded(this.to, id);
    writeRecord(path, this.screen.record(kept as unknown as JsonObject), UNSYNCED);
    // Nor may a part replace the whole, from another export.
    const time = Date.parse(created_at) - (isWhole ? 0 : TICK_MS);
    dateBefore(path, time);
    const decisions = isWhole ? ifPresent(() => readFileSync(decisionsFile(this.from, id), "utf8")) : undefined;
    if (decisions) writeFileSync(decisionsFile(this.to, id), this.screen.lines(decisions));
    // Merged back into a batch that has no decisions of its own, this ending would be taken for that batch's.
    else if (!isWhole && existsSync(decisionsFile(this.from, id))) recordDecision(this.to, batch, EXCERPT_END);
    ifPresent(() => dateBefore(decisionsFile(this.to, id), time));
    if (isWhole) this.wholeBatches.add(id);
    const successor = successorOf(this.from, id);
    if (successor) markResumed(this.to, id, successor);
    if (!hasEveryRun) addBatchNote(this.to, id, `only ${runs.length} of its ${batch.runs.length} runs were exported`);
  }

  /** What a comparison of the batch goes by. The rest of its steering may tell of runs that stay behind. */
  private excerptOf(batch: BatchRecord): Steering | undefined {
    if (!batch.steering) return undefined;
    const { metric, goal, earlier } = batch.steering;
    const { conditions, seeds = [], fresh_from, margin, baseline } = lineupOf(this.from, batch) ?? {};
    const lineup = conditions && { conditions, seeds, fresh_from, margin, baseline };
    return { kind: "excerpt", metric, goal, earlier, lineup };
  }

  /** Masked params would be other params under the same id. */
  private refuseSecretIn(params: unknown[]): void {
    const secret = this.screen.secretIn({ params } as JsonObject);
    if (secret) throw new TrialbookError("conflict", `its params hold the secret ${secret}`);
  }

  private copyCondition(id: string): void {
    const condition = this.conditions.has(id) ? undefined : readCondition(this.from, id);
    if (!condition) return;
    this.refuseSecretIn([condition.params]);
    this.copySource(condition.source);
    copyFile(join(this.from.conditions, `${id}.json`), join(this.to.conditions, `${id}.json`));
    this.conditions.add(id);
  }

  private copySource(source: string): void {
    const manifest = this.sources.has(source) ? undefined : readManifest(this.from, source);
    if (!manifest) return;
    const dir = realpathSync(sourceDir(this.from, source));
    const marked = new Set(privatePaths(dir));
    publishFolder(sourceDir(this.to, source), (copy) => {
      const withheld = Object.keys(manifest.files).filter((path) => {
        const file = isInside("files", join("files", path)) && fileWithin(dir, join(dir, "files", path));
        const isPrivate = marked.has(path) || (file && isClosed(statSync(file).mode));
        const objection = isPrivate ? "it looks private" : file ? this.screen.objection(file, path) : "it is gone";
        if (objection) this.leave(join(sourceDir(this.from, source), "files", path), objection);
        else copyFile(file as string, join(copy, "files", path));
        return objection !== undefined;
      });
      if (withheld.length > 0) writeRecord(join(copy, "private.json"), { paths: withheld }, UNSYNCED);
      copyFile(join(dir, "manifest.json"), join(copy, "manifest.json"));
    });
    this.sources.add(source);
  }
}
