// All of a project's experiments, newest first.
import { type TrialbookError, toTrialbookError } from "../system/errors";
import { signatureOf } from "./confined";
import { type Experiment, type Found, findExperiments, readFound } from "./experiment";
import { type ExperimentRecord, recordOf } from "./metadata";
import { openProject, type Project } from "./project";

export interface Catalog {
  experiments: Experiment[];
  /** One for each file that cannot be read. */
  errors: TrialbookError[];
}

/** Equal times keep the order that they were found in. */
function newestFirst(experiments: Experiment[]): Experiment[] {
  return experiments.sort((a, b) => (a.instant === b.instant ? 0 : a.instant < b.instant ? 1 : -1));
}

function attempt(errors: TrialbookError[], work: () => unknown): void {
  try {
    work();
  } catch (error) {
    errors.push(toTrialbookError(error));
  }
}

/** Goes on past a bad file, so that each is named. */
export function readCatalog(project: Project): Catalog {
  const { experiments, errors }: Catalog = { experiments: [], errors: [] };
  for (const found of findExperiments(project)) attempt(errors, () => experiments.push(readFound(project, found)));
  return { experiments: newestFirst(experiments), errors };
}

/** The whole catalog or its first error: never a partial list. */
export function whole({ experiments, errors }: Catalog): Experiment[] {
  if (errors[0]) throw errors[0];
  return experiments;
}

export function catalogJson(catalog: Catalog): { experiments: ExperimentRecord[] } {
  return { experiments: whole(catalog).map(recordOf) };
}

const PARSES_PER_TURN = 100;

/** The catalog that a server shows: that of the project's sources, looked at anew for each request. */
export class LiveCatalog {
  private known = new Map<string, { signature: string; experiment: Experiment }>();
  private lastGood: Experiment[] = [];
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly project: Project) {}

  /** While there are errors, `experiments` is the last catalog that had none. Only changed files are parsed. */
  read(): Promise<Catalog> {
    const scan = this.turn.then(() => this.scan());
    this.turn = scan;
    return scan;
  }

  private async scan(): Promise<Catalog> {
    const errors: TrialbookError[] = [];
    const all: [Project, Found][] = [];
    for (const root of this.project.sources) {
      attempt(errors, () => {
        const source = root === this.project.root ? this.project : openProject(root);
        for (const found of findExperiments(source)) all.push([source, found]);
      });
    }
    const known: typeof this.known = new Map();
    const first = new Map<string, Experiment>();
    let parsed = 0;
    for (const [source, found] of all) {
      const key = `${source.experimentsDir}/${found.id}`;
      const signature = signatureOf(found.stats);
      // A link's own times say nothing about the file that it leads to.
      const earlier = found.stats.isFile() ? this.known.get(key) : undefined;
      const kept = earlier?.signature === signature ? earlier : undefined;
      if (!kept && ++parsed % PARSES_PER_TURN === 0) await new Promise(setImmediate);
      attempt(errors, () => {
        const entry = kept ?? { signature, experiment: readFound(source, found) };
        known.set(key, entry);
        if (!first.has(found.id)) first.set(found.id, entry.experiment);
      });
    }
    this.known = known;
    if (errors.length === 0) this.lastGood = newestFirst([...first.values()]);
    return { experiments: this.lastGood, errors };
  }
}
