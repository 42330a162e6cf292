// A run's tags and note, as the form on its page.
import type { AnyElysia } from "elysia";
import { Elysia } from "elysia";
import { h } from "preact";
import { z } from "zod";
import { NotesForm } from "../../../views/runs/notes";
import { perform } from "../../app/operation";
import { changeNotes, showNotes } from "../../app/runs/notes";
import type { WebContext } from "../context";
import { formOf } from "../request";
import { fragment } from "../respond";

const notesForm = z.object({
  tags: z.string(),
  note: z.string(),
  was_tags: z.string().optional(),
  was_note: z.string().optional(),
});

export function notesPages(context: WebContext): AnyElysia {
  const { reader } = context.index;
  return new Elysia()
    .get("/runs/:id/notes", async ({ params }) => {
      const { id } = reader.find(params.id);
      return fragment(h(NotesForm, { id, ...(await perform(showNotes, context, { id })) }));
    })
    .post(
      "/runs/:id/notes",
      async ({ params, request }) => {
        const { id } = reader.find(params.id);
        const { tags, note, was_tags, was_note } = await formOf(notesForm, request);
        const was = { tags: was_tags === undefined ? undefined : [was_tags], note: was_note };
        const notes = await perform(changeNotes, context, { id, tags: [tags], note, was });
        return fragment(h(NotesForm, { id, ...notes, saved: true }));
      },
      { parse: "none" },
    );
}
