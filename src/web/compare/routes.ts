// Comparisons and diffs, as JSON and as pages.
import { type AnyElysia, Elysia } from "elysia";
import type { CompareView } from "../../../views/compare/query";
import type { TableFormat } from "../../query/compare/export";
import type { Goal } from "../../runs/run/record";
import type { WebContext } from "../context";
import { json, noContent } from "../respond";
import { described } from "../schemas";
import { compareQuery, compareReply, diffQuery, pageQuery, topUpForm } from "./schemas";

const FILE_TYPES = { csv: ["csv", "text/csv"], md: ["md", "text/markdown"], latex: ["tex", "application/x-tex"] };

interface Asked {
  request: Request;
  query: Omit<CompareView, "metric" | "goal" | "instances"> & { goal?: string; instances?: string };
}

/** The metrics are read from the address itself: as a list, Elysia would split a name at its commas. */
function viewOf({ request, query }: Asked): CompareView {
  const metric = new URL(request.url).searchParams.getAll("metric").filter((name) => name.trim());
  return {
    ...query,
    metric,
    goal: query.goal as Goal,
    instances: query.instances === "true" || query.instances === "1",
  };
}

export function compareRoutes(context: WebContext): AnyElysia {
  const pages = () => import("./pages");

  async function answer(view: CompareView): Promise<Response> {
    const comparison = await (await import("../../query/compare/compare")).compare(context, view);
    if (!view.format) return json(comparison);
    const format = view.format as TableFormat;
    const [extension, type] = FILE_TYPES[format];
    return new Response((await import("../../query/compare/export")).exportTable(comparison, format), {
      headers: {
        "content-type": `${type}; charset=utf-8`,
        "content-disposition": `attachment; filename="comparison.${extension}"`,
        "x-content-type-options": "nosniff",
      },
    });
  }

  return new Elysia()
    .get("/api/v1/compare", (asked) => answer(viewOf(asked)), {
      query: compareQuery,
      detail: described("Conditions, best first, and the verdict on them", compareReply),
    })
    .get(
      "/api/v1/diff",
      async ({ query: { a, b } }) => json(await (await import("../../query/run/diff")).diffRuns(context.reader, a, b)),
      {
        query: diffQuery,
        detail: described("What differs between two runs"),
      },
    )
    .get(
      "/compare",
      async (asked) =>
        (await pages())[asked.request.headers.has("hx-request") ? "resultsPart" : "comparePage"](
          context,
          viewOf(asked),
        ),
      { query: pageQuery },
    )
    .get("/compare/curves", async (asked) => (await pages()).curvesPart(context, viewOf(asked)), { query: pageQuery })
    .get("/compare/instances", async (asked) => (await pages()).flipsPage(context, viewOf(asked)), { query: pageQuery })
    .post(
      "/compare/top-up",
      async ({ body }) => {
        const wanted = { conditions: body.conditions.split(","), seeds: body.seeds.split(",").map(Number) };
        const { batch } = await (await import("../../app/running/top-up")).topUp(context.home, wanted, context.env);
        return noContent({ "hx-redirect": `${context.base}batches/${batch}` });
      },
      { body: topUpForm },
    )
    .get("/diff", async ({ query: { a, b } }) => (await pages()).diffPage(context, a, b), { query: diffQuery });
}
