// Starting, stopping, pruning and resuming. An engine is a process of its own, so it outlives the server.
import { resolve } from "node:path";
import { type AnyElysia, Elysia, type Static } from "elysia";
import { searchUrl } from "../../../views/searches/addresses";
import type { SearchRecord } from "../../search/records/records";
import type { Settings } from "../../search/settings/settings";
import type { Searches } from "../../search/store/open";
import { TrialbookError } from "../../system/errors";
import { parseDuration } from "../../text/duration";
import type { WebContext } from "../context";
import { json, noContent } from "../respond";
import { described, exactBody } from "../schemas";
import { open, refIn, type SearchParams } from "./open";
import * as schemas from "./schemas";

type StartBody = Static<typeof schemas.startBody>;

const SEARCH = "/api/v1/searches/:launch/:search";
const source = "web";

function settingsOf({ budget, ...rest }: Omit<StartBody, "problem">): Partial<Settings> {
  const budget_s = budget === undefined ? undefined : parseDuration(budget);
  if (budget === undefined || budget_s) return { ...rest, budget_s };
  throw new TrialbookError("usage", `budget cannot be "${budget}"`, "Give a length of time, such as 90s, 10m or 2h.");
}

/** The start form's fields as the JSON route takes them. One that is left empty is not given. */
function readForm(text: string): StartBody {
  const filled = [...new URLSearchParams(text)].filter(([, value]) => value.trim() !== "");
  const fields = filled.map(([name, value]) => {
    if (name === "wait" || name === "sandbox") return [name, value !== "false"];
    return [name, /^max_|^parallel$/.test(name) ? Number(value) : value];
  });
  return { problem: "", ...Object.fromEntries(fields) };
}

export function searchControl(context: WebContext): AnyElysia {
  const { env, base } = context;

  async function start({ problem, name, ...settings }: StartBody): Promise<Static<typeof schemas.startReply>> {
    const { startDetached } = await import("../../search/lifecycle/start");
    using searches = await open(context);
    const target = /\/|\.ya?ml$/.test(problem) ? resolve(searches.config.root, problem) : problem;
    const engines = await startDetached(searches, { target, name, settings: settingsOf(settings) }, env);
    return { ref: engines[0]?.ref ?? "", searches: engines.map(({ ref, log }) => ({ ref, log })) };
  }

  async function on<T>(
    params: SearchParams,
    act: (searches: Searches, search: SearchRecord) => Promise<T>,
  ): Promise<T> {
    const { findSearch } = await import("../../search/reading/find");
    using searches = await open(context);
    return await act(searches, findSearch(searches.store, refIn(params)));
  }

  return new Elysia()
    .post("/api/v1/searches", async ({ body }) => json(await start(body), 202), {
      ...exactBody(schemas.startBody),
      detail: described("Start a search, or the searches of a spec", schemas.startReply, 202),
    })
    .post(
      "/searches",
      async ({ request }) =>
        noContent({ "hx-redirect": base + searchUrl((await start(readForm(await request.text()))).ref) }),
      { parse: "none" },
    )
    .post(
      `${SEARCH}/stop`,
      async ({ params, query }) => {
        const { stopSearch } = await import("../../search/lifecycle/control");
        return json(await on(params, (searches, search) => stopSearch(searches, search, { ...query, source })), 202);
      },
      { parse: "none", query: schemas.stopQuery, detail: described("Ask a search to stop", schemas.stopReply, 202) },
    )
    .post(
      `${SEARCH}/resume`,
      async ({ params, query }) => {
        const { resumeDetached } = await import("../../search/lifecycle/resume");
        const changes = settingsOf(query);
        const { ref, log } = await on(params, (searches, search) => resumeDetached(searches, search, { env, changes }));
        return json({ ref, searches: [{ ref, log }] }, 202);
      },
      {
        parse: "none",
        query: schemas.resumeQuery,
        detail: described("Resume a search, perhaps with higher limits", schemas.startReply, 202),
      },
    )
    .post(
      `${SEARCH}/candidates/:id/prune`,
      async ({ params, query }) => {
        const { pruneCandidate } = await import("../../search/lifecycle/control");
        const options = { ...query, source };
        const reply = json(
          await on(params, (searches, search) => pruneCandidate(searches, search, params.id, env, options)),
        );
        // The page of a search that has ended does not poll.
        reply.headers.set("hx-refresh", "true");
        return reply;
      },
      {
        parse: "none",
        query: schemas.pruneQuery,
        detail: described("Set a candidate and its descendants aside", schemas.pruneReply),
      },
    );
}
