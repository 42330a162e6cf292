/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The page of a comparison. The part under the form refreshes, more often while runs are under way.
import type { JSX } from "preact";
import type { ComparedCondition, CompareView, Comparison, RaceOffer, TopUp } from "../../src/query/compare/comparison";
import { heatMapAxes, heatMapParams } from "../../src/query/compare/heat-map";
import { describeMetric } from "../../src/query/compare/words";
import type { Landscape } from "../../src/query/tuning/landscape";
import { plural, sentence, shortId } from "../../src/text/format";
import { address } from "../addresses";
import { polling } from "../parts";
import { LandscapePictures } from "../tuning/pictures";
import { AxesForm, CompareForm, type Offered, PaperForm } from "./form";
import { HeatMap } from "./pictures";
import { compareUrl } from "./query";
import { RacePicture } from "./race";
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

function RaceButton({ conditions, ...rest }: RaceOffer): JSX.Element {
  const title = `Runs up to ${rest.max_replicates} seeds of each from its frozen source, until one wins`;
  const fields = [...conditions.map((id) => ["conditions", id]), ...Object.entries(rest)];
  return (
    <form hx-post="compare/race" hx-swap="none" hx-disable="find button">
      {fields.map(([name, value]) => value !== undefined && <input type="hidden" name={name} value={String(value)} />)}
      <button type="submit" class="primary" title={title}>
        {rest.fresh ? `Race the best ${conditions.length} on fresh seeds` : `Race these ${conditions.length}`}
      </button>
    </form>
  );
}

/** With `swapped`, it replaces the one in the page's head. */
export function Subtitle({ comparison, swapped }: { comparison: Comparison; swapped?: boolean }): JSX.Element {
  return (
    <p class="muted" id="compared" hx-swap-oob={swapped ? "true" : undefined}>
      {`${plural(comparison.conditions.length, "condition")} by ${describeMetric(comparison)}`}
    </p>
  );
}

/** The curves cost more than the table, so they are fetched anew only when the runs that count have changed. */
function CurvesLoader({ view, comparison }: ResultsProps): JSX.Element {
  const runs = Bun.hash(comparison.conditions.map((row) => row.merged_runs ?? row.runs).join()).toString(36);
  const loading = { "hx-trigger": "load", "hx-target": "#curves", "hx-swap": "innerMorph" };
  return <span id={`curves-of-${runs}`} hidden hx-get={compareUrl(view, "compare/curves")} {...loading} />;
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
  const { conditions, slices, top_up, race, notes } = comparison;
  // A tuning's finalists are samples too, however few.
  const axes = landscape?.unit === "run" ? undefined : heatMapAxes(comparison, view.x, view.y);
  const hasFlips = conditions.length > 1 && hasInstances(comparison);
  const download = (format: string): string => compareUrl({ ...view, format }, "api/v1/compare");
  return (
    <div
      id="comparison"
      class="stack"
      {...polling(compareUrl(view), conditions.some(({ pending }) => pending > 0) ? "2s" : "5s")}
    >
      <Verdict comparison={comparison}>
        {hasFlips && (
          <a class="button" href={compareUrl(view, "compare/instances")}>
            Instances that flipped
          </a>
        )}
        {race ? <RaceButton {...race} /> : top_up && <TopUpButton {...top_up} />}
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
      <PaperForm view={view} comparison={comparison} />
      <RacePicture comparison={comparison} />
      {slices && <SliceTable comparison={comparison} slices={slices} />}
      {axes && (
        <HeatMap comparison={comparison} axes={axes}>
          <AxesForm view={view} params={heatMapParams(comparison)} axes={axes} />
        </HeatMap>
      )}
      {landscape && <LandscapePictures landscape={landscape} />}
      <CurvesLoader view={view} comparison={comparison} />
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
          {comparison && <Subtitle comparison={comparison} />}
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
            <div id="curves" />
          </>
        )}
      </div>
    </>
  );
}
