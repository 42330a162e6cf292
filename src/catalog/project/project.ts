// The project: its root folder and its settings.
import { lstatSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { TrialbookError } from "../../system/errors";
import { ifPresent } from "../../system/files";
import { YamlFile } from "../../system/formats/yaml";
import { DEFAULT_ID_FORMAT, idFormatFlaw } from "../experiments/id-format";
import { relativePath } from "../experiments/ids";
import { type SlurmSettings, slurmSchema } from "./slurm-settings";

export interface Project {
  root: string;
  name: string;
  /** Absolute. */
  experimentsDir: string;
  /** The run store that the settings ask for, absolute. */
  home: string | undefined;
  /** What a new experiment's id is made from. */
  idFormat: string;
  /** Where the experiments folder is published. */
  remoteUrl: string | undefined;
  /** The roots of the projects whose experiments a server shows, absolute. By default, this one. */
  sources: string[];
  /** What `run --on slurm` asks for unless flags say otherwise. */
  slurm: SlurmSettings;
  /** What `--on-finish` is unless it is given. */
  onFinish: string | undefined;
}

export const SETTINGS_FILES = ["trialbook.yaml", "expledger.yaml"];
const MARKERS = [...SETTINGS_FILES, "hillclimb/config.yaml", "hillclimb.yaml"];

const REMOTE_HINT =
  "Give the address of the experiments folder, such as https://example.org/lab/tree/main/experiments.";
const FORMAT_HINT = "Use {slug}, {date}, {time}, or a Go time layout as in {date:20060102}.";

/** Never repeats the address, which may hold a password. */
function remoteFlaw(text: string): string | undefined {
  const url = /^https?:\/\/[^/]/i.test(text) ? URL.parse(text) : null;
  if (!url) return "it is not an http or https address";
  if (url.username || url.password) return "it holds credentials";
  return /[?#]/.test(text) ? "it has a query or a fragment" : undefined;
}

function checkedText(flawOf: (text: string) => string | undefined, hint: string): z.ZodString {
  return z.string().superRefine((text, context) => {
    const message = flawOf(text);
    if (message) context.addIssue({ code: "custom", message, params: { hint } });
  });
}

const settingsSchema = z.strictObject({
  name: z.string().min(1).optional(),
  home: z.string().min(1).optional(),
  experiments_dir: relativePath.default("experiments"),
  experiment_format: checkedText(idFormatFlaw, FORMAT_HINT).optional(),
  remote_url: checkedText((text) => (text ? remoteFlaw(text) : undefined), REMOTE_HINT).nullish(),
  sources: z.array(z.string().regex(/\S/, "must not be blank")).min(1, "needs a folder; this project is .").nullish(),
  slurm: slurmSchema.nullish(),
  on_finish: z.string().nullish(),
});

/** A link to nothing counts: a broken marker is an error, and is never passed over. */
const isPresent = (path: string): boolean => ifPresent(() => lstatSync(path)) !== undefined;
const isRoot = (dir: string): boolean => MARKERS.some((marker) => isPresent(join(dir, marker)));
const settingsFile = (dir: string): string | undefined => SETTINGS_FILES.map((name) => join(dir, name)).find(isPresent);

function readProject(root: string): Project {
  const file = settingsFile(root);
  if (file && !ifPresent(() => statSync(file))) {
    throw new TrialbookError("invalid", `${file} is a link to nothing`, "Mend it or remove it.");
  }
  const settings = file ? new YamlFile(file).read(settingsSchema) : settingsSchema.parse({});
  return {
    root,
    name: settings.name ?? basename(root),
    experimentsDir: join(root, settings.experiments_dir),
    home: settings.home && resolve(root, settings.home),
    idFormat: settings.experiment_format ?? DEFAULT_ID_FORMAT,
    remoteUrl: settings.remote_url || undefined,
    sources: settings.sources?.map((source) => resolve(root, source)) ?? [root],
    slurm: settings.slurm ?? {},
    onFinish: settings.on_finish ?? undefined,
  };
}

/** The project whose root is nearest at or above `start`. */
export function findProject(start: string): Project | undefined {
  for (let dir = resolve(start); ; dir = dirname(dir)) {
    if (isRoot(dir)) return readProject(dir);
    if (dir === dirname(dir)) return undefined;
  }
}

/** The project whose root is exactly `root`. */
export function openProject(root: string): Project {
  if (isRoot(root)) return readProject(resolve(root));
  throw new TrialbookError("not_found", `${root} is not a project's root`, 'Run "trialbook init" there first.');
}

/** `project` with `roots` in place of its sources. With no project, the first of them is the project. */
export function withSources(project: Project | undefined, roots: string[]): Project | undefined {
  const sources = roots.map(openProject);
  return sources[0] ? { ...(project ?? sources[0]), sources: sources.map(({ root }) => root) } : project;
}

/** Where the experiment `id` is published, if the project says. */
export function remoteLink({ remoteUrl }: Project, id: string): string | undefined {
  return remoteUrl && `${remoteUrl.replace(/\/+$/, "")}/${id.split("/").map(encodeURIComponent).join("/")}`;
}

/** Makes `dir` a project's root, unless it has settings already. Overwrites nothing. */
export function initProject(dir: string, remoteUrl?: string): { project: Project; created: boolean } {
  const flaw = remoteUrl === undefined ? undefined : remoteFlaw(remoteUrl);
  if (flaw) throw new TrialbookError("usage", `--remote-url is refused: ${flaw}`, REMOTE_HINT);
  const existing = settingsFile(dir);
  if (!existing) {
    const remote = remoteUrl ? `remote_url: ${JSON.stringify(remoteUrl)}\n` : "";
    writeFileSync(join(dir, "trialbook.yaml"), `name: ${JSON.stringify(basename(dir))}\n${remote}`, { flag: "wx" });
  }
  const project = readProject(dir);
  if (remoteUrl && project.remoteUrl !== remoteUrl) {
    throw new TrialbookError("conflict", `${existing} exists, and is left as it is`, "Set remote_url in that file.");
  }
  return { project, created: !existing };
}
