// The project: its root folder and its settings.
import { existsSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { TrialbookError } from "../system/errors";
import { YamlFile } from "../system/yaml";
import { relativePath } from "./ids";

export interface Project {
  root: string;
  name: string;
  /** Absolute. */
  experimentsDir: string;
  /** The run store that the settings ask for, absolute. */
  home: string | undefined;
}

const SETTINGS_FILES = ["trialbook.yaml", "expledger.yaml"];
const MARKERS = [...SETTINGS_FILES, "hillclimb/config.yaml", "hillclimb.yaml"];

const settingsSchema = z.strictObject({
  name: z.string().min(1).optional(),
  home: z.string().min(1).optional(),
  experiments_dir: relativePath.default("experiments"),
});

const isRoot = (dir: string): boolean => MARKERS.some((marker) => existsSync(join(dir, marker)));

function readProject(root: string): Project {
  const file = SETTINGS_FILES.map((name) => join(root, name)).find((path) => existsSync(path));
  const settings = file ? new YamlFile(file).read(settingsSchema) : settingsSchema.parse({});
  return {
    root,
    name: settings.name ?? basename(root),
    experimentsDir: join(root, settings.experiments_dir),
    home: settings.home && resolve(root, settings.home),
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

/** Makes `dir` a project's root, unless it has settings already. Overwrites nothing. */
export function initProject(dir: string): { project: Project; created: boolean } {
  const created = !SETTINGS_FILES.some((name) => existsSync(join(dir, name)));
  if (created) writeFileSync(join(dir, "trialbook.yaml"), `name: ${JSON.stringify(basename(dir))}\n`, { flag: "wx" });
  return { project: readProject(dir), created };
}
