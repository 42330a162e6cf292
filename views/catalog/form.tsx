/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import type { JSX } from "preact";
import type { Failure } from "../../src/system/errors";
import { FailureNotice } from "./parts";

export interface NewFormProps {
  slug?: string;
  title?: string;
  /** Ids, one a line. */
  based_on?: string;
  copy?: string;
  plain?: string;
  failure?: Failure;
  /** Whether the reader has the token. */
  allowed: boolean;
}

/** Whatever refuses it, all that was typed stays. */
export function NewExperimentForm({ slug, title, based_on, copy, plain, failure, allowed }: NewFormProps): JSX.Element {
  return (
    <form
      class="card stack new-experiment"
      method="post"
      action="experiments"
      hx-post="experiments"
      hx-swap="outerHTML"
      {...{ "hx-status:422": "swap:outerHTML" }}
    >
      <h1>New experiment</h1>
      {!allowed && (
        <p class="notice warn">
          Creating needs the server's token. Open the link that <code>trialbook serve</code> printed, in another tab.
        </p>
      )}
      <FailureNotice failure={failure} />
      <label>
        Slug
        <input name="slug" value={slug} required placeholder="wider-model" autocomplete="off" />
        <small>Lowercase words joined by hyphens. The id and the folder are named after it.</small>
      </label>
      <label>
        Title
        <input name="title" value={title} autocomplete="off" />
        <small>Left empty, it is made from the slug.</small>
      </label>
      <label>
        Based on
        <textarea class="mono" name="based_on" rows={2} value={based_on} />
        <small>The ids of its parents, one a line.</small>
      </label>
      <label class="check">
        <input type="checkbox" name="copy" checked={copy !== undefined} /> Start from the first parent's code
      </label>
      <label class="check">
        <input type="checkbox" name="plain" checked={plain !== undefined} /> Plain: run in place, with no params and no
        frozen source
      </label>
      <div>
        <button type="submit" class="primary">
          Create
        </button>
      </div>
    </form>
  );
}
