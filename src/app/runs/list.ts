// Many runs at once.

import { z } from "zod";
import type { Completions } from "../../query/filter/complete";
import type { RunList } from "../../query/run/run";
import { exportRuns } from "../../query/table/export";
import type { TrimmedList } from "../../query/table/trim";
import { text } from "../input";
import type { IndexedCaller } from "../operation";
import { operation } from "../operation";
import { Download, download, EXPORT_TYPES, number, sentAs, shaped, strings } from "../reply";
import { runList } from "./replies";
import { runSelection } from "./selection";

export const listRuns = operation({
  summary: "List and filter runs. A damaged run is under problems, and hides no other",
  input: runSelection,
  // With `columns`, a run has only those of its fields.
  reply: sentAs<RunList | TrimmedList>(() => runList),
  run: ({ index }: IndexedCaller, { columns, ...options }): Promise<RunList | TrimmedList> =>
    columns ? index.ask("trimmed", { ...options, columns }) : index.list(options),
});

export const exportRunList = operation({
  summary: "Export runs as a file",
  input: runSelection.extend({ format: z.enum(["csv", "json"]).describe("download the runs as a file") }),
  reply: download,
  async run({ index }: IndexedCaller, options) {
    const { text, problems } = await exportRuns(index, options);
    return new Download(EXPORT_TYPES[options.format], text, `runs.${options.format}`, problems);
  },
});

export const completeRunFilter = operation({
  summary: "Complete a filter. Each option replaces the text from the character `from` on",
  input: z.object({ where: text("a filter, up to the caret") }),
  reply: shaped<Completions>(() => ({ from: number, options: strings })),
  run: ({ index }: IndexedCaller, { where = "" }) => index.ask("completions", { where }, { patienceMs: 0 }),
});
