// The list of runs, as JSON and as the first page.
import { type AnyElysia, Elysia, t } from "elysia";
import { h } from "preact";
import { RunListPage, type RunListProps } from "../../../views/runs/list";
import type { WebContext } from "../context";
import { fragment, json, page } from "../respond";
import { wholeNumber } from "../schemas";
import { notesRoutes } from "./notes";

const PAGE_SIZE = 50;

const paging = t.Object({
  where: t.Optional(t.String()),
  sort: t.Optional(t.String()),
  limit: t.Optional(wholeNumber("The most runs to return", 0)),
  offset: t.Optional(wholeNumber("How many runs to skip", 0)),
});

export function listRoutes(context: WebContext): AnyElysia {
  const show = async (request: Request, offset = 0): Promise<Response> => {
    const list = await context.index.list({ offset, limit: PAGE_SIZE });
    const props: RunListProps = {
      ...list,
      offset,
      pageSize: PAGE_SIZE,
      home: context.home.root,
      offerDemo: !context.project,
    };
    const content = h(RunListPage, props);
    return request.headers.has("hx-request")
      ? fragment(content)
      : page(context, { title: "Runs", section: "runs" }, content);
  };
  return new Elysia()
    .use(notesRoutes(context))
    .get("/api/v1/runs", async ({ query }) => json(await context.index.list(query)), { query: paging })
    .get("/", ({ request, query }) => show(request, query.offset), { query: paging })
    .get("/runs", ({ request, query }) => show(request, query.offset), { query: paging });
}
