// The run table, which is the first page, and the fragments that it asks for.
import { type AnyElysia, Elysia } from "elysia";
import { h } from "preact";
import { ColumnList } from "../../../views/runs/columns";
import { type ResultsProps, RunListPage, RunResults } from "../../../views/runs/list";
import { text, wholeNumber } from "../../app/input";
import { runSelection } from "../../app/runs/selection";
import { TrialbookError } from "../../system/errors";
import type { WebContext } from "../context";
import { queryOf } from "../request";
import { fragment, page } from "../respond";

const PAGE_SIZE = 50;
const MAX_PAGE_SIZE = 200;
/** A page shows what is indexed by then, and how far indexing has got. */
const PATIENCE_MS = 50;
const ASSETS = ["notes.css", "runs.css", "runs.js", "filter.js"];

const tableQuery = runSelection.extend({
  limit: wholeNumber("the runs on a page", 1, MAX_PAGE_SIZE),
  selected: text("the ticked runs' ids, separated by commas"),
  hold: text("the ids of rows to keep in place, separated by commas"),
  seen: wholeNumber("how many runs matched when those rows were chosen", 0),
});

export function runTablePages(context: WebContext): AnyElysia {
  const { index, home, project } = context;
  const show = async ({ request }: { request: Request }): Promise<Response> => {
    const { where, sort, columns, selected, limit, offset, hold, seen } = queryOf(tableQuery, request);
    const view = { where, sort, columns, selected, limit, offset };
    const pageSize = limit ?? PAGE_SIZE;
    const isRefresh = request.headers.has("hx-request");
    const options = { ...view, limit: pageSize, hold: hold?.split(",") };
    const table = await index.ask("table", options, { patienceMs: PATIENCE_MS }).catch((error: unknown) => {
      if (error instanceof TrialbookError && error.code === "usage") return error;
      throw error;
    });
    const props: ResultsProps = { view, pageSize, table, seen, progress: index.progress };
    if (isRefresh) return fragment(h(RunResults, props));
    const content = h(RunListPage, { ...props, home: home.root, hasProject: project !== undefined });
    return page(context, { title: "Runs", section: "runs", assets: ASSETS }, content, "message" in table ? 400 : 200);
  };
  return new Elysia()
    .get("/", show)
    .get("/runs", show)
    .get("/runs/columns", async () => fragment(h(ColumnList, await index.ask("columns", {}, { patienceMs: 0 }))));
}
