// Steering a search from outside its engine.

import { z } from "zod";
import type { ControlReply, PruneReply } from "../../search/lifecycle/control";
import { killSearch, pruneCandidate, stopSearch } from "../../search/lifecycle/control";
import { findSearch } from "../../search/reading/find";
import { flag, text, wholeNumber } from "../input";
import { operation } from "../operation";
import { boolean, shaped, string, strings } from "../reply";
import { searchRef, withSearches } from "./read";
import { searchState } from "./replies";

const control = z.object({
  ref: searchRef,
  reason: text("why, for the record"),
  source: text("who asked, for the record (default: cli)"),
});

const controlReply = shaped<ControlReply>(() => ({ ref: string, requested: boolean, state: searchState }));

export const stopOneSearch = operation({
  summary: "Ask a search to stop",
  input: control.extend({
    graceful: flag("let the work in flight land first"),
    wait_s: wholeNumber("how many seconds to wait for its end", 0, 60),
  }),
  reply: controlReply,
  run: (caller, { ref, wait_s = 0, ...options }) =>
    withSearches(caller, (searches) =>
      stopSearch(searches, findSearch(searches.store, ref), { ...options, waitMs: wait_s * 1000 }),
    ),
});

export const killOneSearch = operation({
  summary: "End a search by force, and record it as stopped",
  input: control,
  reply: controlReply,
  run: (caller, { ref, ...options }) =>
    withSearches(caller, (searches) => killSearch(searches, findSearch(searches.store, ref), caller.env, options)),
});

export const pruneOneCandidate = operation({
  summary: "Set a candidate and its descendants aside",
  input: control.extend({ candidate: z.string().describe("a candidate's id") }),
  reply: shaped<PruneReply>(() => ({ ref: string, pruned: strings, applied: boolean })),
  run: (caller, { ref, candidate, ...options }) =>
    withSearches(caller, (searches) =>
      pruneCandidate(searches, findSearch(searches.store, ref), candidate, caller.env, options),
    ),
});
