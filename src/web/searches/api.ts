// Problems and searches as JSON.
import { type AnyElysia, Elysia } from "elysia";
import { requireProject } from "../../app/running/run";
import type { CandidateFiles } from "../../search/reading/inspect";
import type { WebContext } from "../context";
import { json, untrustedFile } from "../respond";
import { described, exactBody } from "../schemas";
import { open, refIn, type SearchParams, visibleTo } from "./open";
import * as schemas from "./schemas";

const SEARCH = "/searches/:launch/:search";
const CANDIDATE = `${SEARCH}/candidates/:id` as const;

export function searchApi(context: WebContext): AnyElysia {
  const { project, env, access } = context;

  async function candidate(params: SearchParams & { id: string }): Promise<CandidateFiles> {
    using searches = await open(context);
    return new (await import("../../search/reading/inspect")).CandidateFiles(searches, refIn(params), params.id);
  }

  return new Elysia({ prefix: "/api/v1" })
    .get(
      "/problems",
      async () => {
        const { listProblems } = await import("../../search/problems/library");
        using searches = project && (await open(context));
        return json(listProblems(searches?.config.problemsDir ?? null, env));
      },
      { detail: described("The project's problems and the bundled ones", schemas.problemsReply) },
    )
    .get(
      "/searches",
      async ({ request, query }) => {
        if (!project) return json({ searches: [], problems: [] });
        const { listSearches } = await import("../../search/reading/read");
        using searches = await open(context);
        return json(listSearches(searches, { problemKey: query.problem, ...visibleTo(context, request) }));
      },
      { query: schemas.listQuery, detail: described("Searches, newest first", schemas.listReply) },
    )
    .get(
      SEARCH,
      async ({ request, params }) => {
        const { showSearch } = await import("../../search/reading/read");
        using searches = await open(context);
        return json(showSearch(searches, refIn(params), visibleTo(context, request)));
      },
      { detail: described("One search, with its candidates", schemas.searchReply) },
    )
    .get(
      `${SEARCH}/progress`,
      async ({ params }) => {
        const { readProgress } = await import("../../search/reading/progress");
        using searches = await open(context);
        return json(readProgress(searches, refIn(params)));
      },
      { detail: described("Scores by seconds since the search started", schemas.progressReply) },
    )
    .get(
      CANDIDATE,
      async ({ request, params }) => json((await candidate(params)).detail(visibleTo(context, request))),
      {
        detail: described("One candidate, with its trials and the names of its files", schemas.candidateReply),
      },
    )
    .get(
      `${CANDIDATE}/files/:name`,
      async ({ params }) => {
        const isText = /\.(py|ts|js|sh|md|log|jsonl)$/.test(params.name);
        return untrustedFile((await candidate(params)).path(params.name), isText ? "text/plain" : null);
      },
      { detail: described("A regular file in a candidate's folder") },
    )
    .get(
      `${CANDIDATE}/holdout`,
      async ({ request, params }) => {
        access.requireToken(request);
        return json({ logs: (await candidate(params)).holdoutOutput() });
      },
      { detail: described("The output of a candidate's holdout evaluations; needs the token", schemas.holdoutReply) },
    )
    .post(
      `${SEARCH}/promote`,
      async ({ params, body: { based_on, ...rest } }) => {
        const { promoteSearch } = await import("../../app/searches/promote");
        return json(promoteSearch(requireProject(project), refIn(params), { ...rest, basedOn: based_on }, env), 201);
      },
      {
        ...exactBody(schemas.promoteBody),
        detail: described("Make a candidate an experiment", schemas.promoteReply, 201),
      },
    );
}
