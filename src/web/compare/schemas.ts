import { t } from "elysia";
import { wholeNumber } from "../schemas";

const text = (description: string) => t.Optional(t.String({ description }));
const oneOf = (...words: string[]) =>
  t.Optional(t.String({ pattern: `^(${words.join("|")}|)$`, description: `One of: ${words.join(", ")}.` }));

const request = {
  experiment: text("By default, all that `where` matches, or the one that ran last."),
  metric: text("NAME, max(NAME) or min(NAME). It may be repeated, and the first decides."),
  goal: oneOf("min", "max"),
  where: text("A filter on the runs."),
  baseline: text("A filter that matches one condition, an experiment's id, or parent."),
  source: text("newest, all, pooled, or the start of a source's hash."),
  at: text("max(NAME) or min(NAME): the step to read the metrics at."),
  against: text("With `instances`: the start of the id of the leader's rival."),
};

export const compareQuery = t.Object({
  ...request,
  instances: oneOf("true", "1", "false", "0"),
  format: oneOf("csv", "md", "latex"),
});

export const pageQuery = t.Object({
  ...request,
  x: t.Optional(t.String()),
  y: t.Optional(t.String()),
  offset: t.Optional(wholeNumber("How many instances to skip", 0)),
});

export const topUpForm = t.Object({
  conditions: t.String({ pattern: "^[0-9a-f,]+$", description: "Conditions' ids, separated by commas." }),
  seeds: t.String({ pattern: "^\\d{1,16}(,\\d{1,16})*$", description: "Whole numbers, separated by commas." }),
});

export const diffQuery = t.Object({
  a: t.String({ description: "A run's id, or the start of it." }),
  b: t.String({ description: "The other run's id, or the start of it." }),
});

const orNull = <T extends Parameters<typeof t.Union>[0][number]>(schema: T) => t.Union([schema, t.Null()]);

export const compareReply = t.Object({
  verdict: t.Union([t.Literal("winner"), t.Literal("undecided")]),
  winner: orNull(t.String()),
  unit: t.Union([t.Literal("seed"), t.Literal("instance")]),
  notes: t.Array(t.String()),
  conditions: t.Array(
    t.Object({
      condition: t.String(),
      params: t.Object({}, { additionalProperties: true }),
      n: t.Number(),
      mean: orNull(t.Number()),
      sd: orNull(t.Number()),
      ci95: orNull(t.Array(t.Number())),
      p: orNull(t.Number()),
      test: orNull(t.String()),
      n_pairs: orNull(t.Number()),
      failed: t.Number(),
    }),
  ),
});
