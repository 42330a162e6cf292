// All of a project's experiments, newest first.
import { type TrialbookError, toTrialbookError } from "../../system/errors";
import { signatureOf } from "../project/confined";
import { openProject, type Project } from "../project/project";
import { type Experiment, type Found, findExperiments, readFound } from "./experiment";
import { type ExperimentRecord, recordOf } from "./metadata";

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

/** Above this many experiments, a look at every file takes longer than a page should. */
const LARGE_CATALOG = 2000;
const RECENT_MS = 10_000;
const TURN_MS = 5;

/** The catalog that a server shows: that of the project's sources. Only files that have changed are parsed again. */
export class LiveCatalog {
  private known = new Map<string, { signature: string; experiment: Experiment }>();
  private last: Catalog = { experiments: [], errors: [] };
  private lastAt = 0;
  private turn: Promise<unknown> = Promise.resolve();
  private waiting = 0;

  constructor(private readonly project: Project) {}

  /** The files as they are now. While there are errors, `experiments` is the last catalog that had none. */
  read(): Promise<Catalog> {
    this.waiting++;
    const scan = this.turn.then(() => this.scan()).finally(() => this.waiting--);
    this.turn = scan;
    return scan;
  }

  /** For a page that refreshes itself: a large catalog comes from a recent look, while a new one is taken. */
  async glance(): Promise<Catalog> {
    if (this.last.experiments.length <= LARGE_CATALOG || performance.now() - this.lastAt > RECENT_MS)
      return this.read();
    if (this.waiting === 0) void this.read();
    return this.last;
  }

  private async scan(): Promise<Catalog> {
    const errors: TrialbookError[] = [];
    const known: typeof this.known = new Map();
    const first = new Map<string, Experiment>();
    const take = (source: Project, found: Found): void => {
      const key = `${source.experimentsDir}/${found.id}`;
      const signature = `${signatureOf(found.stats)} ${source.name} ${source.remoteUrl}`;
      // A link's own times say nothing about the file that it leads to.
      const earlier = found.stats.isFile() ? this.known.get(key) : undefined;
      const entry = earlier?.signature === signature ? earlier : { signature, experiment: readFound(source, found) };
      known.set(key, entry);
      if (!first.has(found.id)) first.set(found.id, entry.experiment);
    };
    let turnEnds = performance.now() + TURN_MS;
    for (const root of this.project.sources) {
      try {
        const source = root === this.project.root ? this.project : openProject(root);
        for (const found of findExperiments(source)) {
          attempt(errors, () => take(source, found));
          if (performance.now() < turnEnds) continue;
          await new Promise(setImmediate);
          turnEnds = performance.now() + TURN_MS;
        }
      } catch (error) {
        errors.push(toTrialbookError(error));
      }
    }
    this.known = known;
    this.last = { experiments: errors.length > 0 ? this.last.experiments : newestFirst([...first.values()]), errors };
    this.lastAt = performance.now();
    return this.last;
  }
}
