// The search pages. Each answers htmx with its content alone, which is how it stays current.
import type { AnyElysia } from "elysia";
import { Elysia } from "elysia";
import { h } from "preact";
import { z } from "zod";
import { serverLinks } from "../../../views/catalog/links";
import { searchUrl } from "../../../views/searches/addresses";
import { perform } from "../../app/operation";
import { offset } from "../../app/runs/selection";
import type { WebContext } from "../context";
import { formFields, queryOf } from "../request";
import { fragment, noContent, page } from "../respond";
import type { Content } from "./content";

// Loaded on first use, to keep the server's start short.
const content = () => import("./content");
const refIn = ({ launch, search }: { launch: string; search: string }): string => `${launch}/${search}`;
const searchQuery = z.object({ offset });

export function searchPages(context: WebContext): AnyElysia {
  const { base } = context;

  function show(request: Request, { title, body, assets = [] }: Content): Response {
    if (request.headers.has("hx-request")) return fragment(body);
    return page(context, { title, section: "searches", assets: ["searches.css", ...assets] }, body);
  }

  return new Elysia()
    .get("/searches", async ({ request, query }) =>
      show(request, await (await content()).listContent(context, request, query.problem)),
    )
    .post(
      "/searches",
      async ({ request }) => {
        const { startSearch } = await import("../../app/searches/start");
        const { ref } = await perform(startSearch, context, await formFields(startSearch.input, request, false));
        return noContent({ "hx-redirect": base + searchUrl(ref) });
      },
      { parse: "none" },
    )
    .get("/searches/new", async ({ request, query }) =>
      show(request, await (await import("./start")).startContent(context, request, query)),
    )
    .get("/searches/:launch/:search", async ({ request, params }) =>
      show(
        request,
        await (await content()).searchContent(
          context,
          request,
          refIn(params),
          queryOf(searchQuery, request).offset ?? 0,
        ),
      ),
    )
    .get("/searches/:launch/:search/candidates/:id", async ({ request, params }) =>
      show(request, await (await content()).candidateContent(context, request, refIn(params), params.id)),
    )
    .post(
      "/searches/:launch/:search/resume",
      async ({ request, params }) => {
        const { resumeSearch } = await import("../../app/searches/start");
        const limits = await formFields(resumeSearch.input, request, false);
        await perform(resumeSearch, context, { ...limits, ref: refIn(params) });
        return noContent({ "hx-refresh": "true" });
      },
      { parse: "none" },
    )
    .post(
      "/searches/:launch/:search/candidates/:id/apply",
      async ({ request, params }) => {
        const { applySearch } = await import("../../app/searches/changes");
        const { Applied } = await import("../../../views/searches/changes");
        const given = await formFields(applySearch.input, request, false);
        return fragment(
          h(Applied, await perform(applySearch, context, { ...given, ref: refIn(params), candidate: params.id })),
        );
      },
      { parse: "none" },
    )
    .post(
      "/searches/:launch/:search/candidates/:id/promote",
      async ({ params }) => {
        const { promoteCandidate } = await import("../../app/searches/promote");
        const { PromotedAlready } = await import("../../app/searches/promotion");
        const { experiment } = await perform(promoteCandidate, context, {
          ref: refIn(params),
          candidate: params.id,
        }).catch((error) => (error instanceof PromotedAlready ? error : Promise.reject(error)));
        return noContent({ "hx-redirect": base + serverLinks.experiment(experiment) });
      },
      { parse: "none" },
    );
}
