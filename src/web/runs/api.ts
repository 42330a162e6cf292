// The JSON routes of one run or batch.
import { type AnyElysia, Elysia } from "elysia";
import { instanceTable } from "../../query/events/instances";
import { eventPage, eventTail, wholeEvent } from "../../query/events/pages";
import { readSeries } from "../../query/series/series";
import { batchStatus } from "../../runs/batch/status";
import { findBatch } from "../../runs/find";
import { stopBatch, stopRun } from "../../runs/upkeep/stop";
import { cacheDir } from "../../system/places";
import type { WebContext } from "../context";
import { json, untrustedFile } from "../respond";
import { described, restOfPath } from "../schemas";
import * as schemas from "./schemas";

export function runApi({ home, reader, env }: WebContext): AnyElysia {
  const runDir = (id: string): string => home.runDir(reader.find(id));
  return new Elysia({ prefix: "/api/v1" })
    .get("/runs/:id", async ({ params }) => json(await reader.detail(reader.find(params.id))), {
      detail: described("One run", schemas.runReply),
    })
    .get(
      "/runs/:id/events",
      async ({ params, query: { tail, type, ...range } }) => {
        const run = reader.find(params.id);
        const types = type ? type.split(",") : undefined;
        return json(await (tail ? eventTail(home, run, tail) : eventPage(home, run, { ...range, types })));
      },
      {
        query: schemas.eventsQuery,
        detail: described("A page of events, with bulky fields elided", schemas.eventsReply),
      },
    )
    .get(
      "/runs/:id/events/:seq",
      async ({ params }) => json(await wholeEvent(home, reader.find(params.id), params.seq)),
      {
        params: schemas.eventParams,
        detail: described("One whole event", schemas.envelopeReply),
      },
    )
    .get(
      "/runs/:id/series",
      async ({ params, query }) => json(await readSeries(runDir(params.id), query, cacheDir(env))),
      {
        query: schemas.seriesQuery,
        detail: described("One metric, thinned for a chart", schemas.seriesReply),
      },
    )
    .get("/runs/:id/instances", async ({ params, query }) => json(await instanceTable(runDir(params.id), query)), {
      query: schemas.instancesQuery,
      detail: described("A run's instances, and their scores summed up", schemas.instancesReply),
    })
    .get(
      "/runs/:id/artifacts/*",
      async ({ params }) => {
        const { file, declared } = await reader.artifact(reader.find(params.id), restOfPath(params));
        return untrustedFile(file, declared.media_type);
      },
      { detail: described("A declared file, or the range of it that a Range header asks for") },
    )
    .post("/runs/:id/stop", ({ params }) => json(stopRun(home, reader.find(params.id)), 202), {
      parse: "none",
      detail: described("Ask a run to stop", schemas.stopReply, 202),
    })
    .get("/batches/:id", ({ params }) => json(batchStatus(home, findBatch(home, params.id))), {
      detail: described("A batch and the state of each of its runs", schemas.batchReply),
    })
    .post("/batches/:id/stop", ({ params }) => json(stopBatch(home, findBatch(home, params.id)), 202), {
      parse: "none",
      detail: described("Ask a batch to stop", schemas.stopReply, 202),
    });
}
