// What the routes of one run or batch take, and what they give.
import { t } from "elysia";
import { MAX_EVENTS_LIMIT } from "../../query/events/pages";
import { anyObject, wholeNumber } from "../schemas";

export const offset = t.Optional(wholeNumber("How many to skip", 0));
export const eventParams = t.Object({ id: t.String(), seq: wholeNumber("The event's seq", 0) });

export const eventsQuery = t.Object({
  after: t.Optional(wholeNumber("The seq to continue after", -1)),
  limit: t.Optional(wholeNumber("The most events to return", 1, MAX_EVENTS_LIMIT)),
  type: t.Optional(t.String({ description: "The event types to keep, separated by commas." })),
  tail: t.Optional(wholeNumber("Return this many of the last events instead, of any type", 1, MAX_EVENTS_LIMIT)),
});

export const seriesQuery = t.Object({
  name: t.String({ description: "The metric's name." }),
  points: t.Optional(wholeNumber("The most points to return", 5, 1_000_000)),
  from: t.Optional(t.Number({ description: "The lowest x: a number." })),
  to: t.Optional(t.Number({ description: "The highest x: a number." })),
  x: t.Optional(
    t.UnionEnum(["step", "time"], { description: "The x axis: step, or time in seconds since the start." }),
  ),
  smooth: t.Optional(t.Number({ minimum: 0, maximum: 0.9999, description: "The smoothing weight: from 0 to 0.9999." })),
});

export const instanceFilter = t.Object({
  failed: t.Optional(t.Boolean({ description: "Only those with an error or a false score: true or false." })),
  sort: t.Optional(t.String({ description: "A score's name, with a minus before it for the highest first." })),
  offset,
});

export const instancesQuery = t.Object({
  ...instanceFilter.properties,
  limit: t.Optional(wholeNumber("The most instances to return", 0, 100_000)),
});

const numberOrNull = t.Union([t.Number(), t.Null()]);
const textOrNull = t.Union([t.String(), t.Null()]);
const float = t.Union([t.Number(), t.String()], { description: 'A number, "NaN", "Infinity" or "-Infinity".' });

export const runReply = t.Object({
  id: t.String(),
  condition: t.String(),
  experiment: t.String(),
  state: t.String(),
  seed: numberOrNull,
  replicate: numberOrNull,
  started_at: textOrNull,
  params: anyObject("The condition's params."),
  metrics: anyObject("Each metric's last value."),
  event_count: t.Number(),
});

export const envelopeReply = t.Object({
  v: t.Number(),
  ts: t.String(),
  run: t.String(),
  seq: t.Number(),
  event: anyObject("What the workload printed."),
});

export const eventsReply = t.Object({ events: t.Array(envelopeReply), next: numberOrNull });
export const seriesReply = t.Object({ name: t.String(), count: t.Number(), x: t.Array(t.Number()), y: t.Array(float) });
export const stopReply = t.Object({ id: t.String(), requested: t.Boolean(), state: t.String() });

export const instancesReply = t.Object({
  total: t.Number(),
  count: t.Number(),
  failed: t.Number(),
  scores: t.Array(
    t.Object({
      name: t.String(),
      n: t.Number(),
      kind: t.String({ description: "rate, mean or counts." }),
      value: t.Optional(float),
      counts: t.Optional(t.Array(t.Object({ value: t.String(), count: t.Number() }))),
    }),
  ),
  instances: t.Array(
    t.Object({ id: t.String(), repeat: textOrNull, scores: anyObject("By name."), error: textOrNull, seq: t.Number() }),
  ),
});

export const batchReply = t.Object({
  id: t.String(),
  state: t.String(),
  seconds_left: t.Nullable(t.Number()),
  cost_usd: t.Number(),
  notes: t.Array(t.String()),
  runs: t.Array(t.Object({ id: t.String(), condition: t.String(), seed: t.Number(), state: t.String() })),
});
