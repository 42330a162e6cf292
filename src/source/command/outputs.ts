// Tells what earlier runs wrote in a work tree from what a person wrote there, who may well have done so during a run.
import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { decodeTime } from "ulid";
import { type BatchRecord, batchIds, isBatchLive, readBatch } from "../../runs/batch/record";
import type { Home } from "../../runs/home";
import { HEARTBEAT_MS } from "../../runs/run/record";
import { readManifest } from "../../runs/sources";
import { unlessDamaged } from "../../system/errors";
import { isInside } from "../../system/files";
import { inOutputFolder, inSettingsFolder, isCode, isOutputFlag, looksLikeOutput } from "./kinds";
import { type LooseFile, namedFiles, programOf } from "./named";

/** A file's name in a source, from its path. */
export const sourceName = (path: string): string => path.replace(/(?<=^|\/)\.\.(?=\/)/g, "(up)");

/** A batch that ran in place. */
interface Earlier {
  cwd: string;
  program: string;
  /** The names in its source. */
  had: Set<string>;
  /** The paths on its command line. */
  named: Set<string>;
}

export class EarlierRuns {
  private spans: { id: string; from: number; to: number }[] | undefined;
  private readonly known = new Map<string, Earlier | undefined>();

  /** `top` is the work tree's. The home is read only once there is a question. */
  constructor(
    private readonly home: Home,
    private readonly cwd: string,
    private readonly top: string,
    private readonly argv: readonly string[],
  ) {}

  /** For a file that git does not track. In doubt it is not an output: two conditions are better than one that lies. */
  isOutput(file: LooseFile): boolean {
    const { path, flag } = file;
    if (isCode(path)) return flag === undefined && inOutputFolder(path) && this.writersOf(file).length > 0;
    if (flag === undefined ? looksLikeOutput(path) : isOutputFlag(flag)) return true;
    const writers = inSettingsFolder(path) ? [] : this.writersOf(file);
    const place = resolve(this.cwd, path);
    const wasRead = writers.some(({ cwd, had }) => had.has(sourceName(relative(cwd, place))));
    return writers.length > 0 && (looksLikeOutput(path, flag) || !wasRead);
  }

  /** For one that git tracks. */
  hasRewritten(file: LooseFile): boolean {
    return !isCode(file.path) && looksLikeOutput(file.path, file.flag) && this.writersOf(file).length > 0;
  }

  /** The batches that may have written it. If another program made a file that this command names, it is an input here. */
  private writersOf({ path, stats, flag }: LooseFile): Earlier[] {
    const batches = this.during(stats.mtimeMs);
    if (flag === undefined || isOutputFlag(flag)) return batches;
    const [own, place] = [programOf(this.argv), resolve(this.cwd, path)];
    return batches.filter(({ cwd, program, named }) => program === own && named.has(relative(cwd, place)));
  }

  private during(time: number): Earlier[] {
    this.spans ??= batchIds(this.home).map((id) => ({ id, from: decodeTime(id), to: this.endOf(id) }));
    return this.spans
      .filter(({ from, to }) => from <= time && time <= to)
      .flatMap(({ id }) => {
        if (!this.known.has(id)) this.known.set(id, this.describe(id));
        return this.known.get(id) ?? [];
      });
  }

  private endOf(id: string): number {
    const timeOf = (name: string): number | undefined =>
      statSync(`${this.home.batchDir(id)}/${name}`, { throwIfNoEntry: false })?.mtimeMs;
    const ended = timeOf("control/ended");
    if (ended !== undefined) return ended;
    const batch = this.read(id);
    return batch && isBatchLive(this.home, batch)
      ? Number.POSITIVE_INFINITY
      : (timeOf("batch.json") ?? 0) + HEARTBEAT_MS;
  }

  private read(id: string): BatchRecord | undefined {
    return unlessDamaged(() => readBatch(this.home, id));
  }

  private describe(id: string): Earlier | undefined {
    const batch = this.read(id);
    if (!batch || batch.frozen || !isInside(this.top, batch.experiment_dir)) return undefined;
    const { files, inputs } = readManifest(this.home, batch.source) ?? {};
    const cwd = batch.experiment_dir;
    const command = batch.command ?? [];
    const named = namedFiles(command, cwd).map(({ path }) => path);
    return {
      cwd,
      program: programOf(command),
      had: new Set(Object.keys({ ...files, ...inputs })),
      named: new Set(named),
    };
  }
}
