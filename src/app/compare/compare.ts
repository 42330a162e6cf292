// The verdict on an experiment's conditions.

import { z } from "zod";
import { compare } from "../../query/compare/compare";
import { TrialbookError } from "../../system/errors";
import { flag, text, texts, wholeNumber } from "../input";
import type { IndexedCaller } from "../operation";
import { operation } from "../operation";
import { Download, download } from "../reply";
import { comparisonReply } from "./replies";

export const compareConditions = operation({
  summary: "Conditions, best first, and the verdict on them",
  input: z.object({
    experiment: text("the experiment (default: all that the filter matches, or the one that ran last)"),
    metric: texts("NAME, max(NAME) or min(NAME); the first decides"),
    goal: z.enum(["min", "max"]).optional().describe("which way the first metric is better"),
    where: text("compare only the runs that match"),
    baseline: text('give differences from one condition: a filter, an experiment\'s id, "parent" or git:REF'),
    source: text('"newest" (the default), "all", "pooled", or the start of a source\'s hash'),
    at: text("read the metrics at the step of max(NAME) or min(NAME)"),
    instances: flag("list the instances that flipped between the leader and the baseline or runner-up"),
    against: text("with instances or slice: the start of the id of the leader's rival"),
    rule: z
      .enum(["fixed", "anytime"])
      .optional()
      .describe("anytime holds however often one looks (default: anytime after a race or a top-up, else fixed)"),
    margin: z.number().min(0).optional().describe("a difference in the first metric that is too small to matter"),
    batch: text("compare only that batch's runs or, of a race, those that it counts"),
    by: texts("a field whose values make the conditions, such as params.lr, logged_params.lr or argv.lr"),
    seed_from: text("the field that holds each run's seed, such as argv.seed"),
    slice: text("a key of the instances' meta: tests the leader against its rival on each value"),
    cluster: text("a key of the instances' meta: those that share its value count as one observation"),
  }),
  reply: comparisonReply,
  run: (caller: IndexedCaller, request) => compare(caller, request),
});

const FILE_TYPES = { csv: ["csv", "text/csv"], md: ["md", "text/markdown"], latex: ["tex", "application/x-tex"] };

export const tableFormat = z.enum(["csv", "md", "latex"]).describe("write the table alone");

export const exportComparison = operation({
  summary: "A comparison's table as a file",
  input: compareConditions.input.extend({
    format: tableFormat,
    columns: texts(
      "for md and latex: the columns, between commas: params, metrics, delta(METRIC), condition, n, p, failed",
    ),
    label: texts("for md and latex: COLUMN=TEXT for a heading, or PARAM:VALUE=TEXT for a value"),
    digits: wholeNumber("for md and latex: the decimals of metrics (default: two digits of their spread)", 0, 12),
    spread: z.enum(["ci", "sd", "none"]).optional().describe("for md and latex: what follows a mean (default: ci)"),
  }),
  reply: download,
  async run(caller: IndexedCaller, request) {
    const { format, columns, label, digits, spread } = request;
    if (format === "csv" && (columns ?? label ?? digits ?? spread) !== undefined)
      throw new TrialbookError("usage", "a CSV file has every column and digit", "Give the format md or latex.");
    const comparison = await compare(caller, request);
    for (const note of comparison.notes) caller.say?.(`Note: ${note}`);
    const [extension, type] = FILE_TYPES[format];
    const { exportTable } = await import("../../query/compare/export");
    return new Download(`${type}; charset=utf-8`, exportTable(comparison, format, request), `comparison.${extension}`);
  },
});
