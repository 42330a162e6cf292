// A batch's page, and resuming it.

import type { AnyElysia } from "elysia";
import { Elysia } from "elysia";
import { h } from "preact";
import { z } from "zod";
import { BatchPage } from "../../../views/batch";
import { compareConditions } from "../../app/compare/compare";
import { perform } from "../../app/operation";
import { offset } from "../../app/runs/selection";
import { showGate } from "../../app/steering/show-gate";
import { tuningView } from "../../app/tuning/show";
import { batchView } from "../../query/batch";
import type { Comparison } from "../../query/compare/comparison";
import type { GateResult } from "../../query/gate/result";
import { isAnyMissing } from "../../runner/planning/attempts";
import type { BatchRecord } from "../../runs/batch/record";
import { findBatch } from "../../runs/find";
import { isDone } from "../../runs/run/state";
import { REMOVED } from "../../runs/upkeep/marks";
import { TrialbookError } from "../../system/errors";
import { shortId } from "../../text/format";
import type { WebContext } from "../context";
import { queryOf } from "../request";
import { fragment, noContent, page } from "../respond";

const batchQuery = z.object({ offset });

/** A race has no comparison until a run has reported its metric. */
async function findingsOf(context: WebContext, batch: BatchRecord): Promise<{ race?: Comparison; gate?: GateResult }> {
  if (batch.steering?.kind === "gate") return { gate: await perform(showGate, context, { id: batch.id }) };
  if (batch.steering?.kind !== "race") return {};
  try {
    return { race: await perform(compareConditions, context, { batch: batch.id }) };
  } catch (error) {
    if (error instanceof TrialbookError && (error.code === "usage" || error.code === "not_found")) return {};
    throw error;
  }
}

export function batchPages(context: WebContext): AnyElysia {
  const { home, base } = context;
  return new Elysia()
    .get("/batches/:id", async ({ request, params }) => {
      const batch = findBatch(home, params.id);
      const view = batchView(home, batch, queryOf(batchQuery, request).offset);
      const unfinished = view.status.runs.filter(({ state, reason }) => !isDone(state) && reason !== REMOVED);
      view.resumable &&= batch.steering !== undefined || isAnyMissing(home, unfinished);
      const content = h(BatchPage, {
        ...view,
        tuning: await tuningView(context, batch),
        ...(await findingsOf(context, batch)),
      });
      if (request.headers.has("hx-request")) return fragment(content);
      return page(
        context,
        { title: `Batch ${shortId(batch.id)}`, section: "runs", assets: ["batch.css", "compare.css", "landscape.css"] },
        content,
      );
    })
    .post(
      "/batches/:id/resume",
      async ({ params }) => {
        const { batch } = await perform((await import("../../app/running/run")).resumeBatch, context, {
          batch: params.id,
        });
        return noContent({ "hx-redirect": `${base}batches/${batch}` });
      },
      { parse: "none" },
    );
}
