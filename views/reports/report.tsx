/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { describeMetric } from "../../src/query/compare/words";
import type { CompareBlock } from "../../src/reports/compare-block";
import type { Block, ImageBlock, LineBlock, Report, ReportCell } from "../../src/reports/report";
import type { RunsBlock } from "../../src/reports/runs-block";
import { plural } from "../../src/text/format";
import { address } from "../addresses";
import { LinksContext } from "../catalog/links";
import { FailureNotice } from "../catalog/parts";
import { Chart } from "../chart";
import { HeatMap, MeanCurves } from "../compare/pictures";
import { RacePicture } from "../compare/race";
import { ComparisonTable, Notes, Verdict } from "../compare/table";
import { LandscapePictures } from "../tuning/pictures";

function NoResults({ title, waitingFor }: { title: string; waitingFor: string }): JSX.Element {
  return (
    <figure class="chart">
      <figcaption>{title}</figcaption>
      <p class="waiting muted">No results yet {waitingFor}.</p>
    </figure>
  );
}

function LineView({ title, source, x, y, count, points, latest, unended }: LineBlock): JSX.Element {
  if (count === 0) return <NoResults title={title} waitingFor={`in ${source}`} />;
  const column = (at: number): number[] => points.map((row) => row[at] as number);
  const series = y.map((label, at) => ({
    label,
    x: column(0),
    y: column(at + 1).map((value) => (Number.isNaN(value) ? null : value)),
  }));
  return (
    <>
      <Chart title={title} spec={{ series, xLabel: x }} />
      <details class="caption">
        <summary>
          {plural(count, "row")} in {source}
          {points.length < count && `, ${points.length} drawn`}
          {latest.length < count && `; the latest ${latest.length}`}
          {unended === "read" && "; the last has no line ending"}
          {unended === "left out" && "; an unfinished last line is left out"}
        </summary>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
        <div class="table-wrap" tabIndex={0}>
          <table>
            <thead>
              <tr>
                {[x, ...y].map((name) => (
                  <th class="number">{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {latest.map((cells) => (
                <tr>
                  {cells.map((cell) => (
                    <td class="number">{cell}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </details>
    </>
  );
}

function ImageView({ title, source, alt, picture }: ImageBlock): JSX.Element {
  if (!picture) return <NoResults title={title ?? alt} waitingFor={`in ${source}`} />;
  return (
    <figure class="chart picture">
      {title && <figcaption>{title}</figcaption>}
      <img src={"data" in picture ? picture.data : address("report-image", { ...picture, source })} alt={alt} />
    </figure>
  );
}

function RunsView({ title, metric, total, series }: RunsBlock): JSX.Element {
  if (series.length === 0) return <NoResults title={title} waitingFor={`for the metric ${metric}`} />;
  return (
    <>
      <Chart title={title} spec={{ series }} />
      <p class="caption">
        {metric} in {series.length < total && `the latest ${series.length} of `}
        {plural(total, "run")}
      </p>
    </>
  );
}

function ComparisonView({ title, view, comparison, table, race, axes, landscape, curves }: CompareBlock): JSX.Element {
  const page = useContext(LinksContext).compare(view);
  if (!comparison)
    return <NoResults title={title} waitingFor={view.baseline ? "to compare with the baseline" : "to compare"} />;
  // A batch may be another experiment's.
  const isOwn = comparison.experiment === null || comparison.experiment === view.experiment;
  return (
    <div class="stack">
      {/* A snapshot has no pages, and holds the style sheet itself. */}
      {page && <link rel="stylesheet" href="assets/compare.css" />}
      <h3>
        {title}{" "}
        <span class="muted">
          {!isOwn && `of ${comparison.experiment} `}by {describeMetric(comparison)}
        </span>
      </h3>
      <Verdict comparison={comparison}>
        {page && (
          <a class="button" href={page}>
            Open in Compare
          </a>
        )}
      </Verdict>
      <Notes notes={comparison.notes} />
      {table && <ComparisonTable comparison={comparison} />}
      {race && <RacePicture comparison={comparison} />}
      {axes && <HeatMap comparison={comparison} axes={axes} />}
      {page && landscape && <link rel="stylesheet" href="assets/landscape.css" />}
      {landscape && <LandscapePictures landscape={landscape} />}
      {curves && <MeanCurves curves={curves} />}
    </div>
  );
}

function BlockView({ block }: { block: Block }): JSX.Element {
  switch (block.type) {
    case "markdown":
      return (
        <>
          {block.title && <h3>{block.title}</h3>}
          {/* biome-ignore lint/security/noDangerouslySetInnerHtml: rendered from Markdown with raw HTML off */}
          <div class="prose" dangerouslySetInnerHTML={{ __html: block.html }} />
        </>
      );
    case "line":
      return <LineView {...block} />;
    case "image":
      return <ImageView {...block} />;
    case "compare":
      return <ComparisonView {...block} />;
    case "runs":
      return <RunsView {...block} />;
  }
}

export function CellView({ cell: { block, failure } }: { cell: ReportCell }): JSX.Element {
  return (
    <div class="block">
      <div>
        <FailureNotice failure={failure} />
      </div>
      {block ? <BlockView block={block} /> : !failure && <p class="waiting muted">Reading…</p>}
    </div>
  );
}

export function ReportView({ report: { rows, failure }, id }: { report: Report; id: string }): JSX.Element | null {
  if (rows.length === 0 && !failure) return null;
  return (
    <section class="card stack report" id={id}>
      <h2>Report</h2>
      <div>
        <FailureNotice failure={failure} />
      </div>
      {rows.map((cells) => (
        <div class="charts">
          {cells.map((cell) => (
            <CellView cell={cell} />
          ))}
        </div>
      ))}
    </section>
  );
}
