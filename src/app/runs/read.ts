// One run.

import { z } from "zod";
import { instanceTable } from "../../query/events/instances";
import type { EventPage } from "../../query/events/pages";
import { eventPage, eventTail, MAX_EVENTS_LIMIT, wholeEvent } from "../../query/events/pages";
import type { Series } from "../../query/series/series";
import { readSeries } from "../../query/series/series";
import { cacheDir } from "../../system/places";
import { flag, runId, text, wholeNumber } from "../input";
import type { IndexedCaller } from "../operation";
import { operation } from "../operation";
import { float, number, numberOrNull, StoredFile, shaped, storedFile, string } from "../reply";
import { envelope, instanceTableReply, runDetail } from "./replies";
import { offset } from "./selection";

const oneRun = z.object({ id: runId });
export const eventSeq = z.int().min(0).describe("the event's seq");
export const afterSeq = wholeNumber("the seq to continue after", -1);

const runDirOf = ({ home, index }: IndexedCaller, id: string): string => home.runDir(index.reader.find(id));

export const showRun = operation({
  summary: "One run",
  input: oneRun,
  reply: runDetail,
  run: ({ index: { reader } }: IndexedCaller, { id }) => reader.detail(reader.find(id)),
});

export const readEvents = operation({
  summary: "A page of events, with bulky fields elided",
  input: oneRun.extend({
    after: afterSeq,
    limit: wholeNumber("the most events to return", 1, MAX_EVENTS_LIMIT),
    type: text("the event types to keep, separated by commas"),
    tail: wholeNumber("return this many of the last events instead, of any type", 1, MAX_EVENTS_LIMIT),
  }),
  reply: shaped<EventPage>(() => ({ events: z.array(envelope), next: numberOrNull })),
  run({ home, index }: IndexedCaller, { id, tail, type, ...range }) {
    const run = index.reader.find(id);
    return tail
      ? eventTail(home, run, tail)
      : eventPage(home, run, { ...range, types: type ? type.split(",") : undefined });
  },
});

export const readEvent = operation({
  summary: "One whole event",
  input: oneRun.extend({ seq: eventSeq }),
  reply: envelope,
  run: ({ home, index }: IndexedCaller, { id, seq }) => wholeEvent(home, index.reader.find(id), seq),
});

export const readRunSeries = operation({
  summary: "One metric, thinned for a chart",
  input: oneRun.extend({
    name: z.string().describe("the metric's name"),
    points: wholeNumber("the most points to return", 5, 1_000_000),
    from: z.number().optional().describe("the lowest x"),
    to: z.number().optional().describe("the highest x"),
    x: z
      .string()
      .regex(/^(step|time|metrics\..+|)$/s)
      .optional()
      .describe("the x axis: step; time, in seconds since the start; or metrics.NAME"),
    smooth: z.number().min(0).max(0.9999).optional().describe("the smoothing weight"),
  }),
  reply: shaped<Series>(() => ({ name: string, count: number, x: z.array(number), y: z.array(float) })),
  run: (caller: IndexedCaller, query) => readSeries(runDirOf(caller, query.id), query, cacheDir(caller.env)),
});

export const instanceFilter = z.object({
  failed: flag("only those with an error or a failing score"),
  sort: text("a score's name, with a minus before it for the highest first"),
  offset,
});

export const readRunInstances = operation({
  summary: "A run's instances, and their scores summed up",
  input: oneRun.extend({ ...instanceFilter.shape, limit: wholeNumber("the most instances to return", 0, 100_000) }),
  reply: instanceTableReply,
  async run({ home, index: { reader } }: IndexedCaller, query) {
    const found = reader.find(query.id);
    return instanceTable(home.runDir(found), query, (await reader.load(found)).run.results);
  },
});

export const readArtifact = operation({
  summary: "A declared file, or the range of it that a Range header asks for",
  input: oneRun.extend({ path: z.string().describe("its path under artifacts/") }),
  reply: storedFile,
  async run({ index: { reader } }: IndexedCaller, { id, path }) {
    const { file, declared } = await reader.artifact(reader.find(id), path);
    return new StoredFile(file, declared.media_type);
  },
});
