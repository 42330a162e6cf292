// The `codex` agent: the installed `codex exec`. Its events are saved in the shapes that Claude Code prints.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, TrialbookError } from "../../system/errors";
import { ifPresent } from "../../system/files";
import type { JsonObject } from "../../system/formats/json";
import { type Env, userHome } from "../../system/places";
import { modelsOf, OPERATORS, type Settings } from "../settings/settings";
import type { Agent, AgentCall, AgentFailure } from "./agent";
import { refusal } from "./failures";
import { type LoginFile, loginIn, loginSecrets, PrivateFolder } from "./login";
import { askProgram, exitMessage, findProgram, type ProgramEnd, runProgram, variables } from "./program";
import { costOf, fieldsOf, openAiTokens, priceOf, requirePrices, textOf } from "./usage";

const ARGUMENTS = ["exec", "--json", "--ephemeral", "--skip-git-repo-check"];
/** What says which model answers, and where. Tools, hooks and instructions stay behind. */
const CARRIED = ["model", "model_provider", "model_reasoning_effort", "openai_base_url"];

const said = (role: string, block: JsonObject): JsonObject => ({ type: role, message: { role, content: [block] } });

function translated(event: JsonObject): JsonObject {
  const item = fieldsOf(event.item);
  const { id = null, text = null, command = null, changes = null } = item;
  switch (`${event.type} ${item.type}`) {
    case "item.completed agent_message":
      return said("assistant", { type: "text", text });
    case "item.completed reasoning":
      return said("assistant", { type: "thinking", thinking: text });
    case "item.started command_execution":
      return said("assistant", { type: "tool_use", id, name: "Bash", input: { command } });
    case "item.completed command_execution":
      return said("user", { type: "tool_result", tool_use_id: id, content: textOf(item.aggregated_output) });
    case "item.completed file_change":
      return said("assistant", { type: "tool_use", id, name: "Edit", input: { changes } });
    case "item.completed error":
      return { type: "error", message: textOf(item.message) };
    default:
      return event;
  }
}

/** Follows one call's events. */
class Turn {
  private begun = false;
  private completed = false;
  /** The last error since the model last answered. */
  private error = "";

  constructor(
    private readonly call: AgentCall,
    private readonly settings: Settings,
    private readonly model: string,
  ) {}

  readonly onEvent = (event: JsonObject): undefined => {
    const { call, model } = this;
    call.emit(translated(event));
    if (event.type === "thread.started") call.report({ model, session_id: textOf(event.thread_id) });
    if (event.type === "error") this.error = textOf(event.message);
    if (event.type === "turn.failed") this.error = textOf(fieldsOf(event.error).message);
    if (event.item && fieldsOf(event.item).type !== "error") {
      // Tokens are counted only when the turn completes. This much shows that one which fails was not free.
      if (!this.begun) call.report({ num_turns: 1 });
      this.begun = true;
      this.error = "";
    }
    if (event.type !== "turn.completed") return;
    this.completed = true;
    const { input_tokens, cached_input_tokens, output_tokens } = fieldsOf(event.usage);
    const token_usage = openAiTokens(input_tokens, cached_input_tokens, output_tokens);
    call.report({ token_usage, cost_usd: costOf(token_usage, priceOf(this.settings, model)) });
  };

  failure(end: ProgramEnd): AgentFailure | undefined {
    const refused = refusal(this.error || exitMessage("codex", end));
    // It waits out a rate limit by itself, for as long as the provider asks.
    if (end.ended?.kind === "timeout" && this.error && refused.kind === "rate_limited") return refused;
    return end.ended ?? (this.completed && end.exitCode === 0 ? undefined : refused);
  }
}

/** The part of the user's config.toml that a call in the sandbox gets, and the provider that it names. */
function readConfig(home: string): { config: JsonObject; provider: JsonObject } {
  const path = join(home, "config.toml");
  try {
    const all = fieldsOf(Bun.TOML.parse(ifPresent(() => readFileSync(path, "utf8")) ?? ""));
    const config = Object.fromEntries(Object.entries(all).filter(([key]) => CARRIED.includes(key)));
    const name = textOf(all.model_provider);
    const provider = fieldsOf(all.model_providers)[name];
    if (provider) config.model_providers = { [name]: provider };
    return { config, provider: fieldsOf(provider) };
  } catch (error) {
    throw new TrialbookError("invalid", `${path}: ${messageOf(error)}`, 'Mend it; "codex doctor" checks it.');
  }
}

export async function codexAgent(settings: Settings, env: Env): Promise<Agent> {
  const program = findProgram("codex", "@openai/codex", env);
  const home = env.CODEX_HOME || join(userHome(env), ".codex");
  const { config, provider } = readConfig(home);
  const auth: LoginFile = {
    path: join(home, "auth.json"),
    keys: ["auth_mode", "OPENAI_API_KEY", "tokens", "last_refresh"],
    renewed: "tokens",
  };
  const ownProvider = (config.model_provider ?? "openai") !== "openai" && !provider.requires_openai_auth;
  const keyName = ownProvider ? textOf(provider.env_key) : "CODEX_API_KEY";
  const own = variables(env, (name) => name === keyName);

  async function findLogin(): Promise<string> {
    if (own[keyName]) return keyName;
    if (ownProvider && !keyName) return `the provider ${config.model_provider}`;
    if (!ownProvider && Object.keys(loginIn(auth)).length > 0) return auth.path;
    // Only outside the sandbox can it reach the system's keyring.
    const asked = ownProvider || settings.sandbox ? undefined : await askProgram([program, "login", "status"], env);
    if (asked?.succeeded) return "the keyring";
    const hint = ownProvider
      ? `Set ${keyName}.`
      : `Run "codex login" so that it writes ${auth.path}, or set ${keyName}.`;
    throw new TrialbookError("conflict", "codex is not logged in", hint);
  }

  const login = await findLogin();
  const modelFor = (named: string): string => named || textOf(config.model);
  requirePrices(settings, modelsOf(settings).map(modelFor));
  return {
    operators: [...OPERATORS, "tune"],
    builtIn: false,
    description: `${program}, logged in by ${login}`,
    secrets: {
      ...loginSecrets([auth]),
      PROVIDER_KEY: own[keyName],
      PROVIDER_TOKEN: textOf(provider.experimental_bearer_token),
    },
    async run(call) {
      using folder = call.confine && new PrivateFolder(call.supervisor.scratch, [auth]);
      const exec = [program, ...ARGUMENTS, ...(call.model ? [`--model=${call.model}`] : [])];
      const turn = new Turn(call, settings, modelFor(call.model));
      const { onEvent } = turn;
      if (!folder) {
        const command = [...exec, "--sandbox=workspace-write", "-"];
        return turn.failure(await runProgram(call, { command, env: own, onEvent }));
      }
      writeFileSync(join(folder.path, "config.toml"), Bun.TOML.stringify(config));
      // It makes no helper programs, such as apply_patch, in a home that lies under its temporary folder.
      const temporary = join(folder.path, "scratch");
      mkdirSync(temporary);
      const end = await runProgram(call, {
        // Ours takes the place of its own sandbox, which hides nothing from reading.
        command: ["env", `TMPDIR=${temporary}`, ...exec, "--dangerously-bypass-approvals-and-sandbox", "-"],
        env: { ...own, CODEX_HOME: folder.path },
        needs: { write: [folder.path], programs: [program] },
        onEvent,
      });
      return folder.judge(turn.failure(end));
    },
  };
}
