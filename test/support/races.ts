// An experiment whose score is its `mean` plus noise that depends on the seed and on that mean.
import type { Sandbox } from "./sandbox";

/** A shell line that reports `value`, a shell expression, as the metric `score`. */
export const scoring = (value: string) => `echo '{"type":"metric","name":"score","value":'${value}'}'`;

const NOISE = 'x = sin(s * 12.9898 + m * 78.233) * 43758.5453; printf "%.5f", m + (x - int(x)) / 10';

export const noisyScore = (mean: string) => scoring(`$(awk -v m=${mean} -v s=$ADB_SEED 'BEGIN { ${NOISE} }')`);

export function noisyExperiment(box: Sandbox, before = "") {
  const workload = "params: { mean: 0.5 }\nresults: { score: max }";
  return box.experiment("noisy", `${before}\n${noisyScore("$TRIALBOOK_PARAM_MEAN")}`, workload);
}

/** Each stored run as `mean seed phase`, oldest first. */
export function attempts(box: Sandbox) {
  return box.stored().map((run) => {
    const { params, seed, phase } = run.record();
    return `${params.mean} ${seed} ${phase}`;
  });
}
