// What a search needs of this machine and this project. It is checked before a start or a resume records anything.
import { type GpuSettings, withGpus } from "../../system/gpus/choice";
import type { Env } from "../../system/places";
import { requireSlurm } from "../../system/slurm/commands";
import type { Agent } from "../agents/agent";
import { createAgent } from "../agents/agents";
import { loadTemplates, type Templates } from "../prompts/templates";
import type { Candidate } from "../records/candidate";
import { isGiven } from "../records/spending";
import type { Confinement } from "../sandbox/reach";
import { openSandbox } from "../sandbox/sandbox";
import type { SearchConfig } from "../settings/config";
import type { Settings } from "../settings/settings";

export interface Equipment {
  agent: Agent;
  templates: Templates;
  confine: Confinement | undefined;
  /** The names of the variables that hold its keys. */
  agentSecrets: string[];
  /** With `gpus` as they are for this process. */
  placing: Settings["placing"] & GpuSettings;
}

/**
 * On a problem `mutate` goes without the sandbox, unless it is to run code that another agent left among the
 * `candidates`. On a tree, the sandbox is also what keeps a command from the live files.
 */
export async function equipment(
  config: SearchConfig,
  settings: Settings,
  candidates: Candidate[] | "tree",
  env: Env,
): Promise<Equipment> {
  const templates = loadTemplates(config);
  const agent = await createAgent(settings, env);
  const untrusted =
    !agent.builtIn || candidates === "tree" || candidates.some((one) => !isGiven(one) && one.backend.name !== "mutate");
  const confine = settings.sandbox && untrusted ? openSandbox(config, env) : undefined;
  if (settings.placing.slurm) for (const program of ["sbatch", "squeue"]) requireSlurm(program, env);
  const placing = await withGpus(settings.placing, env);
  return { agent, templates, confine, agentSecrets: settings.agent_secrets, placing };
}
