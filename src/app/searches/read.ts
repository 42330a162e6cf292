// Reading searches.

import { z } from "zod";
import type { Excerpt } from "../../search/reading/inspect";
import { CandidateFiles } from "../../search/reading/inspect";
import type { Curve, ScoreProgress } from "../../search/reading/progress";
import { readProgress } from "../../search/reading/progress";
import { listSearches, showSearch } from "../../search/reading/read";
import type { Searches } from "../../search/store/open";
import { openSearches } from "../../search/store/open";
import { flag, text } from "../input";
import type { Caller } from "../operation";
import { operation } from "../operation";
import { count, number, StoredFile, shaped, storedFile, string } from "../reply";
import { candidateReply, searchDetail, searchList } from "./replies";

export const searchRef = z.string().describe("LAUNCH/SEARCH, a launch with one search, or latest");
const holdout = flag("add the holdout scores");
const oneCandidate = z.object({ ref: searchRef, candidate: z.string().describe("a candidate's id") });

/** Opened for each call, so a change of back end in the config takes effect at once. */
export async function withSearches<T>(caller: Caller, use: (searches: Searches) => T | Promise<T>): Promise<T> {
  using searches = openSearches(caller.requireProject().root);
  return await use(searches);
}

export const listAllSearches = operation({
  summary: "Searches, newest first",
  input: z.object({ problem: text("only the searches on this problem"), holdout }),
  reply: searchList,
  run: (caller, { problem, holdout }) =>
    withSearches(caller, (searches) => listSearches(searches, { problemKey: problem, holdout })),
});

export const showOneSearch = operation({
  summary: "One search, with its candidates",
  input: z.object({ ref: searchRef, holdout }),
  reply: searchDetail,
  run: (caller, input) => withSearches(caller, (searches) => showSearch(searches, input.ref, input)),
});

export const showProgress = operation({
  summary: "Scores by seconds since the search started",
  input: z.object({ ref: searchRef }),
  reply: shaped<ScoreProgress>(() => {
    const curve = shaped<Curve>(() => ({ x: z.array(number), y: z.array(number) }));
    return { trials: curve, best: curve };
  }),
  run: (caller, { ref }) => withSearches(caller, (searches) => readProgress(searches, ref)),
});

function filesOf(caller: Caller, { ref, candidate }: z.output<typeof oneCandidate>): Promise<CandidateFiles> {
  return withSearches(caller, (searches) => new CandidateFiles(searches, ref, candidate));
}

export const showCandidate = operation({
  summary: "One candidate, with its trials and the names of its files",
  input: oneCandidate.extend({ holdout }),
  reply: candidateReply,
  run: async (caller, input) => (await filesOf(caller, input)).detail(input),
});

export const readCandidateFile = operation({
  summary: "A regular file in a candidate's folder",
  input: oneCandidate.extend({ name: z.string().describe("the file's name") }),
  reply: storedFile,
  async run(caller, input) {
    const isText = /\.(py|ts|js|sh|md|log|jsonl)$/.test(input.name);
    return new StoredFile((await filesOf(caller, input)).path(input.name), isText ? "text/plain" : null);
  },
});

export const readHoldoutOutput = operation({
  summary: "The output of a candidate's holdout evaluations; needs the token",
  input: oneCandidate,
  reply: shaped<{ logs: Excerpt[] }>(() => ({
    logs: z.array(shaped<Excerpt>(() => ({ name: string, text: string, omitted: count }))),
  })),
  run: async (caller, input) => ({ logs: (await filesOf(caller, input)).holdoutOutput() }),
});
