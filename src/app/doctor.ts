// Looks at what Trialbook needs of this machine, and says how to mend what is missing.

import { existsSync, mkdtempSync, rmdirSync, statfsSync } from "node:fs";
import { dirname, join } from "node:path";
import prettyBytes from "pretty-bytes";
import { z } from "zod";
import type { Project } from "../catalog/project/project";
import { closedFolders, unreadableRuns } from "../runs/access";
import type { Home } from "../runs/home";
import { AGENT_NAMES, createAgent } from "../search/agents/agents";
import { findPython } from "../search/problems/python";
import { openSandbox } from "../search/sandbox/sandbox";
import { loadSearchConfig, type SearchConfig } from "../search/settings/config";
import { DEFAULT_SETTINGS, layered } from "../search/settings/settings";
import { git } from "../source/git";
import { messageOf, TrialbookError, toTrialbookError } from "../system/errors";
import { cacheDir, type Env } from "../system/places";
import { plural } from "../text/format";
import type { Caller } from "./operation";
import { operation } from "./operation";
import { boolean, shaped, string, stringOrNull } from "./reply";

export interface Check {
  name: string;
  /** With a `warning`, only what `needed_for` names will not work. */
  status: "ok" | "warning" | "error";
  needed_for: string;
  message: string;
  hint: string | null;
}

export interface Diagnosis {
  /** False if any check is an `error`. */
  ok: boolean;
  checks: Check[];
}

const LEAST_FREE_BYTES = 50e6;

/** `look` says what it found, or throws what is wrong. */
async function check(
  name: string,
  needed_for: string,
  otherwise: "warning" | "error",
  look: () => string | Promise<string>,
): Promise<Check> {
  try {
    return { name, status: "ok", needed_for, message: await look(), hint: null };
  } catch (error) {
    const { message, hint } = toTrialbookError(error);
    return { name, status: otherwise, needed_for, message, hint };
  }
}

/** Really writes, as permissions do not tell of a quota or a read-only mount. A folder that is absent stays so. */
function writable(folder: string, hint: string): string {
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    rmdirSync(mkdtempSync(join(nearest, ".doctor-")));
  } catch (error) {
    throw new TrialbookError("io", `cannot write to ${folder}: ${messageOf(error).replace(/, mkdtemp.*/, "")}`, hint);
  }
  const { bavail, bsize } = statfsSync(nearest);
  const free = `${prettyBytes(bavail * bsize)} free`;
  if (bavail * bsize < LEAST_FREE_BYTES) throw new TrialbookError("io", `${folder} has only ${free}`, hint);
  return `${folder} (${nearest === folder ? "" : "made on first use, "}${free})`;
}

function refuseAny({ root }: Home, paths: string[], verb: string, noun: string): void {
  if (paths.length === 0) return;
  const message = `you cannot ${verb} ${plural(paths.length, noun)}, such as ${paths[0]}`;
  throw new TrialbookError("io", message, `To share them with the group, their owner runs: chmod -R g+rwX ${root}`);
}

async function checkHome(caller: Caller): Promise<Check> {
  const writing = await check("home", "recording runs", "error", () => {
    const found = writable(caller.home.root, "Mend that folder, or choose another with --home or $ADB_HOME.");
    refuseAny(caller.home, closedFolders(caller.home), "write to", "folder");
    return found;
  });
  if (writing.status !== "ok") return writing;
  return check("home", "seeing every run", "warning", () => {
    refuseAny(caller.home, unreadableRuns(caller.home), "read", "run");
    return writing.message;
  }).then((reading) => (reading.status === "ok" ? writing : reading));
}

async function lookAtGit(project: Project | undefined, env: Env): Promise<string> {
  const version = (await git(["--version"], "/", env))?.trim();
  if (!version) throw new TrialbookError("not_found", "there is no git that works", "Install the git package.");
  if (!project || (await git(["rev-parse", "HEAD"], project.root, env))) return version;
  const hint = 'Run "git init" there and commit. If that is done, "git status" says why git refuses.';
  throw new TrialbookError("not_found", `git finds no commit in ${project.root}`, hint);
}

async function lookAtPython(project: Project | undefined, env: Env): Promise<string> {
  const { executable, version } = await findPython(project?.root ?? "/", "a problem with .py files", { env });
  if (Bun.spawnSync([executable, "-I", "-c", "import venv, ensurepip"], { env }).success)
    return `Python ${version}, ${executable}`;
  const message = `${executable} works, but cannot make environments for problems that have requirements`;
  throw new TrialbookError("not_found", message, "Install Python's venv module (python3-venv on Debian).");
}

/** An agent that the settings name must work. The others are there to be chosen. */
function checkAgents(config: SearchConfig | undefined, env: Env): Promise<Check>[] {
  const settings = layered(config?.settings);
  return AGENT_NAMES.filter((agent) => agent === settings.agent || agent !== "command").map((agent) => {
    const isChosen = agent === settings.agent;
    return check(agent, `searches with --agent ${agent}`, isChosen ? "error" : "warning", async () => {
      const own = isChosen ? settings : { ...DEFAULT_SETTINGS, agent, base_url: settings.base_url };
      return (await createAgent(own, env)).description;
    });
  });
}

/** Changes nothing, and makes no call to a model. */
async function diagnose(caller: Caller): Promise<Diagnosis> {
  const { env } = caller;
  let project: Project | undefined;
  let config: SearchConfig | undefined;
  const first = await check("project", "experiments and searches", "error", () => {
    // Finding the project or the home may itself be what fails.
    project = caller.project;
    config = project && loadSearchConfig(project.root);
    return project?.root ?? 'none here; "trialbook init" makes one';
  });
  const rest = await Promise.all([
    checkHome(caller),
    check("cache", "the run index and bundled problems", "error", () =>
      writable(cacheDir(env), "Mend that folder, or choose another with $XDG_CACHE_HOME."),
    ),
    check("git", "recording a run's revision", "warning", () => lookAtGit(project, env)),
    check("python", "problems written in Python", "warning", () => lookAtPython(project, env)),
    check("sandbox", "searches with any agent but mutate", "warning", () => {
      openSandbox(config, env);
      return "bubblewrap starts one";
    }),
    ...checkAgents(config, env),
  ]);
  const checks = [first, ...rest];
  return { ok: checks.every(({ status }) => status !== "error"), checks };
}

export const doctor = operation({
  summary: "Check the project, the home, git, Python, the sandbox and the agents, and say how to mend each",
  input: z.object({}),
  reply: shaped<Diagnosis>(() => ({
    ok: boolean,
    checks: z.array(
      shaped<Check>(() => ({
        name: string,
        status: z.enum(["ok", "warning", "error"]),
        needed_for: string,
        message: string,
        hint: stringOrNull,
      })),
    ),
  })),
  run: diagnose,
});
