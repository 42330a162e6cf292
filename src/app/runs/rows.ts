// What runs logged, as flat rows for other programs.

import { z } from "zod";
import { ROW_FORMATS } from "../../query/rows/format";
import { historyText } from "../../query/rows/history";
import { instancesText } from "../../query/rows/instances";
import { type RowSource, rowSources } from "../../query/rows/sources";
import { type Damage, suggest, TrialbookError } from "../../system/errors";
import { runId, texts } from "../input";
import type { IndexedCaller } from "../operation";
import { operation } from "../operation";
import { Download, download, EXPORT_TYPES } from "../reply";
import { runSelection } from "./selection";

const rowRequest = z.object({
  id: runId.optional(),
  where: runSelection.shape.where,
  format: z.enum(["csv", "json"]).default("json").describe("CSV, or a JSON list of flat objects"),
});

async function chosenRuns(
  { index }: IndexedCaller,
  { id, where }: z.output<typeof rowRequest>,
): Promise<{ sources: AsyncIterable<RowSource>; problems: Damage[] }> {
  if (id && where) throw new TrialbookError("usage", "both a run and a filter are given", "Give one of them.");
  const only = id ? [index.reader.find(id).id] : undefined;
  const { ids, problems } = await index.ask("export", { where, ids: only, sort: "id", format: "json" });
  return { sources: rowSources(index, ids), problems };
}

export const exportHistory = operation({
  summary: "Every point that runs logged: run, condition, seed, metric, step, time, value",
  input: rowRequest.extend({ metric: texts("a metric to keep (default: all)") }),
  reply: download,
  async run(caller: IndexedCaller, { metric = [], ...request }) {
    const { metrics } = await caller.index.ask("names", {});
    const unknown = metric.find((name) => !metrics.includes(name));
    if (unknown !== undefined)
      throw new TrialbookError("not_found", `no run has the metric ${unknown}`, suggest(unknown, metrics));
    const [{ sources, problems }, { format }] = [await chosenRuns(caller, request), request];
    const text = historyText(ROW_FORMATS[format], sources, metric, problems);
    return new Download(EXPORT_TYPES[format], text, `history.${format}`, problems);
  },
});

export const exportInstances = operation({
  summary: "Every instance of some runs, with its scores",
  input: rowRequest,
  reply: download,
  async run(caller: IndexedCaller, request) {
    const [{ sources, problems }, { format }] = [await chosenRuns(caller, request), request];
    const text = instancesText(ROW_FORMATS[format], sources, problems);
    return new Download(EXPORT_TYPES[format], text, `instances.${format}`, problems);
  },
});
