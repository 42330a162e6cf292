/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// A run's tags and note.
import type { JSX } from "preact";
import type { Notes as RunNotes } from "../../src/runs/run/notes";
import { address } from "../addresses";
import { Card } from "../parts";

/** Loads and saves itself. A page that refreshes around it leaves it, and what is being typed, alone. */
export function Notes({ id }: { id: string }): JSX.Element {
  return (
    <Card title="Notes" id="notes-card">
      <link rel="stylesheet" href="assets/notes.css" />
      <div id="notes" hx-morph-skip="">
        {/* The form takes this one's place, so nothing is left that could load it again over what was typed. */}
        <div hx-get={`runs/${id}/notes`} hx-trigger="load" hx-swap="outerHTML" />
      </div>
    </Card>
  );
}

export function Tags({ tags }: { tags: string[] }): JSX.Element {
  return (
    <span class="tags">
      {tags.map((tag) => (
        <a href={address("runs", { tag })}>{tag}</a>
      ))}
    </span>
  );
}

export function NotesForm({ id, tags, note, saved }: RunNotes & { id: string; saved?: boolean }): JSX.Element {
  return (
    <form class="notes" hx-post={`runs/${id}/notes`} hx-disable="#notes :is(input, textarea)" hx-swap="outerHTML">
      <input type="hidden" name="was_tags" value={tags.join(",")} />
      <input type="hidden" name="was_note" value={note} />
      <label>
        Tags, separated by commas
        <input name="tags" value={tags.join(", ")} placeholder="baseline, paper" autocomplete="off" />
      </label>
      <label>
        Note
        <textarea name="note" rows={3} placeholder="What this run showed">
          {note}
        </textarea>
      </label>
      <footer>
        <Tags tags={tags} />
        <span class="muted" role="status" data-saved="">
          {saved && "Saved"}
        </span>
        <button type="submit" id="save-notes">
          Save
        </button>
      </footer>
    </form>
  );
}
