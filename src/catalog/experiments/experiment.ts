// Reads one experiment. Its parents are not looked up, and nothing is ever written.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { dirname, join, relative } from "node:path";
import { suggest, TrialbookError } from "../../system/errors";
import { listed } from "../../text/format";
import { confinedFile, hasRealFolder } from "../project/confined";
import { readText } from "../project/plain-yaml";
import type { Project } from "../project/project";
import { DEFAULT_ID_FORMAT, idsOfSlug } from "./id-format";
import { pathFlaw } from "./ids";
import { METADATA_FILE, type Metadata, parseMetadata } from "./metadata";

export interface Experiment extends Metadata {
  /** Its folder, absolute. */
  dir: string;
  project: Project;
}

/** A folder that holds an experiment.yaml, whatever that turns out to be. */
export interface Found {
  id: string;
  /** Of the file or link itself. */
  stats: Stats;
}

const MAX_METADATA_BYTES = 2 ** 20;

const metadataStats = (dir: string): Stats | undefined =>
  lstatSync(`${dir}/${METADATA_FILE}`, { throwIfNoEntry: false });

/** Whether the experiments folder, or the folder `id` in it, exists. Throws if it is reached through a link. */
export function hasFolder({ root, experimentsDir }: Project, id = ""): boolean {
  return hasRealFolder(root, relative(root, join(experimentsDir, id)));
}

function* findUnder(experimentsDir: string, prefix: string): Generator<Found> {
  const names = readdirSync(join(experimentsDir, prefix), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name);
  for (const name of names.sort()) {
    const stats = metadataStats(`${experimentsDir}/${prefix}${name}`);
    if (stats) yield { id: prefix + name, stats };
    else yield* findUnder(experimentsDir, `${prefix}${name}/`);
  }
}

/** In order of folder names. Links to folders are passed over, and so is all that lies inside an experiment. */
export function* findExperiments(project: Project): Generator<Found> {
  if (hasFolder(project)) yield* findUnder(project.experimentsDir, "");
}

export function readFound(project: Project, { id, stats }: Found): Experiment {
  const dir = `${project.experimentsDir}/${id}`;
  const path = `${dir}/${METADATA_FILE}`;
  const flaw = pathFlaw(id);
  if (flaw) throw new TrialbookError("invalid", `${path}: "${id}" cannot be an id: ${flaw}`, "Rename the folder.");
  const ordinary = stats.isFile() && stats.size <= MAX_METADATA_BYTES;
  const real = ordinary ? path : confinedFile(project.root, relative(project.root, path), MAX_METADATA_BYTES)?.path;
  if (!real) throw new TrialbookError("invalid", `${path} is a link to nothing`, "Mend it or remove it.");
  return { ...parseMetadata(path, readText(real), id), dir, project };
}

/** The experiment whose folder `id` lies inside, if there is one. */
export function enclosingExperiment(project: Project, id: string): string | undefined {
  for (let above = dirname(id); above !== "."; above = dirname(above)) {
    if (metadataStats(join(project.experimentsDir, above))) return above;
  }
  return undefined;
}

/** A file system that ignores case would find the folder under another spelling. */
function isSpelledExactly(project: Project, id: string): boolean {
  const parts = id.split("/");
  return parts.every((part, at) => readdirSync(join(project.experimentsDir, ...parts.slice(0, at))).includes(part));
}

export function noSuchExperiment(project: Project, id: string, known: string[]): TrialbookError {
  const hint = known.length > 0 ? suggest(id, known) : 'The project has none yet. Make one with "trialbook new SLUG".';
  return new TrialbookError("not_found", `no experiment "${id}" in ${project.experimentsDir}`, hint);
}

/** Of the `known` ids, the one that has that slug. Throws if several have. */
export function idOfSlug(project: Project | undefined, slug: string, known: readonly string[]): string | undefined {
  const patterns = [project?.idFormat ?? [], DEFAULT_ID_FORMAT].flat().map((format) => idsOfSlug(format, slug));
  const matches = known.filter((id) => patterns.some((pattern) => pattern.test(id)));
  if (matches.length < 2) return matches[0];
  throw new TrialbookError(
    "usage",
    `"${slug}" is the slug of ${matches.length} experiments`,
    `Give one's id: ${listed(matches)}.`,
  );
}

/** By its id, or by a slug that no other has. */
export function readExperiment(project: Project, id: string): Experiment {
  const flaw = pathFlaw(id);
  if (flaw) {
    const hint = 'Give its folder\'s path under the experiments folder, as "trialbook list" shows it.';
    throw new TrialbookError("usage", `"${id}" is not an experiment id: ${flaw}`, hint);
  }
  const isThere = hasFolder(project, id) && isSpelledExactly(project, id) && !enclosingExperiment(project, id);
  const stats = isThere && metadataStats(join(project.experimentsDir, id));
  if (stats) return readFound(project, { id, stats });
  const known = Array.from(findExperiments(project), (found) => found.id);
  const whole = idOfSlug(project, id, known);
  if (whole) return readExperiment(project, whole);
  throw noSuchExperiment(project, id, known);
}
