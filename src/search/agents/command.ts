// The `command` agent: any program, run by `sh -c`.
import { join } from "node:path";
import { TrialbookError } from "../../system/errors";
import { isObject, type JsonObject, tryParseObject } from "../../system/json";
import type { Env } from "../../system/places";
import { Secrets } from "../../system/secrets";
import type { Settings } from "../settings";
import type { Agent, Usage } from "./agent";
import { runProgram } from "./program";

/** EX_TEMPFAIL. */
const RATE_LIMITED = 75;
const TOKEN_KINDS = ["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

const isAmount = (value: unknown): value is number => Number.isFinite(value) && (value as number) >= 0;

/** What a `result` event says, in the shape that Claude Code prints. */
function usageOf(event: JsonObject): Usage {
  const cost = event.total_cost_usd ?? event.cost_usd;
  const counts = Object.entries(isObject(event.usage) ? event.usage : {});
  const tokens = counts.filter(
    ([kind, count]) => TOKEN_KINDS.includes(kind) && isAmount(count) && Number.isInteger(count),
  );
  return {
    ...(isAmount(cost) && { cost_usd: cost }),
    ...(tokens.length > 0 && { token_usage: Object.fromEntries(tokens) as Record<string, number> }),
  };
}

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
  return {
    operators: ["draft", "debug", "improve", "ensemble", "tune"],
    builtIn: false,
    async run(call) {
      const variables = {
        ...call.env,
        HILLCLIMB_SOLUTION: join(call.dir, call.solution),
        TRIALBOOK_CANDIDATE: call.candidateId,
        TRIALBOOK_OPERATOR: call.operator,
        TRIALBOOK_MODEL: call.model,
      };
      const { exitCode, cutShort, complaint } = await runProgram(
        call,
        ["/bin/sh", "-c", command],
        variables,
        (text) => {
          const event = text.startsWith("{") ? tryParseObject(text) : undefined;
          call.emit(typeof event?.type === "string" ? event : { type: "stdout", text });
          if (event?.type === "result") call.report(usageOf(event));
        },
      );
      if (cutShort || exitCode === 0) return cutShort;
      const detail = complaint && `: ${complaint}`;
      return exitCode === RATE_LIMITED
        ? { kind: "rate_limited", message: `the agent hit a rate limit${detail}` }
        : { kind: "error", message: `the agent exited with ${exitCode}${detail}` };
    },
  };
}
