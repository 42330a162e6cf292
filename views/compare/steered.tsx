/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// What a race or a gate has found so far, on its batch's page.
import type { JSX } from "preact";
import type { Comparison } from "../../src/query/compare/comparison";
import type { GateResult } from "../../src/query/gate/result";
import { gateHeadline, gateRows } from "../../src/query/gate/words";
import { RacePicture } from "./race";
import { Notes, Verdict } from "./table";

export function RaceSoFar({ comparison }: { comparison: Comparison }): JSX.Element {
  return (
    <div class="stack" id="race">
      <Verdict comparison={comparison} />
      <Notes notes={comparison.notes} />
      <RacePicture comparison={comparison} />
    </div>
  );
}

const TONES = { "no worse": "good", worse: "bad", undecided: "warn" };

export function GateSoFar({ result }: { result: GateResult }): JSX.Element {
  const [head, row] = gateRows(result);
  return (
    <div class="stack" id="gate">
      <div class={`verdict notice ${TONES[result.outcome]}`}>
        <div>
          <strong>{gateHeadline(result).slice(0, -1)}</strong>
          <p>{result.reason}</p>
        </div>
      </div>
      <Notes notes={result.notes} />
      {head && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        <div class="table-wrap" tabIndex={0}>
          <table>
            <thead>
              <tr>
                {head.map((heading, at) => (
                  <th class={at > 0 ? "number" : undefined}>{heading}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              <tr>
                {row?.map((cell, at) => (
                  <td class={at > 0 ? "number" : undefined}>{cell}</td>
                ))}
              </tr>
            </tbody>
          </table>
        </div>
      )}
    </div>
  );
}
