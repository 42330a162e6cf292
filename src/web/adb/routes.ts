// The routes of ADB's viewer, which its runner and its users' scripts ask for.
import { realpathSync } from "node:fs";
import { type AnyElysia, Elysia, t } from "elysia";
import { viewerCondition, viewerEvents, viewerParam, viewerRun, viewerRuns } from "../../query/adb-viewer";
import { wholeEvent } from "../../query/events/pages";
import { ifPresent } from "../../system/files";
import type { WebContext } from "../context";
import { json, streamedJson, taggedJson } from "../respond";
import { described, restOfPath, wholeNumber } from "../schemas";

export function adbRoutes({ home, index }: WebContext): AnyElysia {
  return new Elysia({ prefix: "/api", tags: ["ADB viewer"] })
    .get("/ping", () => json({ adb: "web", home: ifPresent(() => realpathSync(home.root)) ?? home.root }), {
      detail: described("Which home this server shows", t.Object({ adb: t.String(), home: t.String() })),
    })
    .get("/runs", async ({ request }) => taggedJson(request, await viewerRuns(index)), {
      detail: described("Every run, newest first, with an ETag"),
    })
    .get(
      "/runs/:cid/:rid/events",
      ({ params, query }) => streamedJson(viewerEvents(home, viewerRun(home, params.cid, params.rid), query.after)),
      {
        query: t.Object({ after: t.Optional(wholeNumber("The seq to continue after", -1)) }),
        detail: described("All of a run's events, with bulky fields elided"),
      },
    )
    .get(
      "/runs/:cid/:rid/event/:seq",
      async ({ params: { cid, rid, seq } }) => json(await wholeEvent(home, viewerRun(home, cid, rid), seq)),
      {
        params: t.Object({ cid: t.String(), rid: t.String(), seq: wholeNumber("The event's seq", 0) }),
        detail: described("One whole event"),
      },
    )
    .get("/conditions/:cid", ({ params }) => json(viewerCondition(home, params.cid)), {
      detail: described("A condition, with references in place of long params"),
    })
    .get("/params/:cid/*", ({ params }) => json(viewerParam(home, params.cid, restOfPath(params))), {
      detail: described("One whole param of a condition"),
    });
}
