// A project whose problem works inside the sandbox, and what each recorded call of a real program must come to.
import { expect } from "bun:test";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp } from "../../support/cleanup";
import { Lab } from "../support";
import { type Asked, type Reply, serveModel } from "./model-server";

export const PROGRAMS: Record<string, string> = { "claude-code": "claude", codex: "codex" };

export const solving = (score: number) => ({
  shell: `echo 'echo ${score}' > solution.sh; echo 'Print ${score}' > notes.md; echo written`,
});

export const fixtureOf = (agent: string, name: string) =>
  join(import.meta.dir, "../../fixtures/agents", agent, `${name}.jsonl`);

const parks = (error_kind: string, words: string, retry_at: unknown = null) => ({
  search: { state: "parked", last_error: expect.stringContaining(words), retry_at },
  candidate: { status: "parked", error_kind },
});
const fails = (words: string) => ({
  search: { state: "parked", last_error: expect.stringMatching(`^3 agent calls failed in a row.*${words}`) },
  candidate: { status: "abandoned", error_kind: "error" },
});
const token_usage = { input_tokens: 2000, cache_read_input_tokens: 800, output_tokens: 400 };
const solved = (more: object) => ({
  search: { state: "done" },
  candidate: { status: "passing", error_kind: null, token_usage, total_tokens: 3200, ...more },
});
const SONNET = ["--model", "sonnet"];

const outcomes: [agent: string, name: string, expected: object, flags?: string[]][] = [
  ["claude-code", "solved", solved({ model: "claude-sonnet-5-6", cost_usd: 0.00808, num_turns: 2 }), SONNET],
  ["claude-code", "rate-limit", parks("rate_limited", "429")],
  ["claude-code", "plan-limit", parks("rate_limited", "resets", expect.stringMatching(/^20/))],
  ["claude-code", "no-credit", parks("out_of_credits", "Credit balance is too low")],
  ["claude-code", "bad-login", parks("login_expired", "401")],
  ["claude-code", "bad-request", fails("malformed")],
  [
    "claude-code",
    "over-budget",
    { candidate: { status: "passing", error_kind: "over_budget", cost_usd: 0.01212, total_tokens: 4800 } },
    [...SONNET, "--max-cost", "0.01"],
  ],
  ["codex", "solved", solved({ model: "writer", session_id: expect.any(String) }), ["--model", "writer"]],
  ["codex", "rate-limit", parks("rate_limited", "429")],
  ["codex", "plan-limit", parks("rate_limited", "usage limit", expect.stringMatching(/^20/))],
  ["codex", "no-credit", parks("out_of_credits", "Quota exceeded")],
  ["codex", "bad-login", parks("login_expired", "401")],
  ["codex", "bad-request", fails("malformed")],
];
export const OUTCOMES = outcomes.map(([agent, name, expected, flags = []]) => ({ agent, name, expected, flags }));

export class AgentLab extends Lab {
  constructor(config = "", backend = "files") {
    super({ config, backend });
    this.write({ "hillclimb/problems/p/verifier.sh": '#!/bin/sh\nsh solution.sh > "$HILLCLIMB_RESULT"\n' });
    // Only this folder is searched before the system's, so no agent's program on the machine can be found first.
    this.env.PATH = `${this.root}/tools:/usr/bin:/bin`;
  }

  /** One evaluation, unless the flags say otherwise. */
  search(agent: string, ...flags: string[]) {
    return this.cli(["search", "start", "p", "--agent", agent, "--max-evaluations", "1", ...flags]);
  }

  inHome(files: Record<string, string>) {
    this.write(files, this.env.HOME);
  }

  /** Puts a script on PATH in the place of an agent's program. */
  standIn(program: string, script: string, status = '{"loggedIn": true, "authMethod": "api_key"}') {
    const path = join(this.root, "tools", program);
    this.write({ [program]: `#!/bin/sh\n[ "$1" = auth ] && echo '${status}' && exit\n${script}\n` }, join(path, ".."));
    chmodSync(path, 0o755);
  }

  /** Starts a scripted model, makes it the openai agent's endpoint, and returns the list of what it is asked. */
  model(script: (count: number, asked: Asked) => Reply | Promise<Reply>) {
    const requests: Asked[] = [];
    const server = serveModel((asked) => script(requests.push(asked), asked));
    cleanUp(() => void server.stop(true));
    this.env.OPENAI_BASE_URL = `${server.url}v1`;
    return requests;
  }

  /** The status record, and the first candidate that an agent wrote. */
  outcome() {
    const first = this.events().findLast(({ candidate_id }) => candidate_id === "c001");
    const candidate = { status: first?.status, ...(first?.backend as object) };
    return { search: JSON.parse(this.read("status.json")), candidate };
  }

  /** The project's files that hold this text, without its repository. */
  filesWith(text: string) {
    const paths = [...new Bun.Glob("**").scanSync({ cwd: this.project, absolute: true })];
    return paths.filter((path) => readFileSync(path).includes(text));
  }
}
