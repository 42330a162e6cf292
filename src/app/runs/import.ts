// Brings in the runs that other tools recorded.

import { z } from "zod";
import { checkName } from "../../loggers/import/identity";
import { Importer } from "../../loggers/import/importer";
import type { ImportReport } from "../../loggers/import/report";
import { flag, text } from "../input";
import { type Caller, operation } from "../operation";
import { boolean, damage, number, shaped, string, strings } from "../reply";

export interface ImportCaller extends Caller {
  /** `total` is undefined while the runs are being looked for. */
  onImported?(done: number, total: number | undefined): void;
}

export const importRuns = operation({
  summary: "Import the runs of MLflow, TensorBoard, W&B or Inspect. A second time, only what is new or has changed",
  input: z.object({
    paths: z.array(z.string().min(1)).min(1).describe("folders or files of logs; their kind is found out"),
    experiment: text("put every run in this experiment (default: the tool's experiment, project or task)"),
    seed_param: z.string().min(1).default("seed").describe("the param that holds the seed (default: seed)"),
    dry_run: flag("read everything and report, but write nothing"),
  }),
  reply: shaped<ImportReport>(() => ({
    imported: number.describe("Runs that are new."),
    updated: number.describe("Runs that had changed since they were last imported."),
    skipped: number.describe("Runs that were there already."),
    elsewhere: z
      .array(z.object({ experiment: string, named: string, runs: number }))
      .describe("Runs that were there already, under another experiment than their path names."),
    deleted_at_origin: strings.describe(
      "The ids of earlier imports of runs since deleted in their tool. They still count.",
    ),
    problems: damage,
    left_out: z.record(string, number).describe("How many there were of each kind."),
    experiments: z.array(z.object({ name: string, runs: number, conditions: number, without_seed: number })),
    dry_run: boolean,
    interrupted: boolean,
  })),
  run(caller: ImportCaller, { paths, experiment, seed_param, dry_run = false }) {
    if (experiment !== undefined) checkName(experiment);
    return new Importer(caller.home, {
      ...{ paths, experiment, cwd: caller.cwd, env: caller.env, seedParam: seed_param, dryRun: dry_run },
      project: caller.project?.name ?? null,
      signal: caller.attend?.(),
      onProgress: caller.onImported,
    }).run();
  },
});
