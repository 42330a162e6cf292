/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// A search's candidates as a tree, newest on top.
import type { JSX } from "preact";
import { noteOf } from "../../src/search/reading/notices";
import type { CandidateView, SearchDetail } from "../../src/search/reading/read";
import { clip } from "../../src/text/format";
import { address } from "../addresses";
import { Pager } from "../parts";
import { candidateUrl, searchUrl } from "./addresses";
import { evidenceOf, Holdout, Score } from "./parts";
import { type TreeRow, treeRows } from "./tree-layout";

const ROWS_PER_PAGE = 200;
const LANE = 14;
const ROW = 28;

function Rails({ lane, join, hasChildren }: TreeRow<CandidateView>): JSX.Element {
  const x = (index: number): number => index * LANE + LANE / 2;
  const [here, middle] = [x(lane), ROW / 2];
  const lines = [
    ...Array.from({ length: lane }, (_, index) => `M${x(index)} 0V${ROW}`),
    hasChildren ? `M${here} 0V${middle}` : "",
    join === "straight" ? `M${here} ${middle}V${ROW}` : "",
    join === "fork" ? `M${here} ${middle}Q${x(lane - 1)} ${middle} ${x(lane - 1)} ${ROW}` : "",
  ];
  return (
    <svg width={(lane + 1) * LANE} height={ROW} aria-hidden="true">
      <path d={lines.join("")} />
      <circle cx={here} cy={middle} r="4" />
    </svg>
  );
}

/** What a candidate is doing, or how it ended. */
export function outcomeOf({ status, pruned, confirmed }: CandidateView, selected: boolean): string {
  if (pruned) return "pruned";
  if (selected) return "selected";
  if (status !== "passing" || confirmed === null) return status;
  return confirmed ? "confirmed" : "did not hold";
}

export function Tree({ search, offset }: { search: SearchDetail; offset: number }): JSX.Element {
  const { ref, candidates, selected, current } = search;
  const rows = treeRows(candidates, selected?.candidate_id);
  const holdout = candidates.some((candidate) => candidate.holdout);
  return (
    <div id="tree">
      <div class="table-wrap tree">
        <table aria-label="Candidates, children above their parents">
          <thead>
            <tr>
              <th>Candidate</th>
              <th>Made by</th>
              <th>Status</th>
              <th class="number">Score</th>
              <th>Evidence</th>
              {holdout && <th class="number">Holdout</th>}
              <th>Summary</th>
            </tr>
          </thead>
          <tbody>
            {rows.slice(offset, offset + ROWS_PER_PAGE).map((row) => {
              const { candidate } = row;
              const { candidate_id: id, parent_id, operator, trial_count } = candidate;
              const outcome = outcomeOf(candidate, id === selected?.candidate_id);
              const phase = current.find(({ candidate_id }) => candidate_id === id)?.phase;
              return (
                <tr id={`row-${id}`} data-outcome={outcome}>
                  <th scope="row">
                    <span class="twig">
                      <Rails {...row} />
                      <a href={candidateUrl(ref, id)}>{id}</a>
                    </span>
                  </th>
                  <td>
                    {operator} <span class="muted">{parent_id}</span>
                  </td>
                  <td class="outcome">{phase ? `${outcome}: ${phase}` : outcome}</td>
                  <td class="number">
                    <Score value={candidate.val_score} />
                  </td>
                  <td class="muted">
                    {[evidenceOf(candidate), trial_count > 1 && `${trial_count} trials`].filter(Boolean).join(", ")}
                  </td>
                  {holdout && (
                    <td class="number">
                      <Holdout holdout={candidate.holdout} />
                    </td>
                  )}
                  <td class="clipped">{clip(noteOf(candidate), 200)}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      <Pager
        offset={offset}
        size={ROWS_PER_PAGE}
        total={rows.length}
        link={(to) => address(searchUrl(ref), { offset: to })}
      />
    </div>
  );
}
