// The search pages. Each answers htmx with its content alone, which is how it stays current.
import { type AnyElysia, Elysia, t } from "elysia";
import { serverLinks } from "../../../views/catalog/links";
import { requireProject } from "../../app/running/run";
import type { WebContext } from "../context";
import { fragment, noContent, page } from "../respond";
import { wholeNumber } from "../schemas";
import type { Content } from "./content";
import { refIn } from "./open";
import { listQuery } from "./schemas";

const content = () => import("./content");

export function searchPages(context: WebContext): AnyElysia {
  const { project, env, base } = context;

  function show(request: Request, { title, body, assets = [] }: Content): Response {
    if (request.headers.has("hx-request")) return fragment(body);
    return page(context, { title, section: "searches", assets: ["searches.css", ...assets] }, body);
  }

  return new Elysia()
    .get(
      "/searches",
      async ({ request, query }) => show(request, await (await content()).listContent(context, request, query.problem)),
      { query: listQuery },
    )
    .get(
      "/searches/new",
      async ({ request, query }) =>
        show(request, await (await content()).startContent(context, request, query.problem)),
      { query: listQuery },
    )
    .get(
      "/searches/:launch/:search",
      async ({ request, params, query: { offset = 0 } }) =>
        show(request, await (await content()).searchContent(context, request, refIn(params), offset)),
      { query: t.Object({ offset: t.Optional(wholeNumber("How many candidates to skip", 0)) }) },
    )
    .get("/searches/:launch/:search/candidates/:id", async ({ request, params }) =>
      show(request, await (await content()).candidateContent(context, request, refIn(params), params.id)),
    )
    .post(
      "/searches/:launch/:search/candidates/:id/promote",
      async ({ params }) => {
        const { promoteSearch } = await import("../../app/searches/promote");
        const { experiment } = promoteSearch(requireProject(project), refIn(params), { candidate: params.id }, env);
        return noContent({ "hx-redirect": base + serverLinks.experiment(experiment) });
      },
      { parse: "none" },
    );
}
