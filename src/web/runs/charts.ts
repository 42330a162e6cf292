// The page of chosen runs' charts, and the lines that every board of charts asks for.
import { type AnyElysia, Elysia } from "elysia";
import { h } from "preact";
import { z } from "zod";
import { OverlayPage } from "../../../views/runs/overlay";
import { flag, text } from "../../app/input";
import { Download } from "../../app/reply";
import { readRunSeries } from "../../app/runs/read";
import { readOverlay } from "../../query/series/overlay";
import { linesAsCsv, linesOf, sourcesOf } from "../../query/workspace/curves";
import type { WebContext } from "../context";
import { queryOf } from "../request";
import { fragment, json, page, streamed } from "../respond";

/** The id of the charts that a page has already, which it sends with each refresh. */
export const knownCharts = (request: Request): string | null => request.headers.get("known-charts");

const linesQuery = readRunSeries.input.omit({ id: true }).extend({
  keys: z.string().describe("the ids of runs, or the keys of groups, separated by commas"),
  group: text("the fields that the runs are grouped by"),
  where: text("the filter on the runs that are grouped"),
  band: z.enum(["sd", "ci", "range"]).optional().describe("what a group's band spans"),
  raw: flag("also give a smoothed line as it was logged"),
  format: z.enum(["csv"]).optional().describe("every point, as a file"),
});

export function chartPages(context: WebContext): AnyElysia {
  return new Elysia()
    .get("/charts", async ({ request }) => {
      const ids = new URL(request.url).searchParams.getAll("runs").flatMap((list) => list.split(/[\s,]+/));
      const overlay = await readOverlay(context.index.reader, ids.filter(Boolean));
      const content = h(OverlayPage, { ...overlay, known: knownCharts(request) });
      if (request.headers.has("hx-request")) return fragment(content);
      return page(context, { title: "Charts", section: "runs", assets: ["run.css"] }, content);
    })
    .get("/charts/lines", async ({ request }) => {
      const { keys, group, where, format, band = "sd", ...asked } = queryOf(linesQuery, request);
      const lines = await sourcesOf(context, { keys: keys.split(","), group, where });
      const query = { ...asked, lines, band: group ? band : undefined };
      if (!format) return json(await linesOf(context, query));
      const name = `${asked.name.replace(/[^\w.-]+/g, "_").slice(0, 100)}.csv`;
      return streamed(new Download("text/csv; charset=utf-8", linesAsCsv(context, query), name));
    });
}
