// An experiment's report: its declared blocks, filled in.
import { join } from "node:path";
import type { Experiment } from "../catalog/experiments/experiment";
import { type ConfinedFile, confinedFile, signatureOf } from "../catalog/project/confined";
import { readText } from "../catalog/project/plain-yaml";
import { bytesAsJson, Cache } from "../system/cache";
import type { Failure } from "../system/errors";
import { failureOf, TrialbookError } from "../system/errors";
import { workFor } from "../system/threads/ticket";
import type { CompareBlock } from "./compare-block";
import { type CsvTable, EMPTY_TABLE, readTableSoFar } from "./csv-table";
import { type LeafDeclaration, readDeclaration } from "./declaration";
import type { ExperimentRuns } from "./experiment-runs";
import { MAX_IMAGE_BYTES, readPicture } from "./image";
import { MAX_MARKDOWN_BYTES, type MarkdownPlace, renderMarkdown } from "./markdown";
import { type RunsBlock, readRunsBlock } from "./runs-block";

export interface LineBlock extends CsvTable {
  type: "line";
  title: string;
  source: string;
  x: string;
  y: string[];
}

export interface ImageBlock {
  type: "image";
  title?: string;
  source: string;
  alt: string;
  /** Absent while there is no file. A snapshot holds the picture itself, and a page asks for each `version` once. */
  picture?: { data: string } | { experiment: string; version: string };
}

export type Block =
  { type: "markdown"; title?: string; html: string } | LineBlock | ImageBlock | RunsBlock | CompareBlock;

/** A block's last good contents, and what has gone wrong since. With neither, it is still being read. */
export interface ReportCell {
  block?: Block;
  failure?: Failure;
}

export interface Report {
  rows: ReportCell[][];
  /** Of report.yaml itself. */
  failure?: Failure;
}

interface Slot {
  cell: ReportCell;
  reading?: Promise<void>;
  /** Of the source file that `cell` was made from. */
  signature?: string;
}

const MAX_CSV_BYTES = 256 * 2 ** 20;
/** A file that was seen to change is taken to be in the middle of a line for this long. */
const WRITING_MS = 2000;
/** A page waits this long for a block, and otherwise gets it at a later refresh. */
const PATIENCE_MS = 250;

export class ReportReader {
  private readonly slots = new Cache<Slot>(({ cell }) => bytesAsJson(cell));
  private readonly declared = new Cache<LeafDeclaration[][]>(bytesAsJson);

  /** When `live`, files may be half written and no read is waited for long. */
  constructor(
    private readonly runs: ExperimentRuns,
    private readonly live: boolean,
  ) {}

  /** It has no rows if the experiment has no report. A fault is reported beside the last good contents. */
  async read(experiment: Experiment, place: MarkdownPlace): Promise<Report> {
    let declared = this.declared.get(experiment.dir) ?? [];
    let failure: Failure | undefined;
    try {
      declared = (readDeclaration(experiment.dir) ?? []).map((one) => (one.type === "row" ? one.blocks : [one]));
      this.declared.set(experiment.dir, declared);
    } catch (error) {
      failure = failureOf(error);
    }
    const rows = declared.map((row) => Promise.all(row.map((block) => this.cell(experiment, block, place))));
    return { rows: await Promise.all(rows), failure };
  }

  private async cell(experiment: Experiment, block: LeafDeclaration, place: MarkdownPlace): Promise<ReportCell> {
    const key = JSON.stringify([experiment.dir, block]);
    const slot = this.slots.get(key) ?? this.slots.set(key, { cell: {} });
    // Later requests wait for the same reading.
    slot.reading ??= workFor(undefined, () => this.fill(slot, experiment, block, place))
      .catch((error) => {
        const failure = failureOf(error);
        // A filter's error is worded for a command line, and names no file.
        if (failure.code === "usage")
          Object.assign(failure, { code: "invalid", message: `${experiment.dir}/report.yaml: ${failure.message}` });
        slot.cell = { block: slot.cell.block, failure };
      })
      .finally(() => {
        slot.reading = undefined;
        this.slots.set(key, slot);
      });
    await (this.live ? Promise.race([slot.reading, Bun.sleep(PATIENCE_MS)]) : slot.reading);
    return slot.cell;
  }

  /** Undefined if `slot` was made from the file as it is now. */
  private changedSource(slot: Slot, dir: string, source: string, limit: number): { file?: ConfinedFile } | undefined {
    const before = slot.signature;
    slot.signature = undefined;
    const file = confinedFile(dir, source, limit);
    slot.signature = file && signatureOf(file.stats);
    return file && slot.signature === before ? undefined : { file };
  }

  private async fill(slot: Slot, experiment: Experiment, block: LeafDeclaration, place: MarkdownPlace): Promise<void> {
    const { dir } = experiment;
    switch (block.type) {
      case "markdown": {
        const changed = this.changedSource(slot, dir, block.source, MAX_MARKDOWN_BYTES);
        if (!changed) return;
        const hint = "Write it, or take its block out of report.yaml.";
        if (!changed.file) throw new TrialbookError("invalid", `${join(dir, block.source)} is missing`, hint);
        const html = renderMarkdown(readText(changed.file.path), place);
        slot.cell = { block: { type: "markdown", title: block.title, html } };
        return;
      }
      case "line": {
        const changed = this.changedSource(slot, dir, block.source, MAX_CSV_BYTES);
        if (!changed) return;
        const { file } = changed;
        const growing = !!file && !!slot.cell.block && Math.abs(Date.now() - file.stats.mtimeMs) < WRITING_MS;
        const source = file && { path: file.path, size: file.stats.size, growing: this.live && growing };
        const table = source ? await readTableSoFar(source, block, this.live) : EMPTY_TABLE;
        // Its last line is read once the writing has stopped.
        if (growing && table.unended) slot.signature = undefined;
        slot.cell = { block: { ...block, title: block.title ?? block.y.join(", "), ...table } };
        return;
      }
      case "image": {
        const changed = this.changedSource(slot, dir, block.source, MAX_IMAGE_BYTES);
        if (!changed) return;
        const read = changed.file?.stats.size ? readPicture(changed.file) : undefined;
        const picture =
          read &&
          (this.live
            ? { experiment: experiment.id, version: Bun.hash(read.bytes).toString(36) }
            : { data: `data:${read.mediaType};base64,${read.bytes.toString("base64")}` });
        slot.cell = { block: { ...block, picture } };
        return;
      }
      case "compare":
        slot.cell = { block: await (await import("./compare-block")).readCompareBlock(this.runs, experiment, block) };
        return;
      case "runs":
        slot.cell = { block: await readRunsBlock(this.runs, experiment, block) };
    }
  }
}
