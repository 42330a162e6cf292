// All that is masked in a search's records and prompts.
import type { Env } from "../system/places";
import { Secrets } from "../system/secrets";
import type { Agent } from "./agents/agent";
import type { Settings } from "./settings";

/** The passwords in the addresses of the project's git remotes, and user names that are long enough to be tokens. */
function remoteTokens(root: string, env: Env): Env {
  const git = Bun.which("git", { PATH: env.PATH });
  const listed = git && Bun.spawnSync([git, "config", "--get-regexp", "^remote\\..*url$"], { cwd: root, env }).stdout;
  const logins = String(listed ?? "").matchAll(/:\/\/([^/\s]+)@/g);
  const tokens = logins.map(([, login = ""]) => login.slice(login.indexOf(":") + 1));
  return Object.fromEntries(tokens.map((token, index) => [`GIT_REMOTE_${index + 1}_TOKEN`, token]));
}

export function searchSecrets(root: string, { agent_secrets }: Settings, agent: Agent, env: Env): Secrets {
  return new Secrets({ ...remoteTokens(root, env), ...agent.secrets, ...env }, agent_secrets);
}
