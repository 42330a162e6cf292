/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// What can be done to the ticked rows, and the questions that come first.
import type { JSX } from "preact";
import { plural, sentence } from "../../../src/text/format";

export type RowAction = "tag" | "stop" | "remove";

const ACTIONS: Record<RowAction, string> = { tag: "Tag", stop: "Stop", remove: "Remove" };

/** public/workspace/selection.js shows it while rows are ticked, and gives its buttons the view. */
export function SelectionBar(): JSX.Element {
  return (
    <>
      <div class="selection-bar" id="selection" role="toolbar" aria-label="The ticked rows" hidden>
        <button type="button" data-open="chart" />
        <button type="button" data-open="compare">
          Compare
        </button>
        <button type="button" data-open="diff">
          Diff the two
        </button>
        {Object.entries(ACTIONS).map(([action, label]) => (
          <button type="button" hx-get={`runs/selection/${action}`} hx-target="#question">
            {label}…
          </button>
        ))}
        <button type="button" class="quiet" name="selected" value="">
          Clear
        </button>
        <span class="muted" role="status" />
      </div>
      <dialog id="question" aria-labelledby="question-title" />
    </>
  );
}

export interface QuestionProps {
  action: RowAction;
  /** The runs that it will be done to. They are named in the form, so that none that starts meanwhile is touched. */
  ids: string[];
  /** How many of them were ticked under another filter, or on another page. */
  unseen: number;
  /** How many more were ticked, to which it does not apply. */
  passed: number;
}

const PASSED: Record<RowAction, string> = {
  tag: "not started, and cannot be tagged",
  stop: "already ended",
  remove: "still live or never started, and will stay",
};

function Close({ label }: { label: string }): JSX.Element {
  return (
    <button type="button" data-close="">
      {label}
    </button>
  );
}

export function Question({ action, ids, unseen, passed }: QuestionProps): JSX.Element {
  const runs = plural(ids.length, "run");
  const verb = ACTIONS[action];
  return (
    <form class="stack" hx-post={`runs/selection/${action}`} hx-target="#question">
      <h2 id="question-title">{ids.length > 0 ? `${verb} ${runs}?` : `Nothing to ${action}`}</h2>
      <input type="hidden" name="ids" value={ids.join()} />
      {unseen > 0 && (
        <p class="notice">{`This includes ${plural(unseen, "ticked run")} that this page does not show.`}</p>
      )}
      {passed > 0 && <p class="muted">{`${plural(passed, "ticked run")}: ${PASSED[action]}.`}</p>}
      {ids.length > 0 && action === "remove" && <p>Their records, events and artifacts are deleted for good.</p>}
      {ids.length > 0 && action === "tag" && (
        <input
          name="tags"
          placeholder="baseline, paper"
          aria-label="Tags, separated by commas"
          autocomplete="off"
          required
        />
      )}
      <footer>
        <Close label="Cancel" />
        {ids.length > 0 && (
          <button type="submit" class={action === "tag" ? "primary" : "danger"}>
            {action === "tag" ? "Add tags" : `${verb} ${runs}`}
          </button>
        )}
        {ids.length > 0 && action === "tag" && (
          <button type="submit" name="untag" value="1">
            Remove tags
          </button>
        )}
      </footer>
    </form>
  );
}

/** Shown only if some runs refused. */
export function Refusals({ done, refused }: { done: number; refused: string[] }): JSX.Element {
  return (
    <div class="stack">
      <h2 id="question-title">{`Done for ${plural(done, "run")}, and refused for ${refused.length}`}</h2>
      {[...new Set(refused)].slice(0, 5).map((message) => (
        <p>{sentence(message)}.</p>
      ))}
      <footer>
        <Close label="Close" />
      </footer>
    </div>
  );
}
