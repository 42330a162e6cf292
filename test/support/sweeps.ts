// Small real experiments whose numbers are known, for tests of comparisons.
import type { Sandbox } from "./sandbox";

/** `score` is `gain` plus a noise below 1 that depends on the seed and the params. `loss` falls over five steps. */
const FIT = String.raw`awk -v gain="$TRIALBOOK_PARAM_GAIN" -v width="$TRIALBOOK_PARAM_WIDTH" -v seed="$ADB_SEED" 'BEGIN {
  score = gain + (seed * seed * 37 + seed * width * 11 + seed * gain * 130) % 100 / 100
  for (step = 1; step <= 5; step++)
    printf "{\"type\":\"metric\",\"name\":\"loss\",\"value\":%.4f,\"step\":%d}\n", 20 / (step + score), step
  printf "{\"type\":\"metric\",\"name\":\"score\",\"value\":%.2f}\n", score
}'`;

export function fitExperiment(box: Sandbox, id = "fit", comment = "") {
  return box.experiment(
    id,
    `${FIT}\n# ${comment}`,
    "params: {gain: 0, width: 1, depth: 3}\nresults: {score: max, loss: min}\n",
  );
}

/** Of the instances q0 to q11, the short prompt passes q0 to q2, and the long one all but q0. Seed 2 loses q5. */
const QUIZ = String.raw`for q in 0 1 2 3 4 5 6 7 8 9 10 11; do
  if [ "$TRIALBOOK_PARAM_PROMPT" = short ]; then ok=$((q < 3)); else ok=$((q > 0)); fi
  [ "$ADB_SEED $q" = "2 5" ] && ok=NaN
  printf '{"type":"message","from":"model","channel":"instance:q%s","content":"%s answer to q%s"}\n' $q "$TRIALBOOK_PARAM_PROMPT" $q
  printf '{"type":"agent.event","agent":"judge","kind":"instance","data":{"id":"q%s","scores":{"correct":%s}}}\n' $q $ok
done`;

export function quizExperiment(box: Sandbox) {
  box.experiment("quiz", QUIZ, "params: {prompt: short}\nresults: {instance/correct: max}\n");
}

export function sweep(box: Sandbox, id: string, replicates: number, ...grids: string[]) {
  const flags = grids.flatMap((grid) => ["--grid", grid]);
  return box.ok(["run", id, ...flags, "--replicates", String(replicates), "--jobs", "2", "--quiet"]);
}
