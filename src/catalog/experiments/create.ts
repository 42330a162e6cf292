// Creates an experiment's folder. Everything is checked first, and the metadata is written last.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errno, TrialbookError } from "../../system/errors";
import { writeAtomic } from "../../system/files";
import type { JsonObject } from "../../system/formats/json";
import type { Project } from "../project/project";
import { type Experiment, enclosingExperiment, hasFolder, readExperiment } from "./experiment";
import { formatId } from "./id-format";
import { pathFlaw } from "./ids";
import { METADATA_FILE, metadataText, parseMetadata } from "./metadata";
import { FROZEN_RUN_SH, notesTemplate, PLAIN_RUN_SH, WORKLOAD_YAML } from "./stubs";

export interface GivenFile {
  content: string | Uint8Array;
  executable?: boolean;
  /** That of the file which this is a copy of. */
  mode?: number;
}

export interface NewExperiment {
  slug: string;
  title?: string;
  basedOn?: string[];
  /** Without the stub of a workload.yaml. */
  plain?: boolean;
  /** By path in the folder. Each takes the place of the stub of the same name. */
  files?: Record<string, GivenFile>;
  /** More keys for experiment.yaml. */
  custom?: JsonObject;
}

function checkedId(project: Project, slug: string, now: Date): string {
  if (!/^[a-z0-9]+(-[a-z0-9]+)*$/.test(slug)) {
    const hint = "Use lowercase letters, digits and single hyphens, such as baseline-model.";
    throw new TrialbookError("usage", `"${slug}" is not a slug`, hint);
  }
  const id = formatId(project.idFormat, slug, now);
  const tooLong = id.split("/").some((part) => Buffer.byteLength(part) > 255);
  const flaw = tooLong ? "a folder's name is over 255 bytes" : pathFlaw(id);
  const hint = "Choose another slug, or change experiment_format.";
  if (flaw) throw new TrialbookError("usage", `"${id}" cannot be an id: ${flaw}`, hint);
  if (id.split("/").includes(METADATA_FILE, 1)) {
    throw new TrialbookError("usage", `"${id}" cannot be an id: no folder may be named ${METADATA_FILE}`, hint);
  }
  hasFolder(project, dirname(id));
  const outer = enclosingExperiment(project, id);
  if (outer) throw new TrialbookError("conflict", `"${id}" would lie inside the experiment "${outer}"`, hint);
  return id;
}

function checkedFiles({ plain, files }: NewExperiment, title: string): [string, GivenFile][] {
  for (const path of Object.keys(files ?? {})) {
    const flaw = path === METADATA_FILE ? "it is written for you" : pathFlaw(path);
    if (flaw) throw new TrialbookError("usage", `a new experiment cannot be given "${path}": ${flaw}`);
  }
  return Object.entries({
    "README.md": { content: notesTemplate(title) },
    "run.sh": { content: plain ? PLAIN_RUN_SH : FROZEN_RUN_SH, executable: true },
    ...(!plain && { "workload.yaml": { content: WORKLOAD_YAML } }),
    ...files,
  });
}

/** Never overwrites. Only the parents that are named get read. */
export function createExperiment(project: Project, request: NewExperiment, now = new Date()): Experiment {
  const { slug } = request;
  const id = checkedId(project, slug, now);
  const title = request.title ?? slug.charAt(0).toUpperCase() + slug.slice(1).replaceAll("-", " ");
  if (title.trim() === "") throw new TrialbookError("usage", "the title is blank", "Give one, or leave it out.");
  const basedOn = [...new Set(request.basedOn?.map((parent) => readExperiment(project, parent).id))];
  const files = checkedFiles(request, title);
  const dir = join(project.experimentsDir, id);
  const text = metadataText({ id, title, created_at: now.toISOString(), based_on: basedOn }, request.custom);
  const metadata = parseMetadata(join(dir, METADATA_FILE), text, id);

  mkdirSync(dirname(dir), { recursive: true });
  try {
    mkdirSync(dir);
  } catch (error) {
    if (errno(error) === "EEXIST") throw new TrialbookError("conflict", `${dir} exists`, "Choose another slug.");
    throw error;
  }
  try {
    for (const [path, { content, executable, mode }] of files) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content, { mode: mode ?? (executable ? 0o777 : 0o666) });
    }
    writeAtomic(join(dir, METADATA_FILE), text);
  } catch (error) {
    rmSync(dir, { recursive: true, force: true });
    throw error;
  }
  return { ...metadata, dir, project };
}
