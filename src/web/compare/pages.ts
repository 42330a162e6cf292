// The pages of comparisons and diffs. They are loaded on first use, with the statistics behind them.
import { h } from "preact";
import { DiffPage } from "../../../views/compare/diff-page";
import { FlipsPage } from "../../../views/compare/flips";
import { ComparePage, Results } from "../../../views/compare/page";
import { MeanCurves } from "../../../views/compare/pictures";
import type { CompareView } from "../../../views/compare/query";
import { compare } from "../../query/compare/compare";
import { curvesOf } from "../../query/compare/curves";
import { experimentsWithRuns } from "../../query/compare/select";
import { diffRuns } from "../../query/run/diff";
import { TrialbookError } from "../../system/errors";
import { shortId } from "../../text/format";
import type { WebContext } from "../context";
import { fragment, page } from "../respond";

const FRAME = { section: "compare" as const, assets: ["compare.css"] };
const MOST_SUGGESTED = 200;

/** A mistake in the view is shown under the form, where it can be mended. */
export async function comparePage(context: WebContext, view: CompareView): Promise<Response> {
  const result = await compare(context, view).catch((error) => {
    if (error instanceof TrialbookError && (error.code === "usage" || error.code === "not_found")) return error;
    throw error;
  });
  const experiments = await experimentsWithRuns(context);
  const metrics = await context.index.read(({ vocabulary }) => vocabulary.names().metrics.slice(0, MOST_SUGGESTED));
  return page(context, { ...FRAME, title: "Compare" }, h(ComparePage, { view, result, experiments, metrics }));
}

export async function resultsPart(context: WebContext, view: CompareView): Promise<Response> {
  return fragment(h(Results, { view, comparison: await compare(context, view) }));
}

export async function curvesPart(context: WebContext, view: CompareView): Promise<Response> {
  return fragment(h(MeanCurves, { curves: await curvesOf(context, await compare(context, view)) }));
}

export async function flipsPage(context: WebContext, view: CompareView): Promise<Response> {
  const comparison = await compare(context, { ...view, instances: true });
  return page(context, { ...FRAME, title: "Instances that flipped" }, h(FlipsPage, { view, comparison }));
}

export async function diffPage(context: WebContext, a: string, b: string): Promise<Response> {
  const diff = await diffRuns(context.reader, a, b);
  const frame = { title: `${shortId(diff.a)} and ${shortId(diff.b)}`, assets: [...FRAME.assets, "diff.css"] };
  return page(context, { ...FRAME, ...frame }, h(DiffPage, { diff }));
}
