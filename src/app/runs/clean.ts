// Frees the space that is no part of any record.

import { z } from "zod";
import type { CleanReport } from "../../runs/upkeep/clean";
import { CLUTTER, clean } from "../../runs/upkeep/clean";
import { flag, timeSpan } from "../input";
import { operation } from "../operation";
import { boolean, damage, number, shaped, string } from "../reply";

export const cleanHome = operation({
  summary: "Measure or free the space of workspaces, checkpoints and unused sources",
  input: z.object({
    kinds: z.array(z.enum(CLUTTER)).optional().describe("what to look at (default: all)"),
    older_than: timeSpan("only folders with nothing modified for this long", "zero"),
    yes: flag("free the space without asking"),
  }),
  reply: shaped<CleanReport>(() => ({
    freed: boolean,
    kinds: z.array(z.object({ kind: z.enum(CLUTTER), folders: number, bytes: number })),
    only_copies: z.object({ count: number, largest: z.array(z.object({ path: string, bytes: number })) }),
    problems: damage,
  })),
  run: ({ home }, { kinds, older_than, yes }) =>
    clean(home, { kinds: kinds?.length ? kinds : CLUTTER, olderThanMs: older_than && older_than * 1000, free: yes }),
});
