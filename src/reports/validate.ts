// Checks what a person wrote for an experiment: its metadata, and its workload.yaml and report.yaml if it has them.
import { type Catalog, readCatalog } from "../catalog/experiments/catalog";
import { readExperiment } from "../catalog/experiments/experiment";
import type { Project } from "../catalog/project/project";
import { readWorkload } from "../catalog/workload/workload";
import type { Failure } from "../system/errors";
import { failureOf } from "../system/errors";
import { readDeclaration } from "./declaration";

export interface Validation {
  /** The experiments with nothing wrong. */
  valid: string[];
  /** One for each bad file. */
  errors: Failure[];
}

/** Of every experiment, unless `id` names one. Parents are not looked up, and nothing is repaired. */
export function validate(project: Project, id?: string): Validation {
  const catalog: Catalog =
    id === undefined ? readCatalog(project) : { experiments: [readExperiment(project, id)], errors: [] };
  const errors = catalog.errors.map(failureOf);
  const valid = catalog.experiments.filter(({ dir }) => {
    const before = errors.length;
    for (const read of [readWorkload, readDeclaration]) {
      try {
        read(dir);
      } catch (error) {
        errors.push(failureOf(error));
      }
    }
    return errors.length === before;
  });
  return { valid: valid.map((experiment) => experiment.id), errors };
}
