/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The instances on which the leader and a rival differ, each linked to both transcripts.
import type { JSX } from "preact";
import type { CompareView, Comparison, FlipSide, Flips } from "../../src/query/compare/comparison";
import { describeFlips, labelsOf } from "../../src/query/compare/words";
import { clip, formatValue } from "../../src/text/format";
import { transcriptUrl } from "../addresses";
import { Pager } from "../parts";
import { compareUrl } from "./query";

const PAGE_SIZE = 200;
const MOST_RIVALS = 30;

export function FlipsPage({ view, comparison }: { view: CompareView; comparison: Comparison }): JSX.Element {
  const flips = comparison.flips as Flips;
  const { offset = 0 } = view;
  const [leader, rival] = labelsOf(comparison, [flips.leader, flips.rival]);
  const here = (change: CompareView): string => compareUrl({ ...view, ...change }, "compare/instances");
  const side = (id: string, { score, run }: FlipSide): JSX.Element => (
    <td>
      <span class="score">{formatValue(score)}</span> <a href={transcriptUrl(run, id)}>transcript</a>
    </td>
  );
  return (
    <>
      <header class="page-head">
        <div>
          <h1>Instances that flipped</h1>
          <p class="muted">{describeFlips(comparison, flips)}</p>
        </div>
        <a class="button" href={compareUrl({ ...view, against: "", offset: 0 })}>
          Back to the comparison
        </a>
      </header>
      <div class="stack">
        {comparison.conditions.length > 2 && (
          <nav class="chips" aria-label="Rival">
            <span class="muted">Against</span>
            {comparison.conditions.slice(1, MOST_RIVALS + 1).map((row) => (
              <a
                href={here({ against: row.condition, offset: 0 })}
                aria-current={row.condition === flips.rival ? "true" : undefined}
              >
                {row.label}
              </a>
            ))}
          </nav>
        )}
        {flips.instances.length === 0 ? (
          <div class="empty">
            <h2>No instance flipped</h2>
          </div>
        ) : (
          <div class="table-wrap flips">
            <table>
              <thead>
                <tr>
                  <th>Instance</th>
                  <th>The leader is</th>
                  <th>{leader}</th>
                  <th>{rival}</th>
                </tr>
              </thead>
              <tbody>
                {flips.instances.slice(offset, offset + PAGE_SIZE).map((flip) => (
                  <tr>
                    <th scope="row" class="mono">
                      {clip(flip.id, 80)}
                    </th>
                    <td class={flip.better ? "better" : "worse"}>{flip.better ? "▲ better" : "▼ worse"}</td>
                    {side(flip.id, flip.leader)}
                    {side(flip.id, flip.rival)}
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
      </div>
      <Pager offset={offset} size={PAGE_SIZE} total={flips.instances.length} link={(to) => here({ offset: to })} />
    </>
  );
}
