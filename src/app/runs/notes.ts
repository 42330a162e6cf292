// A run's tags and note.

import { z } from "zod";
import type { FoundRun } from "../../runs/find";
import { findRun } from "../../runs/find";
import type { Notes } from "../../runs/run/notes";
import { editNotes, readNotes } from "../../runs/run/notes";
import { runId, text, texts } from "../input";
import type { Caller, IndexedCaller } from "../operation";
import { operation } from "../operation";
import { shaped, string, strings } from "../reply";

const reply = shaped<Notes>(() => ({ tags: strings, note: string }));

/** A caller that has an index finds a run faster through it. */
type Finder = Caller & Partial<IndexedCaller>;
const find = ({ home, index }: Finder, id: string): FoundRun => index?.reader.find(id) ?? findRun(home, id);

export const showNotes = operation({
  summary: "Read a run's tags and note",
  input: z.object({ id: runId }),
  reply,
  run: (caller: Finder, { id }) => readNotes(caller.home.runDir(find(caller, id))),
});

export const changeNotes = operation({
  summary: "Change a run's tags or note. What is left out stays as it is",
  input: z.object({
    id: runId,
    tags: texts("the tags that replace the present ones"),
    add: texts("tags to add"),
    remove: texts("a tag to remove"),
    note: text("the note that replaces the present one"),
    was: z
      .object({ tags: z.array(z.string()).optional(), note: z.string().optional() })
      .optional()
      .describe("the tags and note that this edit started from; what others have changed since is then kept"),
  }),
  reply,
  run: (caller: Finder, { id, ...edit }) => editNotes(caller.home, find(caller, id), edit),
});
