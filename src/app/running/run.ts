// Starts a batch: of an experiment as it is now, or of what an earlier batch is missing.

import { operation } from "../operation";
import { dispatch, startedBatch } from "./dispatch";
import { concernsAbout, confirmAll } from "./guards";
import { planRemainder, planRuns, resumeRequest, runRequest } from "./request";

export const startRuns = operation({
  summary: "Start a batch of runs",
  input: runRequest,
  reply: startedBatch,
  async run(caller, input) {
    const plan = await planRuns(caller, input);
    return dispatch(caller, plan, await confirmAll(caller, await concernsAbout(caller, plan, input), input.yes));
  },
});

export const resumeBatch = operation({
  summary: "Start what a batch is missing, as a new batch",
  input: resumeRequest,
  reply: startedBatch,
  run: async (caller, input) => dispatch(caller, await planRemainder(caller, input)),
});
