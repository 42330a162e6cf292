// A batch's page, and resuming it.
import { type AnyElysia, Elysia, t } from "elysia";
import { h } from "preact";
import { BatchPage } from "../../../views/batch";
import { batchView } from "../../query/batch";
import { planResume } from "../../runner/planning/replan";
import { submitDetached } from "../../runner/planning/submit";
import { findBatch } from "../../runs/find";
import { shortId } from "../../text/format";
import type { WebContext } from "../context";
import { fragment, json, noContent, page } from "../respond";
import { described, wholeNumber } from "../schemas";

export function batchRoutes(context: WebContext): AnyElysia {
  const { home, env, base } = context;
  const resume = async (id: string): Promise<string> =>
    (await submitDetached(home, planResume(home, findBatch(home, id), { env, project: context.project }), env)).id;

  return new Elysia()
    .get(
      "/batches/:id",
      ({ request, params, query }) => {
        const batch = findBatch(home, params.id);
        const content = h(BatchPage, batchView(home, batch, query.offset));
        if (request.headers.has("hx-request")) return fragment(content);
        return page(context, { title: `Batch ${shortId(batch.id)}`, section: "runs", assets: ["batch.css"] }, content);
      },
      { query: t.Object({ offset: t.Optional(wholeNumber("How many runs to skip", 0)) }) },
    )
    .post(
      "/batches/:id/resume",
      async ({ params }) => noContent({ "hx-redirect": `${base}batches/${await resume(params.id)}` }),
      {
        parse: "none",
      },
    )
    .post("/api/v1/batches/:id/resume", async ({ params }) => json({ batch: await resume(params.id) }, 202), {
      parse: "none",
      detail: described("Start what a batch is missing, as a new batch", t.Object({ batch: t.String() }), 202),
    });
}
