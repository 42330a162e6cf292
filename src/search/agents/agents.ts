import { suggest, TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import type { Settings } from "../settings";
import type { Agent } from "./agent";
import { commandAgent } from "./command";
import { mutateAgent } from "./mutate";

/** Each throws if the agent could not work, so that this is known before a search starts. */
const makers: Record<string, (settings: Settings, env: Env) => Agent | Promise<Agent>> = {
  mutate: () => mutateAgent,
  command: commandAgent,
};

export const AGENT_NAMES = Object.keys(makers);

export async function createAgent(settings: Settings, env: Env): Promise<Agent> {
  const make = AGENT_NAMES.includes(settings.agent) && makers[settings.agent];
  if (make) return make(settings, env);
  throw new TrialbookError("usage", `there is no agent "${settings.agent}"`, suggest(settings.agent, AGENT_NAMES));
}
