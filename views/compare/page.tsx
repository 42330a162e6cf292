/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The page of a comparison. While runs are under way, the part under the form refreshes.
import type { JSX } from "preact";
import type { ComparedCondition, CompareView, Comparison, TopUp } from "../../src/query/compare/comparison";
import { heatMapAxes, heatMapParams } from "../../src/query/compare/heat-map";
import { describeMetric } from "../../src/query/compare/words";
import type { Landscape } from "../../src/query/tuning/landscape";
import { plural, sentence, shortId } from "../../src/text/format";
import { address } from "../addresses";
import { polling } from "../parts";
import { LandscapePictures } from "../tuning/pictures";
import { AxesForm, CompareForm, type Offered } from "./form";
import { HeatMap } from "./pictures";
import { compareUrl } from "./query";
import { SliceTable } from "./slices";
import { ComparisonTable, Notes, Verdict } from "./table";

export interface ComparePageProps extends Offered {
  view: CompareView;
  /** Or what is wrong with the view. */
  result: Comparison | { message: string; hint: string | null };
  landscape?: Landscape;
}

function TopUpButton({ conditions, seeds, runs }: TopUp): JSX.Element {
  const title = `Brings ${plural(conditions.length, "condition")} to ${plural(seeds.length, "replicate")} each, from their frozen sources`;
  return (
    <form hx-post="compare/top-up" hx-swap="none" hx-disable="find button">
      <input type="hidden" name="conditions" value={conditions.join()} />
      <input type="hidden" name="seeds" value={seeds.join()} />
      <button type="submit" class="primary" title={title}>
        Run {plural(runs, "more run")}
      </button>
    </form>
  );
}

const hasInstances = (comparison: Comparison | undefined): boolean =>
  comparison?.metrics.some(({ unit }) => unit === "instance") ?? false;

function runsOf({ condition, runs, merged_runs }: ComparedCondition, view: CompareView): string {
  const ids = (merged_runs ?? runs).slice(0, 100).map((id) => `'${id}'`);
  const own = `condition = '${shortId(condition)}'`;
  const isMerged = view.source === "pooled" || view.by?.some(Boolean) || view.seed_from;
  return address("runs", {
    where: isMerged && ids.length > 0 ? `${own} or id in (${ids.join(", ")})` : own,
  });
}

interface ResultsProps extends Pick<ComparePageProps, "view" | "landscape"> {
  comparison: Comparison;
}

export function Results({ view, comparison, landscape }: ResultsProps): JSX.Element {
  const { conditions, slices, top_up, notes } = comparison;
  // A tuning's finalists are samples too, however few.
  const axes = landscape?.unit === "run" ? undefined : heatMapAxes(comparison, view.x, view.y);
  const hasFlips = conditions.length > 1 && hasInstances(comparison);
  const download = (format: string): string => compareUrl({ ...view, format }, "api/v1/compare");
  return (
    <div
      id="comparison"
      class="stack"
      {...(conditions.some(({ pending }) => pending > 0) && polling(compareUrl(view), "2s"))}
    >
      <Verdict comparison={comparison}>
        {hasFlips && (
          <a class="button" href={compareUrl(view, "compare/instances")}>
            Instances that flipped
          </a>
        )}
        {top_up && <TopUpButton {...top_up} />}
      </Verdict>
      <Notes notes={notes} />
      <ComparisonTable comparison={comparison} linkTo={(row) => runsOf(row, view)} />
      <p class="downloads">
        <span class="muted">This table as</span>
        <a href={download("csv")}>CSV</a>
        <a href={download("md")}>Markdown</a>
        <a href={download("latex")}>LaTeX</a>
        <a href={download("")}>JSON</a>
      </p>
      {slices && <SliceTable comparison={comparison} slices={slices} />}
      {axes && (
        <HeatMap comparison={comparison} axes={axes}>
          <AxesForm view={view} params={heatMapParams(comparison)} axes={axes} />
        </HeatMap>
      )}
      {landscape && <LandscapePictures landscape={landscape} />}
    </div>
  );
}

export function ComparePage({ view: asked, result, landscape, ...offered }: ComparePageProps): JSX.Element {
  if (offered.experiments.length === 0) {
    return (
      <div class="empty">
        <h1>Nothing to compare yet</h1>
        <p>Run an experiment over some settings and seeds, and this page will say which setting is really better.</p>
        <pre>trialbook run ID --grid lr=0.1,0.01 --replicates 5</pre>
      </div>
    );
  }
  const comparison = "message" in result ? undefined : result;
  // Named in every link, so that none comes to mean another experiment when that one runs.
  const view = { ...asked, experiment: asked.experiment || (asked.where ? "" : (comparison?.experiment ?? "")) };
  return (
    <>
      <header class="page-head">
        <div>
          <h1>Compare {comparison?.experiment}</h1>
          {comparison && (
            <p class="muted">{`${plural(comparison.conditions.length, "condition")} by ${describeMetric(comparison)}`}</p>
          )}
        </div>
      </header>
      <div class="stack">
        <CompareForm
          {...offered}
          view={view}
          usual={comparison?.metric ?? "max(accuracy)"}
          hasInstances={hasInstances(comparison)}
        />
        {"message" in result ? (
          <div class="notice bad" role="alert">
            <p>{sentence(result.message)}.</p>
            <p>{result.hint}</p>
          </div>
        ) : (
          <>
            <Results view={view} comparison={result} landscape={landscape} />
            <div hx-get={compareUrl(view, "compare/curves")} hx-trigger="load" hx-swap="outerHTML" />
          </>
        )}
      </div>
    </>
  );
}
