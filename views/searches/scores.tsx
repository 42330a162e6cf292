/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// A candidate's trials, and what came of scoring it again.
import type { JSX } from "preact";
import type { CandidateDetail } from "../../src/search/reading/read";
import type { Confirmation } from "../../src/search/records/candidate";
import { formatScore } from "../../src/search/records/scores";
import { formatDuration, formatPairs, fullValue, plural } from "../../src/text/format";
import { Card } from "../parts";
import { evidenceOf, Holdout, Score } from "./parts";

export function Trials({ candidate, goal }: { candidate: CandidateDetail; goal: string }): JSX.Element | null {
  const { trials, trial_index } = candidate;
  if (trials.length === 0) return null;
  const holdout = trials.some((trial) => trial.holdout);
  return (
    <Card title="Scores" id="scores" aside={<span class="muted">{goal}</span>}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section class="table-wrap" tabIndex={0} aria-label="Trials">
        <table>
          <thead>
            <tr>
              <th>Trial</th>
              <th class="number">Score</th>
              <th>Evidence</th>
              {holdout && <th class="number">Holdout</th>}
              <th>Verdict</th>
              <th class="number">Took</th>
              <th>Params</th>
              <th>Other numbers</th>
            </tr>
          </thead>
          <tbody>
            {trials.map((trial) => {
              const [first] = trial.replicates;
              return (
                <tr class={trials.length > 1 && trial.index === trial_index ? "chosen" : undefined}>
                  <th scope="row">t{trial.index}</th>
                  <td class="number">
                    <Score value={trial.val_score} />
                  </td>
                  <td class="muted" title={trial.replicates.map(({ val_score }) => val_score).join(", ")}>
                    {evidenceOf(trial)}
                  </td>
                  {holdout && (
                    <td class="number">
                      <Holdout holdout={trial.holdout} />
                    </td>
                  )}
                  <td>{trial.unit_tests?.passed === false ? "unit tests failed" : trial.verdict}</td>
                  <td class="number">{first?.duration_s ? formatDuration(first.duration_s) : ""}</td>
                  <td class="clipped">{formatPairs(trial.params, fullValue)}</td>
                  <td class="clipped">{formatPairs({ ...first?.metrics, ...first?.instance_scores })}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </section>
    </Card>
  );
}

function sentenceOf({ scores, against, gain, noise, accepted, incumbent_failure }: Confirmation): string {
  if (incumbent_failure) return `Undecided: ${against} failed ${incumbent_failure}.`;
  const repeats = `on ${plural(scores.length, "fresh seed")}`;
  if (gain === null) return accepted ? `Held ${repeats}, with no leader to beat.` : "A repeat gave no score.";
  const lead = `${gain < 0 ? "trailed" : "led"} ${against} by ${formatScore(Math.abs(gain))}`;
  return `${accepted ? "Held" : "Did not hold"}: ${repeats} it ${lead}, and the noise was ${formatScore(noise)}.`;
}

export function Confirmations({ candidate: { confirmations } }: { candidate: CandidateDetail }): JSX.Element | null {
  if (confirmations.length === 0) return null;
  const listed = (scores: number[]): string => scores.map(formatScore).join(", ");
  return (
    <Card title="Scored again" id="confirmations">
      {confirmations.map((one) => (
        <p class={`notice ${one.accepted ? "good" : "warn"}`}>
          <strong>t{one.trial_index}</strong> {sentenceOf(one)}{" "}
          {one.incumbent_scores.length > 0 &&
            `It scored ${listed(one.scores)}; ${one.against} scored ${listed(one.incumbent_scores)}.`}
        </p>
      ))}
    </Card>
  );
}
