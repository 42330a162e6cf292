// Reads one experiment's metadata.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { suggest, TrialbookError } from "../system/errors";
import { listFolder } from "../system/files";
import { YamlFile } from "../system/yaml";
import { pathProblem } from "./ids";
import type { Project } from "./project";

export interface Experiment {
  id: string;
  title: string;
  created_at: string;
  based_on: string[];
  /** Its folder, absolute. */
  dir: string;
}

const nonblank = z.string().regex(/\S/, "must not be blank");

const metadataSchema = z.looseObject({
  schema: z.literal("expledger/v1"),
  id: nonblank,
  title: nonblank,
  created_at: z.iso.datetime({ offset: true }),
  based_on: z.array(nonblank).default([]),
});

export function readExperiment(project: Project, id: string): Experiment {
  const problem = pathProblem(id);
  if (problem)
    throw new TrialbookError("usage", `"${id}" is not an experiment id: ${problem}`, "Give its folder's name.");
  const dir = join(project.experimentsDir, id);
  const path = join(dir, "experiment.yaml");
  if (!existsSync(path)) {
    const hint = suggest(id, listFolder(project.experimentsDir));
    throw new TrialbookError("not_found", `no experiment "${id}" in ${project.experimentsDir}`, hint);
  }
  const file = new YamlFile(path);
  const { title, created_at, based_on, ...metadata } = file.read(metadataSchema);
  if (metadata.id !== id)
    throw file.error(["id"], `id "${metadata.id}" is not the folder's path`, `Set it to "${id}".`);
  return { id, title, created_at, based_on, dir };
}
