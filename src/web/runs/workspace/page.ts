// The workspace, which is the first page, and the fragments that it asks for.

import { type AnyElysia, Elysia } from "elysia";
import { h } from "preact";
import { z } from "zod";
import { ColumnList, ValueList, ViewList } from "../../../../views/runs/workspace/menus";
import { WorkspacePage } from "../../../../views/runs/workspace/page";
import { Results, type ResultsProps } from "../../../../views/runs/workspace/results";
import { text, wholeNumber } from "../../../app/input";
import { perform } from "../../../app/operation";
import { outlooksOf } from "../../../query/run/outlook";
import { resultOrder } from "../../../query/workspace/ranking";
import { FACETS } from "../../../query/workspace/view";
import { TrialbookError } from "../../../system/errors";
import type { WebContext } from "../../context";
import { formFields, queryOf } from "../../request";
import { fragment, page } from "../../respond";
import { knownCharts } from "../charts";
import { selectionRoutes } from "./selection";
import { viewOf } from "./view";

const PAGE_SIZE = 50;
/** A page shows what is indexed by then, and how far indexing has got. */
const PATIENCE = { patienceMs: 50 };
const ASSETS = ["notes.css", "workspace/tools.css", "workspace/panes.css", "workspace/page.js", "filter.js"];

const refreshQuery = z.object({
  hold: text("the keys of rows to keep in place, separated by commas"),
  seen: wholeNumber("how many rows there were when those were chosen", 0),
});

const savedViews = () => import("../../../app/runs/views");

export function workspacePages(context: WebContext): AnyElysia {
  const { index, home, project } = context;

  const show = async ({ request }: { request: Request }): Promise<Response> => {
    const view = viewOf(request);
    const { hold, seen } = queryOf(refreshQuery, request);
    const pageSize = view.limit ?? PAGE_SIZE;
    const order = view.group && !view.sort ? await resultOrder(context, view) : undefined;
    const options = { ...view, limit: pageSize, hold: hold?.split(","), resultOrder: order };
    const sheet = await index.ask("workspace", options, PATIENCE).catch((error: unknown) => {
      if (error instanceof TrialbookError && error.code === "usage") return error;
      throw error;
    });
    const running = "rows" in sheet ? sheet.rows.flatMap(({ run }) => (run?.state === "running" ? run : [])) : [];
    const props: ResultsProps = {
      outlooks: await outlooksOf(context, running),
      view,
      pageSize,
      sheet,
      seen,
      progress: index.progress,
      knownCharts: knownCharts(request),
    };
    if (request.headers.has("hx-request")) return fragment(h(Results, props));
    const content = h(WorkspacePage, { ...props, home: home.root, hasProject: project !== undefined });
    return page(context, { title: "Runs", section: "runs", assets: ASSETS }, content, "message" in sheet ? 400 : 200);
  };

  const viewList = async (): Promise<Response> =>
    fragment(h(ViewList, await perform((await savedViews()).listViews, context, {})));

  const app: AnyElysia = new Elysia()
    .get("/", show)
    .get("/runs", show)
    .get("/runs/menus/columns", async () => fragment(h(ColumnList, await index.ask("columns", {}, PATIENCE))))
    .get("/runs/menus/group", async ({ request }) =>
      fragment(h(ValueList, { values: await index.ask("groupChoices", viewOf(request), PATIENCE) })),
    )
    .get("/runs/menus/views", viewList)
    .post(
      "/runs/menus/views",
      async ({ request }) => {
        const { saveView } = await savedViews();
        await perform(saveView, context, await formFields(saveView.input, request));
        return viewList();
      },
      { parse: "none" },
    )
    .delete("/runs/menus/views", async ({ request }) => {
      const { deleteView } = await savedViews();
      await perform(deleteView, context, queryOf(deleteView.input, request));
      return viewList();
    })
    .use(selectionRoutes(context));
  for (const facet of FACETS) {
    app.get(`/runs/menus/${facet}`, async ({ request }) =>
      fragment(h(ValueList, { values: await index.ask("facets", { ...viewOf(request), facet }, PATIENCE) })),
    );
  }
  return app;
}
