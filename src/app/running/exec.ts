// Records any command, where it stands.

import { z } from "zod";
import { planCommand } from "../../runner/planning/plan-command";
import { flag, text, texts, wholeNumber } from "../input";
import { operation } from "../operation";
import { dispatch, startedBatch } from "./dispatch";
import { gpuPlacing, gpuSettings } from "./placing";

export const execCommand = operation({
  summary: "Record any command, where it stands",
  input: z.object({
    argv: z.array(z.string()).min(1).describe("the program and its arguments"),
    name: text("what to file the run under (default: the script's name)"),
    typed_params: texts("a param to record with it, as NAME=VALUE"),
    seed: wholeNumber("the seed to record, and to give it as $ADB_SEED (default: an unused one)", 0),
    patterns: texts("named groups become metrics, and `step` their step"),
    auto: flag("record what it logs with MLflow, TensorBoard, W&B or Inspect, and printed lines such as loss=0.5"),
    mlflow: flag("record what the command logs with MLflow"),
    mlflow_split: flag("the same, and make each of its MLflow runs a run of its own"),
    tensorboard: flag("record what it logs with TensorBoard"),
    wandb: flag("record what it logs with W&B, which is kept offline"),
    ...gpuPlacing.shape,
  }),
  reply: startedBatch,
  async run(caller, { argv, name, seed, typed_params: assignments = [], mlflow_split, ...rest }) {
    const { cwd, project, home, env } = caller;
    const { patterns, auto, mlflow, tensorboard, wandb, ...placed } = rest;
    const capture = { patterns, auto, tensorboard, wandb, mlflow: mlflow_split ? { split: true } : mlflow };
    const request = { argv, cwd, project: project?.name ?? null, name, seed, assignments, capture };
    const settings = gpuSettings(placed);
    const plan = await planCommand(home, request, env);
    Object.assign(plan.template.settings, settings);
    return dispatch(caller, plan);
  },
});
