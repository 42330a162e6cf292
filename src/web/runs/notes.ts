// A run's tags and note, as JSON and as the form on its page.
import { type AnyElysia, Elysia, t } from "elysia";
import { h } from "preact";
import { NotesForm } from "../../../views/runs/notes";
import { editNotes, readNotes } from "../../runs/run/notes";
import type { WebContext } from "../context";
import { fragment, json } from "../respond";

const tagList = (description: string) => t.Optional(t.Array(t.String(), { description }));

const edit = t.Object({
  tags: tagList("The tags that replace the present ones: a list of text."),
  add: tagList("Tags to add: a list of text."),
  remove: tagList("Tags to remove: a list of text."),
  note: t.Optional(t.String({ description: "The note that replaces the present one: text." })),
});

export function notesRoutes({ home, reader }: WebContext): AnyElysia {
  return new Elysia()
    .get("/api/v1/runs/:id/notes", ({ params }) => json(readNotes(home.runDir(reader.find(params.id)))), {
      detail: { summary: "Read a run's tags and note" },
    })
    .post("/api/v1/runs/:id/notes", ({ params, body }) => json(editNotes(home, reader.find(params.id), body)), {
      body: edit,
      detail: { summary: "Change a run's tags or note", description: "What is left out stays as it is." },
    })
    .get("/runs/:id/notes", ({ params }) => {
      const run = reader.find(params.id);
      return fragment(h(NotesForm, { id: run.id, ...readNotes(home.runDir(run)) }));
    })
    .post(
      "/runs/:id/notes",
      ({ params, body }) => {
        const run = reader.find(params.id);
        const notes = editNotes(home, run, { tags: [body.tags], note: body.note });
        return fragment(h(NotesForm, { id: run.id, ...notes, saved: true }));
      },
      { body: t.Object({ tags: t.String(), note: t.String() }) },
    );
}
