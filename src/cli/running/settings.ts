// The flags that say how a batch is executed.
import { type Command, InvalidArgumentError } from "commander";
import { type BatchSettings, MAX_JOBS } from "../../runs/batches";
import { integer } from "../command";

export interface SettingFlags {
  jobs?: number;
  gpus?: string[];
  maxCost?: number;
}

function gpuList(text: string): string[] {
  const gpus = text.split(",").map((gpu) => gpu.trim());
  if (gpus.every((gpu) => /^(0|[1-9]\d*|(GPU|MIG)-[\w/-]+)$/.test(gpu)) && new Set(gpus).size === gpus.length)
    return gpus;
  throw new InvalidArgumentError("Name each GPU once, by number or UUID, such as 0,1.");
}

function dollars(text: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)$/.test(text) && /[1-9]/.test(text)) return Number(text.replace("$", ""));
  throw new InvalidArgumentError("Give US dollars above zero, such as 2.50.");
}

export function withSettingFlags(command: Command): Command {
  return command
    .option("--jobs <n>", "how many runs at a time (default: 1, or one for each GPU)", integer(1, MAX_JOBS))
    .option("--gpus <list>", "give each run one of these GPUs to itself", gpuList)
    .option("--max-cost <usd>", "stop the batch once its llm.call events have cost this much", dollars);
}

/** Only what was given, so that it can override a resumed batch's own. */
export function settingsOf({ jobs, gpus, maxCost }: SettingFlags): BatchSettings {
  return { ...(jobs && { jobs }), ...(gpus && { gpus }), ...(maxCost && { max_cost_usd: maxCost }) };
}
