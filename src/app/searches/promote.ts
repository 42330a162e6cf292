import { z } from "zod";
import { text, texts } from "../input";
import { operation } from "../operation";
import { number, shaped, string, strings } from "../reply";
import type { Promotion } from "./promotion";
import { promoteSearch } from "./promotion";
import { searchRef } from "./read";

export const promoteCandidate = operation({
  summary: "Make a candidate an experiment",
  input: z.object({
    ref: searchRef,
    candidate: text("another candidate than the selected one, such as the baseline c000"),
    slug: text("the experiment's slug (default: from the problem and the candidate)"),
    title: text("the experiment's title"),
    based_on: texts("a parent experiment (default: the one that was searched)"),
  }),
  reply: shaped<Promotion>(() => ({
    experiment: string,
    search: string,
    candidate_id: string,
    val_score: number,
    warnings: strings,
  })),
  run: (caller, { ref, based_on, ...rest }) =>
    promoteSearch(caller.requireProject(), ref, { ...rest, basedOn: based_on }, caller.env),
});
