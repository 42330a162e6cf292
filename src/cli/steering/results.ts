// What a growing batch found, in the terminal.
import { compareConditions } from "../../app/compare/compare";
import { type IndexedCaller, perform } from "../../app/operation";
import { LocalIndex } from "../../query/index/local";
import type { BatchRecord } from "../../runs/batch/record";
import { endOf } from "../../runs/batch/steering";
import { TrialbookError } from "../../system/errors";
import type { CommandCaller } from "../caller";
import { printComparison } from "../compare/print";
import { printable, printJson, stderr } from "../output";
import { printFindings } from "./print-findings";

export interface ResultFlags {
  json?: boolean;
}

type Printer = (caller: IndexedCaller, batch: BatchRecord, flags: ResultFlags) => Promise<void>;

async function printRace(caller: IndexedCaller, { id }: BatchRecord, { json }: ResultFlags): Promise<void> {
  const comparison = await perform(compareConditions, caller, { batch: id });
  if (json) printJson({ ...comparison, batch: id });
  else printComparison(comparison);
}

async function printTuning(caller: IndexedCaller, batch: BatchRecord, { json }: ResultFlags): Promise<void> {
  const result = await perform((await import("../../app/tuning/show")).showTuning, caller, { id: batch.id });
  if (json) return printJson(result);
  if (result.comparison) printComparison(result.comparison);
  printFindings(batch, result);
}

/** By the `kind` of a batch's steering. */
const PRINTERS: Record<string, Printer> = { race: printRace, tune: printTuning };

/** Also for a batch that was cut short, which has a result so far. Throws if it could not do what it was asked. */
export async function printResult(caller: CommandCaller, batch: BatchRecord, flags: ResultFlags): Promise<void> {
  const end = endOf(caller.home, batch);
  if (end?.failure) throw new TrialbookError("conflict", end.reason, end.failure.hint);
  if (end) stderr.line(printable(end.reason));
  // Opened now, so that it has every run of the batch.
  using index = new LocalIndex(caller.home, caller.env);
  await PRINTERS[batch.steering?.kind ?? ""]?.(Object.create(caller, { index: { value: index } }), batch, flags);
}
