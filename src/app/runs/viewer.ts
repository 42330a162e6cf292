// What ADB's viewer answers, which its runner and its users' scripts ask for.

import { z } from "zod";
import { viewerCondition, viewerEvents, viewerParam, viewerRun, viewerRuns } from "../../query/adb-viewer";
import { wholeEvent } from "../../query/events/pages";
import type { Condition } from "../../runs/conditions";
import type { Json } from "../../system/formats/json";
import type { IndexedCaller } from "../operation";
import { operation } from "../operation";
import { anyJson, anyObject, Download, numberOrNull, sentAs, shaped, string, stringOrNull } from "../reply";
import { afterSeq, eventSeq } from "./read";
import { envelope } from "./replies";

const condition = z.object({ cid: z.string().describe("a condition's whole id") });
const run = condition.extend({ rid: z.string().describe("a run's whole id") });

export const listViewerRuns = operation({
  summary: "Every run, newest first, with an ETag",
  input: z.object({}),
  reply: sentAs<object[]>(() =>
    z.array(
      z.object({
        ...{
          run: string,
          condition: string,
          experiment: string,
          phase: string,
          replicate: numberOrNull,
          seed: numberOrNull,
        },
        ...{ started_at: string, heartbeat_at: stringOrNull, finished_at: string.optional() },
        ...{ duration_s: numberOrNull.optional(), summary: anyObject.nullish() },
      }),
    ),
  ),
  run: ({ index }: IndexedCaller) => viewerRuns(index),
});

export const readViewerEvents = operation({
  summary: "All of a run's events, with bulky fields elided",
  input: run.extend({ after: afterSeq }),
  reply: sentAs<Download>(() => z.array(envelope)),
  run: ({ home }, { cid, rid, after }) =>
    new Download("application/json", viewerEvents(home, viewerRun(home, cid, rid), after)),
});

export const readViewerEvent = operation({
  summary: "One whole event",
  input: run.extend({ seq: eventSeq }),
  reply: envelope,
  run: ({ home }, { cid, rid, seq }) => wholeEvent(home, viewerRun(home, cid, rid), seq),
});

export const readViewerCondition = operation({
  summary: "A condition, with references in place of long params",
  input: condition,
  reply: shaped<Condition>(() => ({ experiment: string, source: string, params: anyObject })),
  run: ({ home }, { cid }) => viewerCondition(home, cid),
});

export const readViewerParam = operation({
  summary: "One whole param of a condition",
  input: condition.extend({ path: z.string().describe("the param's name") }),
  reply: shaped<{ value: Json }>(() => ({ value: anyJson })),
  run: ({ home }, { cid, path }) => viewerParam(home, cid, path),
});
