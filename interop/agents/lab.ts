// A project whose searches run the real programs: an empty home, a cleared environment, made-up keys, and a network
// namespace with only loopback, where the scripted model listens.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { AgentLab } from "../../test/search/agents/support";
import { executable } from "../../test/support/sandbox";
import { until } from "../../test/support/until";

export const KEY = "made-up-key-0123456789-abcdefghij";
const PORT = 8399;
const ORIGIN = `http://127.0.0.1:${PORT}`;

/** How Anthropic refuses a subscription that is used up. */
export const planLimit = (seconds: number) => ({
  status: 429,
  error: { type: "rate_limit_error", message: "Slow down." },
  headers: {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": `now+${seconds}`,
  },
});

export class RealLab extends AgentLab {
  private namespace = "";

  /** `login` is where the made-up key is put: in a variable, or in the file that the program's own login writes. */
  static async start(replies: object[], login: "variable" | "file" | "none" = "variable", config = "") {
    const lab = new RealLab(config);
    lab.env.PATH = `${process.env.INTEROP_AGENTS}:/usr/bin:/bin:/usr/sbin`;
    lab.env.ANTHROPIC_BASE_URL = ORIGIN;
    lab.inHome({ ".codex/config.toml": `openai_base_url = "${ORIGIN}/v1"\n` });
    if (login === "variable") Object.assign(lab.env, { ANTHROPIC_API_KEY: KEY, CODEX_API_KEY: KEY });
    if (login === "file") {
      const claudeAiOauth = { accessToken: KEY, expiresAt: Date.now() + 86_400_000, scopes: ["user:inference"] };
      lab.inHome({
        ".claude/.credentials.json": JSON.stringify({ claudeAiOauth }),
        ".codex/auth.json": JSON.stringify({ auth_mode: "apikey", OPENAI_API_KEY: KEY }),
      });
    }
    lab.script(replies);
    const server = [process.execPath, join(import.meta.dir, "server.ts"), lab.root, String(PORT)];
    const { child, output } = lab.spawn([
      "unshare",
      "--net",
      "sh",
      "-c",
      'ip link set lo up && exec "$@"',
      "sh",
      ...server,
    ]);
    await until(() => output.stdout.includes("ready"));
    lab.namespace = `/proc/${child.pid}/ns/net`;
    return lab;
  }

  script(replies: object[]) {
    this.write({ "replies.json": JSON.stringify(replies) }, this.root);
  }

  override start(args: string[]) {
    return this.spawn(["nsenter", `--net=${this.namespace}`, executable, ...args]);
  }

  requests() {
    const lines = readFileSync(join(this.root, "requests.jsonl"), "utf8").trim().split("\n");
    return lines.map((line) => JSON.parse(line));
  }

  /** Makes the program's first call leave what it prints, and returns a function that saves that as a fixture. */
  tap(program: string) {
    const raw = join(this.root, "raw.jsonl");
    const real = `"${process.env.INTEROP_AGENTS}/${program}" "$@"`;
    const tapped = `[ "$1" = auth -o "$1" = login -o -e ${raw} ] || exec > >(trap '' INT; tee ${raw})`;
    this.write({ [`tap/${program}`]: `#!/bin/bash\n${tapped}\nexec ${real}\n` }, this.root);
    Bun.spawnSync(["chmod", "+x", join(this.root, "tap", program)]);
    this.env.PATH = `${this.root}/tap:${this.env.PATH}`;
    return (path: string) => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, readFileSync(raw, "utf8").replaceAll(this.root, "/lab"));
    };
  }
}
