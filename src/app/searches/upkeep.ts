// The project's store of searches, and its prompts.

import { z } from "zod";
import { copyTemplates } from "../../search/prompts/templates";
import { loadSearchConfig } from "../../search/settings/config";
import type { SyncReport } from "../../search/store/sync";
import { syncStore } from "../../search/store/sync";
import { operation } from "../operation";
import { boolean, damage, number, shaped, string, strings } from "../reply";

export const syncSearchStore = operation({
  summary: "Copy the searches kept in files into the SQLite store",
  input: z.object({}),
  reply: shaped<SyncReport>(() => ({
    backend: string,
    launches: number,
    searches: number,
    journal_records: number,
    running: strings,
    problems: damage,
  })),
  run: (caller) => syncStore(loadSearchConfig(caller.requireProject().root)),
});

export const copyPrompts = operation({
  summary: "Copy the prompt templates into the project, to be edited",
  input: z.object({}),
  reply: shaped<{ templates: { path: string; created: boolean }[] }>(() => ({
    templates: z.array(z.object({ path: string, created: boolean })),
  })),
  run: (caller) => ({ templates: copyTemplates(loadSearchConfig(caller.requireProject().root)) }),
});
