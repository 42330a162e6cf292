// The run table, which is the first page, and the fragments that it asks for.
import { type AnyElysia, Elysia, t } from "elysia";
import { h } from "preact";
import { ColumnList } from "../../../views/runs/columns";
import { Results, type ResultsProps, RunListPage } from "../../../views/runs/list";
import { columnChoices, runTable } from "../../query/table/table";
import { TrialbookError } from "../../system/errors";
import type { WebContext } from "../context";
import { fragment, page } from "../respond";
import { wholeNumber } from "../schemas";

const PAGE_SIZE = 50;
const MAX_PAGE_SIZE = 200;
/** A page shows what is indexed by then, and how far indexing has got. */
const PATIENCE_MS = 50;
const ASSETS = ["notes.css", "runs.css", "runs.js", "filter.js"];

const text = (description: string) => t.Optional(t.String({ description }));

export const viewSchema = {
  where: text("A filter of up to 4,000 characters, such as params.lr < 1e-2 and state = 'completed'."),
  sort: text("Names separated by commas, with - before one for descending order. By default, newest first."),
  columns: text("The columns of a table or of CSV: names separated by commas."),
  offset: t.Optional(wholeNumber("How many runs to skip", 0)),
};

const tableQuery = t.Object({
  ...viewSchema,
  limit: t.Optional(wholeNumber("The runs on a page", 1, MAX_PAGE_SIZE)),
  selected: text("The ticked runs' ids, separated by commas."),
  hold: text("The ids of rows to keep in place, separated by commas."),
  seen: t.Optional(wholeNumber("How many runs matched when those rows were chosen", 0)),
});

export function tableRoutes(context: WebContext): AnyElysia {
  const { index, home, project } = context;
  const show = async ({ request, query }: { request: Request; query: typeof tableQuery.static }): Promise<Response> => {
    const { where, sort, columns, selected, limit, offset, hold, seen } = query;
    const view = { where, sort, columns, selected, limit, offset };
    const pageSize = limit ?? PAGE_SIZE;
    const isRefresh = request.headers.has("hx-request");
    const options = { ...view, limit: pageSize, hold: hold?.split(","), patienceMs: PATIENCE_MS };
    const table = await runTable(index, options).catch((error: unknown) => {
      if (error instanceof TrialbookError && error.code === "usage") return error;
      throw error;
    });
    const props: ResultsProps = { view, pageSize, table, seen, progress: index.progress };
    if (isRefresh) return fragment(h(Results, props));
    const content = h(RunListPage, { ...props, home: home.root, hasProject: project !== undefined });
    return page(context, { title: "Runs", section: "runs", assets: ASSETS }, content, "message" in table ? 400 : 200);
  };
  return new Elysia()
    .get("/", show, { query: tableQuery })
    .get("/runs", show, { query: tableQuery })
    .get("/runs/columns", async () => fragment(h(ColumnList, await columnChoices(index))));
}
