// Works out an experiment's source identity from its files as they are now. Writes nothing to the home.
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import type { Workload } from "../catalog/workload/workload";
import type { Home } from "../runs/home";
import { TrialbookError } from "../system/errors";
import { isInside } from "../system/files";
import { stringifyJson } from "../system/formats/json";
import type { Env } from "../system/places";
import { Secrets } from "../system/secrets";
import { type FoundFile, sourceFiles } from "./files";
import { type FrozenSource, Gathering, isExecutable } from "./gather";
import { hashInput } from "./inputs";
import { privateWarning } from "./private";
import { mayRead, proseFrozenWith, shownByReport } from "./prose";

export interface FreezeRequest {
  home: Home;
  projectDir: string;
  experimentDir: string;
  /** Where inputs and links are, if not in `projectDir`. */
  dataDir?: string;
  /** Undefined for a plain experiment, whose source is run.sh alone. */
  workload: Workload | undefined;
  env: Env;
  /** By default, those of `env`. */
  secrets?: Secrets;
  /** Hears the text of each file that is not large. */
  onText?(path: string, text: string): void;
}

function checkedRunScript(experimentDir: string): FoundFile {
  const [, stats] = ["experiment.yaml", "run.sh"].map((name) => {
    const path = join(experimentDir, name);
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found?.isFile()) return found;
    if (!found) throw new TrialbookError("invalid", `${path} is missing`, "Write the script that runs the experiment.");
    throw new TrialbookError("invalid", `${path} is not a regular file`, "Replace the link with the file itself.");
  });
  const origin = join(experimentDir, "run.sh");
  if (!stats || !isExecutable(stats.mode)) {
    throw new TrialbookError("invalid", `${origin} is not executable`, `Run: chmod +x ${quote(origin)}`);
  }
  // The system would look for an interpreter whose name ends in \r, and report only that run.sh is "not found".
  const script = readFileSync(origin, "utf8");
  const flaw = /^#!.*\r/.test(script) ? "Windows line ends" : script.startsWith("\ufeff#!") && "a byte order mark";
  if (!flaw) return { path: "run.sh", origin, stats };
  const hint = "Save it as UTF-8 with LF line ends and no byte order mark, as dos2unix does.";
  throw new TrialbookError("invalid", `${origin} has ${flaw}, so its #! line cannot work`, hint);
}

/** Where the workload's `env_file` is: beside run.sh, or else in the project. */
export function envFileOf(projectDir: string, experimentDir: string, { env_file }: Workload): string | undefined {
  return env_file && join(existsSync(join(experimentDir, env_file)) ? experimentDir : projectDir, env_file);
}

/** The links that a workspace gets: the target of each, by its path there. */
export function workspaceLinks(projectDir: string, workload: Workload): Map<string, string> {
  const paths = [...workload.inputs, ...Object.keys(workload.links)];
  const outermost = paths.filter((path) => !paths.some((other) => path.startsWith(`${other}/`)));
  return new Map(outermost.map((path) => [path, join(projectDir, path)]));
}

export function frozenFiles(
  request: Pick<FreezeRequest, "home" | "projectDir" | "experimentDir" | "dataDir">,
  workload: Workload,
): FoundFile[] {
  const { home, projectDir, experimentDir, dataDir = projectDir } = request;
  const refuse = (flaw: string, hint: string): Error =>
    new TrialbookError("invalid", `${join(experimentDir, "workload.yaml")}: ${flaw}`, hint);
  const named = { sources: workload.sources, inputs: workload.inputs, links: Object.keys(workload.links) };
  for (const [key, paths] of Object.entries(named)) {
    const root = key === "sources" ? projectDir : dataDir;
    const missing = paths.find((path) => !existsSync(join(root, path)));
    if (missing) throw refuse(`${key} names ${missing}, which does not exist`, `Paths start at ${root}.`);
  }
  const links = workspaceLinks(projectDir, workload);
  const files = sourceFiles({
    experimentDir,
    sources: new Map(workload.sources.map((path) => [path, join(projectDir, path)])),
    ignore: workload.ignore,
    excluded: [home.root, ...links.values(), envFileOf(projectDir, experimentDir, workload) ?? []].flat(),
  });
  for (const link of links.keys()) {
    const clash = files.find(({ path }) => isInside(link, path) || isInside(path, link));
    if (clash) throw refuse(`the link ${link} would hide ${clash.origin}`, "Rename one of them, or ignore the file.");
  }
  return files;
}

export function freeze(request: FreezeRequest): FrozenSource {
  const { workload, projectDir, dataDir = projectDir, env } = request;
  const runScript = checkedRunScript(request.experimentDir);
  const files = workload ? frozenFiles(request, workload) : [runScript];
  const inputs = (workload?.inputs ?? []).flatMap((path) => hashInput(dataDir, path, env));
  const gathering = new Gathering(request.secrets ?? new Secrets(env));
  const shown = workload ? shownByReport(request.experimentDir) : [];
  const declared = stringifyJson(workload?.params.map((spec) => [spec.default ?? null, spec.values ?? null]) ?? []);
  let prose = shown.filter((path) => !mayRead(declared, path));
  const add = ({ path, origin, stats }: FoundFile): void => {
    const text = gathering.add(path, origin, stats.mode);
    prose = prose.filter((other) => !mayRead(text, other));
    request.onText?.(path, text);
  };
  for (const file of files) if (!shown.includes(file.path)) add(file);
  for (const file of files) if (shown.includes(file.path) && !prose.includes(file.path)) add(file);
  const settings = {
    ...(inputs.length > 0 && { inputs: Object.fromEntries(inputs) }),
    ...(workload && Object.keys(workload.links).length > 0 && { links: workload.links }),
    ...(workload?.args && { args: workload.args }),
    ...(workload?.seed_flag && { seed_flag: workload.seed_flag }),
    ...(workload?.capture && { capture: workload.capture }),
  };
  if (prose.length > 0) {
    const code = gathering.finish(settings, []).manifest;
    for (const [path, stored] of proseFrozenWith(request.home, code, prose))
      gathering.add(path, readFileSync(stored), lstatSync(stored).mode);
  }
  const advice = "To keep it out of the home, list it under ignore or as env_file in workload.yaml";
  return gathering.finish(settings, privateWarning(gathering.privatePaths, advice));
}
