// Saved views of the workspace.

import { z } from "zod";
import { readViews, removeView, type SavedView, type SavedViews, writeView } from "../../catalog/project/saved-views";
import { flag } from "../input";
import { operation } from "../operation";
import { damage, shaped, string } from "../reply";

const name = z.string().describe("the view's name");
const savedView = shaped<SavedView>(() => ({ name: string, query: string }));

export const listViews = operation({
  summary: "The project's saved views. Each opens at /runs? and its query",
  input: z.object({}),
  reply: shaped<SavedViews>(() => ({ views: z.array(savedView), problems: damage })),
  run: (caller) => readViews(caller.requireProject()),
});

export const saveView = operation({
  summary: "Save a view of the runs as a file in the project",
  input: z.object({
    name,
    query: z.string().describe("the part of its address after /runs?"),
    replace: flag("write over a view of that name"),
  }),
  reply: savedView,
  run: (caller, { replace = false, ...view }) => writeView(caller.requireProject(), view, replace),
});

export const deleteView = operation({
  summary: "Delete a saved view",
  input: z.object({ name }),
  reply: shaped<{ removed: string }>(() => ({ removed: string })),
  run(caller, { name }) {
    removeView(caller.requireProject(), name);
    return { removed: name };
  },
});
