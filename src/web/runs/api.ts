// The JSON routes of one run or batch.
import { type AnyElysia, Elysia, t } from "elysia";
import { eventPage, eventTail, MAX_EVENTS_LIMIT, wholeEvent } from "../../query/events";
import { readSeries } from "../../query/series";
import { batchStatus } from "../../runs/batch-status";
import { findBatch } from "../../runs/find";
import { stopBatch, stopRun } from "../../runs/stop";
import type { WebContext } from "../context";
import { json, untrustedFile } from "../respond";
import { wholeNumber } from "../schemas";

const eventsQuery = t.Object({
  after: t.Optional(wholeNumber("The seq to continue after", -1)),
  limit: t.Optional(wholeNumber("The most events to return", 1, MAX_EVENTS_LIMIT)),
  type: t.Optional(t.String({ description: "The event types to keep, separated by commas." })),
  tail: t.Optional(wholeNumber("Return this many of the last events instead, of any type", 1, MAX_EVENTS_LIMIT)),
});

const seriesQuery = t.Object({
  name: t.String({ description: "The metric's name." }),
  points: t.Optional(wholeNumber("The most points to return", 5, 1_000_000)),
  from: t.Optional(t.Number({ description: "The first step: a number." })),
  to: t.Optional(t.Number({ description: "The last step: a number." })),
});

export function runApi({ home, reader }: WebContext): AnyElysia {
  return new Elysia({ prefix: "/api/v1" })
    .get("/runs/:id", async ({ params }) => json(await reader.detail(reader.find(params.id))))
    .get(
      "/runs/:id/events",
      async ({ params, query: { tail, type, ...range } }) => {
        const run = reader.find(params.id);
        const types = type ? type.split(",") : undefined;
        return json(await (tail ? eventTail(home, run, tail) : eventPage(home, run, { ...range, types })));
      },
      { query: eventsQuery },
    )
    .get(
      "/runs/:id/events/:seq",
      async ({ params }) => json(await wholeEvent(home, reader.find(params.id), params.seq)),
      {
        params: t.Object({ id: t.String(), seq: wholeNumber("The event's seq", 0) }),
      },
    )
    .get(
      "/runs/:id/series",
      async ({ params, query }) => json(await readSeries(home.runDir(reader.find(params.id)), query)),
      {
        query: seriesQuery,
      },
    )
    .get("/runs/:id/artifacts/*", async ({ params }) => {
      const { file, declared } = await reader.artifact(reader.find(params.id), params["*"]);
      return untrustedFile(file, declared.media_type);
    })
    .post("/runs/:id/stop", ({ params }) => json(stopRun(home, reader.find(params.id)), 202), { parse: "none" })
    .get("/batches/:id", ({ params }) => json(batchStatus(home, findBatch(home, params.id))))
    .post("/batches/:id/stop", ({ params }) => json(stopBatch(home, findBatch(home, params.id)), 202), {
      parse: "none",
    });
}
