import { z } from "zod";
import { diffRuns } from "../../query/run/diff";
import { runId } from "../input";
import type { IndexedCaller } from "../operation";
import { operation } from "../operation";
import { diffReply } from "./replies";

export const diffTwoRuns = operation({
  summary: "What differs between two runs",
  input: z.object({ a: runId, b: z.string().describe("the other run's") }),
  reply: diffReply,
  run: ({ index }: IndexedCaller, { a, b }) => diffRuns(index.reader, a, b),
});
