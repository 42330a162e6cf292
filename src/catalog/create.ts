// Creates an experiment's folder. Everything is checked first, and the metadata is written last.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { errno, TrialbookError } from "../system/errors";
import { writeAtomic } from "../system/files";
import { type Experiment, readExperiment } from "./experiment";
import type { Project } from "./project";
import { FROZEN_RUN_SH, notesTemplate, PLAIN_RUN_SH, WORKLOAD_YAML } from "./stubs";

export interface NewExperiment {
  slug: string;
  title?: string;
  basedOn?: string[];
  /** Without a workload.yaml. */
  plain?: boolean;
}

function localDate(now: Date): string {
  return String(now.getFullYear() * 10_000 + (now.getMonth() + 1) * 100 + now.getDate());
}

export function createExperiment(project: Project, request: NewExperiment, now = new Date()): Experiment {
  const { slug, basedOn = [], plain = false } = request;
  if (!/^[a-z0-9]+(-[a-z0-9]+)*$/.test(slug)) {
    const hint = "Use lowercase letters, digits and single hyphens, such as baseline-model.";
    throw new TrialbookError("usage", `"${slug}" is not a slug`, hint);
  }
  const title = request.title ?? slug.charAt(0).toUpperCase() + slug.slice(1).replaceAll("-", " ");
  if (title.trim() === "") throw new TrialbookError("usage", "the title is blank", "Give one, or leave --title out.");
  for (const parent of basedOn) readExperiment(project, parent);

  const id = `${localDate(now)}-${slug}`;
  const dir = join(project.experimentsDir, id);
  mkdirSync(project.experimentsDir, { recursive: true });
  try {
    mkdirSync(dir);
  } catch (error) {
    if (errno(error) === "EEXIST") throw new TrialbookError("conflict", `${dir} exists`, "Choose another slug.");
    throw error;
  }
  writeFileSync(join(dir, "README.md"), notesTemplate(title));
  writeFileSync(join(dir, "run.sh"), plain ? PLAIN_RUN_SH : FROZEN_RUN_SH, { mode: 0o755 });
  if (!plain) writeFileSync(join(dir, "workload.yaml"), WORKLOAD_YAML);
  const parents = basedOn.length > 0 ? { based_on: basedOn } : {};
  const metadata = { schema: "expledger/v1", id, title, created_at: now.toISOString(), ...parents };
  writeAtomic(join(dir, "experiment.yaml"), stringify(metadata));
  return readExperiment(project, id);
}
