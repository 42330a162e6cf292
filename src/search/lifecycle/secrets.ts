// All that is masked in a search's records and prompts.
import type { Env } from "../../system/places";
import { looksSecret } from "../../system/secrets";

/** The passwords in the addresses of the project's git remotes, and user names that are long enough to be tokens. */
function remoteTokens(root: string, env: Env): Env {
  const git = Bun.which("git", { PATH: env.PATH });
  const listed = git && Bun.spawnSync([git, "config", "--get-regexp", "^remote\\..*url$"], { cwd: root, env }).stdout;
  const logins = String(listed ?? "").matchAll(/:\/\/([^/\s]+)@/g);
  const tokens = logins.map(([, login = ""]) => login.slice(login.indexOf(":") + 1));
  return Object.fromEntries(tokens.map((token, index) => [`GIT_REMOTE_${index + 1}_TOKEN`, token]));
}

/** The environment with each further secret under a name that marks it as one, so that it is masked and kept from solutions. */
export function withMarkedSecrets(root: string, agentSecrets: string[], env: Env): Env {
  const marked = Object.entries({ ...remoteTokens(root, env), ...env }).map(([name, value]) => {
    const isUnmarked = agentSecrets.includes(name) && !looksSecret(name);
    return [isUnmarked ? `${name}_SECRET` : name, value];
  });
  return Object.fromEntries(marked);
}
