// The catalog: as a list, as a graph, and a page for each experiment.
import querystring from "node:querystring";
import { type AnyElysia, Elysia } from "elysia";
import { h } from "preact";
import { z } from "zod";
import { ExperimentPage } from "../../../views/catalog/experiment";
import { serverLinks } from "../../../views/catalog/links";
import { CatalogPage, NoProject } from "../../../views/catalog/page";
import { text } from "../../app/input";
import { offset } from "../../app/runs/selection";
import type { Notebook } from "../../reports/notebook";
import type { WebContext } from "../context";
import { queryOf } from "../request";
import { page, untrustedFile } from "../respond";
import { createRoutes } from "./create";
import { catalogFrame, refreshing } from "./refresh";

const catalogQuery = z.object({
  view: z.enum(["list", "graph"]).optional().describe("the view"),
  q: text("words to look for"),
  focus: text("an experiment whose family is shown"),
  offset,
});

const imageQuery = z.object({
  experiment: z.string().describe("an experiment's id"),
  source: z.string().describe("the source of an image block"),
});

export function catalogPages(context: WebContext): AnyElysia {
  const { project, catalog } = context;
  if (!project)
    return new Elysia().get("/experiments", () => page(context, catalogFrame("Experiments"), h(NoProject, null)));
  let opened: Promise<Notebook> | undefined;
  // Loaded on first use, so that the CSV and Markdown readers cost a server's start nothing.
  const notebook = (): Promise<Notebook> =>
    (opened ??= import("../../reports/notebook").then(({ Notebook }) => new Notebook(project, catalog, context)));
  return new Elysia()
    .get("/experiments", async ({ request }) => {
      const { view, q, offset, focus } = queryOf(catalogQuery, request);
      const book = await notebook();
      const props = await (view === "graph" ? book.graph(focus) : book.list(q, offset));
      return refreshing(context, request, "Experiments", CatalogPage, props);
    })
    .get("/experiments/*", async ({ request }) => {
      const id = querystring.unescape(new URL(request.url).pathname.slice("/experiments/".length).replace(/\/$/, ""));
      const props = await (await notebook()).experiment(id, serverLinks.experiment(id));
      return refreshing(context, request, props.details.title, ExperimentPage, props);
    })
    .get("/report-image", async ({ request }) => {
      const { experiment, source } = queryOf(imageQuery, request);
      const { path, mediaType } = await (await notebook()).picture(experiment, source);
      return untrustedFile(path, mediaType);
    })
    .use(createRoutes(context));
}
