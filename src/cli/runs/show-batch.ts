// A batch in the terminal.
import { batchView } from "../../query/batch";
import { gateResult } from "../../query/gate/result";
import { gateHeadline } from "../../query/gate/words";
import type { TuningResult } from "../../query/tuning/result";
import type { BatchRecord } from "../../runs/batch/record";
import { countsText, summaryOf } from "../../runs/batch/summary";
import type { Home } from "../../runs/home";
import type { Json } from "../../system/formats/json";
import { clip, formatDuration, formatValue, shortId } from "../../text/format";
import { paintState, printable, stderr, stdout, table } from "../output";
import { printFindings } from "../steering/print-findings";

const cell = (value: Json | undefined): string => (value === undefined ? "" : printable(clip(formatValue(value), 40)));

export function printBatch(home: Home, batch: BatchRecord, tuning?: TuningResult): void {
  const { status, params, columns, size, resumable } = batchView(home, batch);
  const left = status.seconds_left === null ? "" : `; about ${formatDuration(Math.ceil(status.seconds_left))} left`;
  const title = `${stdout.paint("bold", status.id)} ${printable(status.experiment)} ${paintState(stdout, status.state)}`;
  stdout.line(`Batch ${title}: ${countsText(summaryOf(status))}${left}`);
  for (const note of status.notes) stdout.line(printable(note));
  if (status.waits_for) stdout.line(`Its next run waits for ${printable(status.waits_for)}`);
  const gate = batch.steering?.kind === "gate" ? gateResult(home, batch) : undefined;
  if (gate) stdout.line(printable(gateHeadline(gate)));
  if (status.steering?.reason) stdout.line(printable(status.steering.reason));
  if (status.steering && !tuning && !gate)
    stderr.line(`For its verdict: trialbook compare --batch ${shortId(status.id)}`);
  if (status.steering?.resumed_as) stdout.line(`It goes on as batch ${status.steering.resumed_as}.`);
  const rows = status.runs
    .slice(0, size)
    .map((run) => [
      shortId(run.id),
      paintState(stdout, run.state),
      ...(params.get(run.condition) ?? []).map(({ shown }) => printable(shown)),
      cell(run.seed),
      ...columns.results.map((name) => cell(run.summary?.[name])),
      run.duration_s === null ? "" : formatDuration(run.duration_s),
      printable(clip(run.reason ?? "", 120)),
    ]);
  const heading = ["RUN", "STATE", ...columns.params, "SEED", ...columns.results, "TIME", ""].map(printable);
  stdout.write(`\n${table([heading, ...rows])}`);
  if (tuning) printFindings(batch, tuning);
  if (rows.length < status.runs.length) stderr.line(`For all of them: trialbook runs --where "batch = '${status.id}'"`);
  if (resumable) stderr.line(`To run what is missing: trialbook run --resume ${shortId(status.id)}`);
}
