// Many runs, as JSON and CSV; and deleting one.
import { type AnyElysia, Elysia, t } from "elysia";
import { completeFilter } from "../../query/filter/complete";
import { exportRuns } from "../../query/table/export";
import { removeRuns } from "../../runs/upkeep/remove";
import type { WebContext } from "../context";
import { json } from "../respond";
import { wholeNumber } from "../schemas";
import { notesRoutes } from "./notes";
import { tableRoutes, viewSchema } from "./table";

const listQuery = t.Object({
  ...viewSchema,
  limit: t.Optional(wholeNumber("The most runs to return (by default 50, and all with format)", 0)),
  format: t.Optional(t.String({ pattern: "^(csv|json)$", description: "Download the runs as a file: csv or json." })),
});

const mediaTypes = { csv: "text/csv; charset=utf-8", json: "application/json" };

function download(format: keyof typeof mediaTypes, text: AsyncIterable<string>): Response {
  const headers = {
    "content-type": mediaTypes[format],
    "content-disposition": `attachment; filename="runs.${format}"`,
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  };
  return new Response(text as unknown as ReadableStream, { headers });
}

export function listRoutes(context: WebContext): AnyElysia {
  const { home, index, reader } = context;
  return new Elysia()
    .use(tableRoutes(context))
    .use(notesRoutes(context))
    .get(
      "/api/v1/runs",
      async ({ query }) => {
        const format = query.format as keyof typeof mediaTypes | undefined;
        if (!format) return json(await index.list(query));
        return download(format, (await exportRuns(index, { ...query, format })).text);
      },
      {
        query: listQuery,
        detail: {
          summary: "List, filter and export runs",
          description: "Gives {total, runs, problems}. A damaged run is under problems, and hides no other.",
        },
      },
    )
    .get(
      "/api/v1/completions",
      async ({ query: { where = "" } }) =>
        json(await index.read(({ vocabulary }) => completeFilter(vocabulary, where), { patienceMs: 0 })),
      {
        query: t.Object({ where: t.Optional(t.String({ description: "A filter, up to the caret." })) }),
        detail: {
          summary: "Complete a filter",
          description: "Gives {from, options}. Each option replaces the text from that character on.",
        },
      },
    )
    .delete("/api/v1/runs/:id", ({ params }) => json(removeRuns(home, [reader.find(params.id)])), {
      parse: "none",
      detail: { summary: "Delete a run for good", description: "A run that may still be running gets 409." },
    });
}
