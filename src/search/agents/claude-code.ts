// The `claude-code` agent: the installed `claude`, in print mode.
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TrialbookError } from "../../system/errors";
import { type Json, type JsonObject, tryParseObject } from "../../system/formats/json";
import { type Env, userHome } from "../../system/places";
import { OPERATORS, type Settings } from "../settings/settings";
import type { Agent, AgentCall, AgentFailure } from "./agent";
import { agentFailure, overBudget, refusal } from "./failures";
import { type LoginFile, loginSecrets, PrivateFolder } from "./login";
import { askProgram, exitMessage, findProgram, type ProgramEnd, runProgram, variables } from "./program";
import { amountOf, fieldsOf, resultUsage, sumTokens, textOf } from "./usage";

/** They are allowed by name, since the mode that allows everything is refused to root. */
const TOOLS = "Bash,Read,Write,Edit,Glob,Grep";
const ARGUMENTS = [
  ...["--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"],
  ...["--safe-mode", "--strict-mcp-config", "--permission-mode", "dontAsk", "--tools", TOOLS, "--allowedTools", TOOLS],
];
/** It would try a refused key ten times, over minutes. The first tries may renew a login. */
const REFUSALS_TO_END = 3;

/** Follows one call's events. */
class Session {
  /** By message id: each block of a message comes as an event of its own, with the same counts. */
  private readonly turns = new Map<string, Json | undefined>();
  private result: JsonObject | undefined;
  private resetsAt: Date | undefined;
  /** The statuses of the requests that have failed since the last answer. */
  private retries: unknown[] = [];

  constructor(private readonly call: AgentCall) {}

  readonly onEvent = (event: JsonObject): AgentFailure | undefined => {
    const { call } = this;
    const message = fieldsOf(event.message);
    call.emit(event);
    if (event.subtype === "init") call.report({ model: textOf(event.model), session_id: textOf(event.session_id) });
    if (event.type === "assistant" && message.model !== "<synthetic>") {
      const isNew = !this.turns.has(textOf(message.id));
      this.turns.set(textOf(message.id), message.usage);
      this.retries = [];
      if (isNew) call.report({ num_turns: this.turns.size, token_usage: sumTokens([...this.turns.values()]) });
    }
    const { status, resetsAt } = fieldsOf(event.rate_limit_info);
    if (status === "rejected" && amountOf(resetsAt)) this.resetsAt = new Date(Number(resetsAt) * 1000);
    if (event.type === "result") this.takeResult(event);
    if (event.subtype !== "api_retry") return undefined;
    this.retries.push(event.error_status);
    const refused = this.retries.filter((code) => code === 401).length >= REFUSALS_TO_END;
    return refused ? agentFailure("login_expired", "the API answered 401") : undefined;
  };

  /** The counts by model are whole, while `usage` leaves out a turn that went over the budget. */
  private takeResult(event: JsonObject): void {
    this.result = event;
    const byModel = Object.values(fieldsOf(event.modelUsage)).map(fieldsOf);
    const counts = byModel.map((one) => ({
      input_tokens: one.inputTokens,
      output_tokens: one.outputTokens,
      cache_creation_input_tokens: one.cacheCreationInputTokens,
      cache_read_input_tokens: one.cacheReadInputTokens,
    }));
    const { cost_usd, token_usage } = resultUsage(event);
    this.call.report({ cost_usd, token_usage: sumTokens(counts) ?? token_usage });
  }

  failure(end: ProgramEnd): AgentFailure | undefined {
    const { result } = this;
    if (end.ended?.kind === "timeout" && this.retries.at(-1) === 429) {
      return agentFailure("rate_limited", "the API answered 429 until the time was up", this.resetsAt);
    }
    if (end.ended) return end.ended;
    if (!result) return refusal(exitMessage("claude", end));
    if (!result.is_error) return undefined;
    if (result.subtype === "error_max_budget_usd") return overBudget(this.call);
    const said = textOf(result.result) || [result.errors].flat().map(textOf).join("; ") || exitMessage("claude", end);
    return refusal(said, result.api_error_status, this.resetsAt);
  }
}

function loginFiles(env: Env): LoginFile[] {
  const folder = env.CLAUDE_CONFIG_DIR || join(userHome(env), ".claude");
  return [
    { path: join(folder, ".credentials.json"), keys: ["claudeAiOauth"], renewed: "claudeAiOauth" },
    { path: join(env.CLAUDE_CONFIG_DIR || userHome(env), ".claude.json"), keys: ["primaryApiKey"] },
  ];
}

/** The kind of login that the program finds where a call will run. */
async function checkLogin(program: string, { sandbox }: Settings, env: Env): Promise<string> {
  using folder = sandbox ? new PrivateFolder(env.TMPDIR ?? tmpdir(), loginFiles(env)) : undefined;
  const place = folder && { CLAUDE_CONFIG_DIR: folder.path };
  const { stdout, stderr } = await askProgram([program, "auth", "status"], { ...env, ...place });
  const status = tryParseObject(stdout);
  if (status?.loggedIn) return textOf(status.authMethod);
  if (!status) {
    const hint = "Update it: npm install -g @anthropic-ai/claude-code";
    throw new TrialbookError("io", `"claude auth status" failed: ${(stderr || stdout).split("\n")[0]}`, hint);
  }
  const hint = 'Run "claude auth login", or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN.';
  throw new TrialbookError("conflict", "claude is not logged in", hint);
}

export async function claudeCodeAgent(settings: Settings, env: Env): Promise<Agent> {
  const program = findProgram("claude", "@anthropic-ai/claude-code", env);
  const login = await checkLogin(program, settings, env);
  const own = variables(env, (name) => /^(ANTHROPIC_|CLAUDE_CODE_OAUTH_TOKEN$)/.test(name));
  return {
    operators: [...OPERATORS, "tune"],
    builtIn: false,
    description: `${program}, logged in by ${login}`,
    secrets: loginSecrets(loginFiles(env)),
    async run(call) {
      using folder = call.confine && new PrivateFolder(call.supervisor.scratch, loginFiles(env));
      const session = new Session(call);
      const end = await runProgram(call, {
        command: [
          ...[program, ...ARGUMENTS],
          ...(call.model ? [`--model=${call.model}`] : []),
          ...(call.costLimit ? [`--max-budget-usd=${call.costLimit}`] : []),
        ],
        env: { ...own, DISABLE_AUTOUPDATER: "1", ...(folder && { CLAUDE_CONFIG_DIR: folder.path }) },
        needs: folder && { write: [folder.path] },
        interruptible: true,
        onEvent: session.onEvent,
      });
      return folder ? folder.judge(session.failure(end)) : session.failure(end);
    },
  };
}
