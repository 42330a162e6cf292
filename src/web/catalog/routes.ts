// The catalog: as JSON, as a list, as a graph, and a page for each experiment.
import querystring from "node:querystring";
import { type AnyElysia, Elysia, t } from "elysia";
import { h } from "preact";
import { ExperimentPage } from "../../../views/catalog/experiment";
import { serverLinks } from "../../../views/catalog/links";
import { CatalogPage, NoProject } from "../../../views/catalog/page";
import { catalogJson, LiveCatalog } from "../../catalog/experiments/catalog";
import type { Project } from "../../catalog/project/project";
import type { Notebook } from "../../reports/notebook";
import type { WebContext } from "../context";
import { json, page } from "../respond";
import { wholeNumber } from "../schemas";
import { createRoutes } from "./create";
import { catalogFrame, refreshing } from "./refresh";

const catalogQuery = t.Object({
  view: t.Optional(t.Union([t.Literal("list"), t.Literal("graph")], { description: "The view: list or graph." })),
  q: t.Optional(t.String()),
  focus: t.Optional(t.String()),
  offset: t.Optional(wholeNumber("How many experiments to skip", 0)),
});

function pageRoutes(context: WebContext, project: Project, catalog: LiveCatalog): AnyElysia {
  let opened: Promise<Notebook> | undefined;
  // Loaded on first use, so that the CSV and Markdown readers cost a server's start nothing.
  const notebook = (): Promise<Notebook> =>
    (opened ??= import("../../reports/notebook").then(({ Notebook }) => new Notebook(project, catalog, context)));
  return new Elysia()
    .get(
      "/experiments",
      async ({ request, query: { view, q, offset, focus } }) => {
        const book = await notebook();
        const props = await (view === "graph" ? book.graph(focus) : book.list(q, offset));
        return refreshing(context, request, "Experiments", CatalogPage, props);
      },
      { query: catalogQuery },
    )
    .get("/experiments/*", async ({ request }) => {
      const id = querystring.unescape(new URL(request.url).pathname.slice("/experiments/".length).replace(/\/$/, ""));
      const props = await (await notebook()).experiment(id, serverLinks.experiment(id));
      return refreshing(context, request, props.details.title, ExperimentPage, props);
    })
    .use(createRoutes(context, project));
}

export function catalogRoutes(context: WebContext): AnyElysia {
  const { project } = context;
  const catalog = project && new LiveCatalog(project);
  const api = new Elysia().get(
    "/api/v1/experiments",
    async () => json(catalog ? catalogJson(await catalog.read()) : { experiments: [] }),
    {
      detail: {
        summary: "List the experiments",
        description: "Gives {experiments}, newest first. A bad experiment.yaml gets 422, and no partial list.",
      },
    },
  );
  if (project && catalog) return api.use(pageRoutes(context, project, catalog));
  return api.get("/experiments", () => page(context, catalogFrame("Experiments"), h(NoProject, null)));
}
