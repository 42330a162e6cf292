/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// A run's instances: their scores summed up, and a row for each that opens its transcript.
import type { JSX } from "preact";
import {
  failingValue,
  type InstanceQuery,
  type InstanceTable,
  type ScoreSummary,
} from "../../src/query/events/instances";
import type { RunDetail } from "../../src/query/run/run";
import { clip, formatValue, plural } from "../../src/text/format";
import { address, transcriptUrl } from "../addresses";
import { Pager, Value } from "../parts";
import { NothingYet } from "./frame";

export const INSTANCES_PER_PAGE = 200;
const MOST_SCORES = 40;
const SPENDING = [
  ["input_tokens", "Tokens in"],
  ["output_tokens", "Tokens out"],
  ["cost_usd", "Cost ($)"],
] as const;

function summaryText(score: ScoreSummary, results: RunDetail["results"]): [value: string, note: string] {
  if (score.kind === "counts") {
    const counts = score.counts.slice(0, 8).map(({ value, count }) => `${clip(value, 20)} ×${count}`);
    return [counts.join(", "), `${plural(score.counts.length, "value")} among ${score.n}`];
  }
  if (score.kind === "mean") return [formatValue(score.value), `mean of ${score.n}`];
  const verb = failingValue(score.name, results) ? "fail" : "pass";
  return [`${Number((score.value * 100).toFixed(1))}%`, `${Math.round(score.value * score.n)} of ${score.n} ${verb}`];
}

export function Instances({
  run: { id, results },
  query,
  table,
}: {
  run: Pick<RunDetail, "id" | "results">;
  query: InstanceQuery;
  table: InstanceTable;
}): JSX.Element {
  if (table.count === 0) {
    const data = { id: "row-1", scores: { correct: true } };
    return <NothingYet what="instances" example={{ type: "agent.event", agent: "judge", kind: "instance", data }} />;
  }
  const link = (change: InstanceQuery): string =>
    address(`runs/${id}/instances`, { ...query, offset: undefined, ...change });
  const scores = table.scores.slice(0, MOST_SCORES);
  const hasRepeats = table.instances.some(({ repeat }) => repeat !== null);
  const hasErrors = table.instances.some(({ error }) => error !== null);
  const spent = SPENDING.filter(([key]) => table.instances.some(({ usage }) => usage?.[key] != null));
  const align = ({ kind }: ScoreSummary): string | undefined => (kind === "mean" ? "number" : undefined);
  return (
    <div class="stack" id="instances">
      <dl class="tiles">
        {scores.map((score) => {
          const [value, note] = summaryText(score, results);
          return (
            <div class="tile">
              <dt title={score.name}>{score.name}</dt>
              <dd class="big" title={value}>
                {value}
              </dd>
              <dd class="muted">{note}</dd>
            </div>
          );
        })}
      </dl>
      {table.scores.length > scores.length && (
        <p class="notice">
          {`These are the first ${scores.length} of ${plural(table.scores.length, "score")}. `}
          <a href={`api/v1/runs/${id}/instances`}>The JSON</a> has them all, and any of them can fail an instance.
        </p>
      )}
      <nav class="chips" aria-label="Which instances">
        <a href={link({ failed: undefined })} aria-current={query.failed ? undefined : "true"}>
          All {table.count}
        </a>
        <a
          href={link({ failed: true })}
          aria-current={query.failed ? "true" : undefined}
          title="With an error, or a score that is false, or 0 where all are 0 or 1. Where lower is better, true or 1"
        >
          Failed {table.failed}
        </a>
      </nav>
      <div class="table-wrap">
        <table>
          <thead>
            <tr>
              <th scope="col">Instance</th>
              {hasRepeats && <th scope="col">Repeat</th>}
              {scores.map((score) => {
                const { name } = score;
                const order = query.sort === name ? "ascending" : query.sort === `-${name}` ? "descending" : undefined;
                return (
                  <th scope="col" class={align(score)} aria-sort={order}>
                    <a href={link({ sort: order === "ascending" ? `-${name}` : name })}>
                      {name || "score"}
                      {order && (order === "ascending" ? " ↑" : " ↓")}
                    </a>
                  </th>
                );
              })}
              {spent.map(([, name]) => (
                <th scope="col" class="number">
                  {name}
                </th>
              ))}
              {hasErrors && <th scope="col">Error</th>}
            </tr>
          </thead>
          <tbody>
            {table.instances.map((instance) => (
              <tr id={`instance-${instance.seq}`}>
                <th scope="row">
                  <a href={transcriptUrl(id, instance.id, instance.repeat)}>{clip(instance.id, 60) || "unnamed"}</a>
                </th>
                {hasRepeats && <td>{instance.repeat}</td>}
                {scores.map((score) => {
                  const value = Object.hasOwn(instance.scores, score.name) ? instance.scores[score.name] : null;
                  return (
                    <td class={value === failingValue(score.name, results) ? "failure" : align(score)}>
                      <Value value={value ?? undefined} />
                    </td>
                  );
                })}
                {spent.map(([key]) => (
                  <td class="number">
                    <Value value={instance.usage?.[key] ?? undefined} />
                  </td>
                ))}
                {hasErrors && <td class="failure">{instance.error !== null && <Value value={instance.error} />}</td>}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Pager
        offset={query.offset ?? 0}
        size={INSTANCES_PER_PAGE}
        total={table.total}
        link={(offset) => link({ offset })}
      />
    </div>
  );
}
