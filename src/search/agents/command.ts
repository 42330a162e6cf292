// The `command` agent: any program, run by `sh -c`.
import { join } from "node:path";
import { TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import { Secrets } from "../../system/secrets";
import { OPERATORS, type Settings } from "../settings/settings";
import type { Agent } from "./agent";
import { agentFailure } from "./failures";
import { exitMessage, runProgram, variables } from "./program";
import { resultUsage } from "./usage";

/** EX_TEMPFAIL. */
const RATE_LIMITED = 75;

export function commandAgent({ agent_command: command }: Settings, env: Env): Agent {
  if (!command?.trim()) {
    const hint = "Give --agent-command 'SH', or set agent_command in the config.";
    throw new TrialbookError("usage", "the command agent has no command", hint);
  }
  const secret = new Secrets(env).foundIn(command);
  if (secret) {
    const message = `the agent's command holds the value of ${secret}, and would be recorded`;
    throw new TrialbookError("usage", message, `Put the command in single quotes, so that it says $${secret}.`);
  }
  const named = [...command.matchAll(/\$\{?(\w+)/g)].map(([, name]) => name);
  return {
    operators: [...OPERATORS, "tune"],
    builtIn: false,
    description: command,
    async run(call) {
      const end = await runProgram(call, {
        command: ["/bin/sh", "-c", command],
        env: {
          ...variables(env, (name) => named.includes(name)),
          ...(!call.tree && { HILLCLIMB_SOLUTION: join(call.dir, call.solution) }),
          TRIALBOOK_CANDIDATE: call.candidateId,
          TRIALBOOK_OPERATOR: call.operator,
          TRIALBOOK_MODEL: call.model,
          TRIALBOOK_MAX_COST_USD: call.costLimit?.toString(),
        },
        onEvent(event) {
          call.emit(event);
          if (event.type === "result") call.report(resultUsage(event));
          return undefined;
        },
      });
      if (end.ended || end.exitCode === 0) return end.ended;
      if (end.exitCode === RATE_LIMITED) return agentFailure("rate_limited", end.complaint);
      return agentFailure("error", exitMessage("the agent", end));
    },
  };
}
