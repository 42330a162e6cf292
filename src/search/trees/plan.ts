// Checks a request to search a tree, and works out what is to be frozen. Writes nothing, and runs nothing of the user's.
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, normalize, relative } from "node:path";
import { PATTERN_HINT, patternFlaw } from "../../catalog/workload/patterns";
import type { Workload } from "../../catalog/workload/workload";
import type { Home } from "../../runs/home";
import { NEVER_FROZEN, NOT_CODE } from "../../source/files";
import { frozenFiles, workspaceLinks } from "../../source/freeze";
import { git, readStatus } from "../../source/git";
import { ignoredIn, matching } from "../../source/tree/ignores";
import { emptySurvey, isInstalled, type Surveyed, surveyTree } from "../../source/tree/survey";
import { TrialbookError } from "../../system/errors";
import { isInside } from "../../system/files";
import type { Env } from "../../system/places";
import { Secrets } from "../../system/secrets";
import type { TreeSpec } from "../records/tree";
import { keyPlaces, recordPlaces } from "../sandbox/guarded";
import { realPath } from "../sandbox/links";
import { readSandboxSettings } from "../sandbox/settings";
import type { SearchConfig } from "../settings/config";

const MAX_GLOBS = 1000;
export const MAX_TASK_CHARACTERS = 100_000;

export interface TreeRequest extends Pick<TreeSpec, "edit" | "run" | "test" | "patterns" | "task" | "network"> {
  /** Where the command runs. */
  cwd: string;
  metric: string;
  higherIsBetter: boolean;
  /** Patterns as in .gitignore. */
  leaveOut: string[];
  /** `workload` is undefined for a plain one. */
  experiment?: Pick<NonNullable<TreeSpec["experiment"]>, "id" | "params" | "variables" | "set"> & {
    workload: Workload | undefined;
    home: Home;
  };
}

export interface TreePlan extends Pick<TreeRequest, "metric" | "higherIsBetter"> {
  id: string;
  /** Searches with the same command and globs share it, and learn from each other. */
  key: string;
  root: string;
  spec: TreeSpec;
  found: Surveyed;
}

/** The top of the repository, unless there is none, or it ignores the folder. */
async function checkoutOf(dir: string, env: Env): Promise<string | undefined> {
  const top = (await git(["rev-parse", "--show-toplevel"], dir, env))?.replace(/\n$/, "");
  const isIgnored = top && top !== dir && (await git(["check-ignore", "--quiet", "."], dir, env)) !== undefined;
  return top && !isIgnored && isInside(top, dir) ? top : undefined;
}

function checkRequest({ edit, run, test, task, patterns }: TreeRequest, env: Env): void {
  const refuse = (message: string, hint: string): never => {
    throw new TrialbookError("usage", message, hint);
  };
  if (edit.length > MAX_GLOBS)
    refuse(`over the limit of ${MAX_GLOBS} globs`, "Quote each glob, so that the shell leaves it whole.");
  if (task.length > MAX_TASK_CHARACTERS) refuse("the task is over the limit of 100,000 characters", "Shorten it.");
  for (const pattern of patterns) {
    const flaw = patternFlaw(pattern);
    if (flaw) refuse(`the pattern ${pattern} cannot be used: ${flaw}`, PATTERN_HINT);
  }
  const secret = new Secrets(env).surelyIn([run, test, task].join("\n"));
  if (secret) refuse(`the command or the task holds the value of ${secret}, and would be recorded`, "Take it out.");
}

/** From `folder`, with no `./` before and no `/` after. */
function plainGlob(given: string, folder: string): string {
  const [, not = "", glob = ""] = /^(!?)(.*)$/s.exec(given.trim()) ?? [];
  return not + (isAbsolute(glob) ? relative(folder, glob) || "." : normalize(glob).replace(/(?<=.)\/$/, ""));
}

/** What a run's workspace starts without, as in .gitignore. */
function leftOutOfRuns({ ignore, env_file }: Workload): string[] {
  const atTop = [...NOT_CODE, env_file ?? []];
  return [...ignore, ...NEVER_FROZEN, ...atTop.flat().map((name) => `/${name}`)];
}

/** As a run's workspace is laid out, and with the project's environments, which a run finds through the project. */
function surveyWorkspace(project: string, experimentDir: string, workload: Workload, home: Home): Surveyed {
  const found = emptySurvey();
  const links = workspaceLinks(project, workload);
  for (const { path, origin, stats } of frozenFiles({ home, projectDir: project, experimentDir }, workload)) {
    found.files.set(path, { origin, stats, ignored: false });
  }
  const installed = readdirSync(project).filter((name) => isInstalled(join(project, name)));
  found.linked = new Map([...installed.map((name) => [name, join(project, name)] as const), ...links]);
  const folders = new Set<string>();
  for (const path of [...found.files.keys(), ...found.linked.keys()]) {
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) folders.add(folder);
  }
  found.folders = [...folders].sort();
  return found;
}

export async function planTree(config: SearchConfig, request: TreeRequest, env: Env): Promise<TreePlan> {
  checkRequest(request, env);
  const { experiment, run, test, patterns, task, network, metric, higherIsBetter } = request;
  const [project, cwd] = [realpathSync(config.root), realpathSync(request.cwd)];
  const workload = experiment?.workload;
  const checkout = (await checkoutOf(cwd, env)) ?? (isInside(project, cwd) ? project : cwd);
  const root = workload ? project : checkout;
  const ours = [...recordPlaces(config, env), ...keyPlaces(env), ...readSandboxSettings(config, env).hidden];
  const excluded = ours.flatMap((path) => realPath(path) ?? []);
  const found =
    experiment && workload
      ? surveyWorkspace(project, cwd, workload, experiment.home)
      : surveyTree(root, {
          isIgnored: await ignoredIn(root, env),
          isLeftOut: matching(request.leaveOut),
          excluded: new Set(excluded),
        });
  const dir = relative(project, cwd);
  // An experiment's own files may also be named from the project's root.
  const inWorkspace = (glob: string): string =>
    glob.replace(new RegExp(`^(!?)${RegExp.escape(dir)}(/|$)`), "$1") || ".";
  const edit = request.edit.map((glob) => (workload ? inWorkspace(plainGlob(glob, project)) : plainGlob(glob, cwd)));
  const sources = workload?.sources ?? [];
  const own_in_sources = [...found.files]
    .filter(([path, { origin }]) => origin === join(cwd, path) && sources.some((source) => isInside(source, path)))
    .map(([path]) => path);
  const status = await readStatus(checkout, env);
  const spec: TreeSpec = {
    ...{ edit, run, test, patterns, task, network, reports_once: false, warnings: [] },
    leave_out: request.leaveOut,
    ...(workload && { not_in_runs: leftOutOfRuns(workload) }),
    root: relative(project, root) || ".",
    checkout: relative(project, checkout) || ".",
    folder: workload ? "" : relative(root, cwd),
    revision: status.commit ?? null,
    dirty: status.changes.length + status.untracked.length > 0,
    experiment: experiment
      ? {
          ...{ id: experiment.id, params: experiment.params, variables: experiment.variables, set: experiment.set },
          ...{ dir, sources, own_in_sources, secrets: workload?.secrets ?? [] },
          workload: workload ? readFileSync(join(cwd, "workload.yaml"), "utf8") : null,
        }
      : null,
  };
  const id =
    basename(cwd)
      .replace(/[^\p{L}\p{N}_.-]+/gu, "-")
      .replace(/^[.-]+/, "")
      .slice(0, 60) || "tree";
  const digest = Bun.hash.crc32(JSON.stringify([spec.folder, run, edit, experiment?.params])).toString(16);
  return { id, key: `${id}-${digest.padStart(8, "0").slice(0, 6)}`, root, spec, found, metric, higherIsBetter };
}
