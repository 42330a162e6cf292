// What a tuning found, in the terminal.
import { tunedIn } from "../../query/tuning/explored";
import type { TuningResult } from "../../query/tuning/result";
import { edgeLines, resultLines } from "../../query/tuning/words";
import type { BatchRecord } from "../../runs/batch/record";
import { tuningOf } from "../../runs/batch/tuning";
import { formatPairs, fullValue } from "../../text/format";
import { printable, stdout } from "../output";

function sharesLines(importance: Record<string, number>): string[] {
  const shares = Object.entries(importance).sort(([, a], [, b]) => b - a);
  const listed = shares.map(([name, share]) => `${name} ${Math.round(100 * share)}%`);
  return shares.length > 1 ? [`What matters: ${listed.join(", ")}.`] : [];
}

export function printFindings(batch: BatchRecord, result: TuningResult): void {
  const { best, command, importance } = result;
  if (!best || !command) {
    stdout.line("\nIt has no result, since its exploring has not ended.");
    return;
  }
  const params = printable(formatPairs(tunedIn(tuningOf(batch)?.axes ?? [], best.params), fullValue));
  stdout.line(`\n${stdout.paint("bold", `Best: ${params}`)}`);
  for (const line of [...resultLines(result), ...sharesLines(importance ?? {}), ...edgeLines(result)])
    stdout.line(printable(line));
  stdout.line(`To run them: ${printable(command)}`);
}
