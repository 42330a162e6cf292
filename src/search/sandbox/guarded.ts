// What stays hidden even when it lies in a folder that a command may read, such as /opt or a problem's data.
import { isAbsolute, join } from "node:path";
import { findProject } from "../../catalog/project/project";
import { chooseHome } from "../../runs/home";
import { cacheDir, configDir, type Env, userHome } from "../../system/places";
import { assetPath } from "../../system/self";
import type { SearchConfig } from "../settings/config";

const IN_HOME = [
  ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials", ".npmrc", ".pypirc"],
  ...[".claude", ".claude.json", ".codex", ".config", ".cache", ".local/share", ".local/state"],
];
const NAMED_BY = [
  ...["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR", "TMPDIR"],
  ...["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GNUPGHOME", "SSH_AUTH_SOCK", "KUBECONFIG", "NETRC", "HF_TOKEN_PATH"],
  ...["AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS"],
];
/** What root could read as their owner. */
const OF_THE_SYSTEM = ["shadow", "shadow-", "gshadow", "gshadow-", "ssh", "ssl/private", "munge", "krb5.keytab"];

/** The places of keys and logins. A program that is installed in one is still shown. */
export function keyPlaces(env: Env): string[] {
  return [
    ...IN_HOME.map((name) => join(userHome(env), name)),
    ...NAMED_BY.map((name) => env[name] ?? "").filter(isAbsolute),
    ...OF_THE_SYSTEM.map((name) => join("/etc", name)),
    cacheDir(env),
  ];
}

/** Our token, the runs, the searches with their journals, and the bundled problems' answers. Nothing in them is a program. */
export function recordPlaces(config: SearchConfig | undefined, env: Env): string[] {
  const home = chooseHome(undefined, env, () => config && findProject(config.root)?.home);
  const ours = [configDir(env), home.root, ...(Bun.isStandaloneExecutable ? [] : [assetPath("examples", "problems")])];
  if (!config) return ours;
  const database = ["", "-wal", "-shm"].map((suffix) => config.sqlitePath + suffix);
  return [...ours, config.runsDir, ...database];
}
