import { suggest, TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import type { Settings } from "../settings/settings";
import type { Agent } from "./agent";
import { commandAgent } from "./command";
import { mutateAgent } from "./mutate";
import { variables } from "./program";

const makers: Record<string, (settings: Settings, env: Env) => Agent | Promise<Agent>> = {
  mutate: () => mutateAgent,
  "claude-code": async (settings, env) => (await import("./claude-code")).claudeCodeAgent(settings, env),
  codex: async (settings, env) => (await import("./codex")).codexAgent(settings, env),
  openai: async (settings, env) => (await import("./openai")).openAiAgent(settings, env),
  command: commandAgent,
};

export const AGENT_NAMES = Object.keys(makers);

/** Checks the agent's program and login, and calls no model. Throws, with the remedy, if it could not work. */
export async function createAgent(settings: Settings, env: Env): Promise<Agent> {
  const make = AGENT_NAMES.includes(settings.agent) && makers[settings.agent];
  if (!make) {
    throw new TrialbookError("usage", `there is no agent "${settings.agent}"`, suggest(settings.agent, AGENT_NAMES));
  }
  const missing = make !== makers.mutate && settings.agent_secrets.some((name) => !variables(env)[name]);
  if (missing) {
    // It is not repeated: a key may have been given in place of its name.
    const hint = "Name variables that are set, as in --agent-secret OPENROUTER_API_KEY.";
    throw new TrialbookError("usage", "a variable that is named as the agent's secret is not set", hint);
  }
  return make(settings, env);
}
