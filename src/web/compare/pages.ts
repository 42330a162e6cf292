// What the pages of comparisons and diffs show.

import { Fragment, h } from "preact";
import { z } from "zod";
import { address } from "../../../views/addresses";
import { DiffPage } from "../../../views/compare/diff-page";
import { FlipsPage } from "../../../views/compare/flips";
import { ComparePage, Results, Subtitle } from "../../../views/compare/page";
import { MeanCurves } from "../../../views/compare/pictures";
import { compareConditions } from "../../app/compare/compare";
import { diffTwoRuns } from "../../app/compare/diff";
import { text } from "../../app/input";
import { perform } from "../../app/operation";
import { offset } from "../../app/runs/selection";
import type { CompareView, Comparison } from "../../query/compare/comparison";
import { curvesOf } from "../../query/compare/curves";
import { experimentsWithRuns } from "../../query/compare/select";
import { landscapeBeside } from "../../query/tuning/landscape";
import { TrialbookError } from "../../system/errors";
import { shortId } from "../../text/format";
import type { WebContext } from "../context";
import { formOf, queryOf } from "../request";
import { fragment, noContent, page } from "../respond";

const FRAME = { section: "compare" as const, assets: ["compare.css", "compare-pages.css", "landscape.css"] };
const MOST_SUGGESTED = 200;

const pageQuery = compareConditions.input
  .omit({ instances: true })
  .extend({ x: text("the heat map's first param"), y: text("its second"), offset });
const viewOf = (request: Request): CompareView => queryOf(pageQuery, request);
const compared = (context: WebContext, view: CompareView): Promise<Comparison> =>
  perform(compareConditions, context, view);

/** A mistake in the view is shown under the form, where it can be mended. */
export async function comparePage(context: WebContext, request: Request): Promise<Response> {
  const view = viewOf(request);
  const result = await compared(context, view).catch((error) => {
    if (error instanceof TrialbookError && (error.code === "usage" || error.code === "not_found")) return error;
    throw error;
  });
  const experiments = await experimentsWithRuns(context);
  const metrics = (await context.index.ask("names", {})).metrics.slice(0, MOST_SUGGESTED);
  const landscape = "message" in result ? undefined : await landscapeBeside(context, view, result);
  return page(
    context,
    { ...FRAME, title: "Compare" },
    h(ComparePage, { view, result, landscape, experiments, metrics }),
  );
}

export async function resultsPart(context: WebContext, request: Request): Promise<Response> {
  const view = viewOf(request);
  const comparison = await compared(context, view);
  const results = h(Results, { view, comparison, landscape: await landscapeBeside(context, view, comparison) });
  return fragment(h(Fragment, null, results, h(Subtitle, { comparison, swapped: true })));
}

export async function curvesPart(context: WebContext, request: Request): Promise<Response> {
  return fragment(h(MeanCurves, { curves: await curvesOf(context, await compared(context, viewOf(request))) }));
}

export async function flipsPage(context: WebContext, request: Request): Promise<Response> {
  const view = viewOf(request);
  const comparison = await compared(context, { ...view, instances: true });
  return page(context, { ...FRAME, title: "Instances that flipped" }, h(FlipsPage, { view, comparison }));
}

const topUpForm = z.object({
  conditions: z.string(),
  seeds: z
    .string()
    .regex(/^\d{1,16}(,\d{1,16})*$/)
    .describe("whole numbers, separated by commas"),
});

export async function startTopUp(context: WebContext, request: Request): Promise<Response> {
  const { conditions, seeds } = await formOf(topUpForm, request);
  const wanted = { conditions: conditions.split(","), seeds: seeds.split(",").map(Number) };
  const { batch, batches } = await perform((await import("../../app/running/top-up")).topUp, context, wanted);
  const all = address("runs", { where: `batch in (${batches.map((id) => `'${id}'`).join(", ")})` });
  return noContent({ "hx-redirect": context.base + (batches.length > 1 ? all : `batches/${batch}`) });
}

export async function startOfferedRace(context: WebContext, request: Request): Promise<Response> {
  const { startRace } = await import("../../app/steering/start-race");
  const offer = startRace.input.pick({
    conditions: true,
    fresh: true,
    fresh_from: true,
    metric: true,
    goal: true,
    margin: true,
    max_replicates: true,
  });
  const { batch } = await perform(startRace, context, await formOf(offer, request));
  return noContent({ "hx-redirect": `${context.base}batches/${batch}` });
}

export async function diffPage(context: WebContext, request: Request): Promise<Response> {
  const diff = await perform(diffTwoRuns, context, queryOf(diffTwoRuns.input, request));
  const frame = { title: `${shortId(diff.a)} and ${shortId(diff.b)}`, assets: [...FRAME.assets, "diff.css"] };
  return page(context, { ...FRAME, ...frame }, h(DiffPage, { diff }));
}
