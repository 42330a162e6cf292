import type { Catalog, LiveCatalog } from "../catalog/experiments/catalog";
import type { Experiment } from "../catalog/experiments/experiment";
import { idOfSlug, noSuchExperiment } from "../catalog/experiments/experiment";
import type { Project } from "../catalog/project/project";
import type { Failure } from "../system/errors";
import { failureOf } from "../system/errors";
import type { Details } from "./details";
import { detailsReader } from "./details";
import type { RunStore } from "./experiment-runs";
import { ExperimentRuns, runsFilter } from "./experiment-runs";
import { declaredPicture, type Picture } from "./image";
import type { Entry, Graph } from "./overview";
import { entriesOf, familiesOf, graphOf, lineageOf, search } from "./overview";
import { ReportReader } from "./report";

const PAGE_SIZE = 100;

export interface ListView {
  query: string;
  entries: Entry[];
  matches: number;
  offset: number;
  pageSize: number;
}

export interface CatalogView {
  total: number;
  failures: Failure[];
  view: ListView | { graph: Graph; focus?: string };
}

export interface ExperimentSheet {
  details: Details;
  failures: Failure[];
  /** It is in the server's own project, and not in another of its sources, so it can be run and branched. */
  own: boolean;
  /** Selects its runs in the run table. */
  runsFilter: string;
}

export class Notebook {
  private readonly runs: ExperimentRuns;
  private readonly reports: ReportReader;

  constructor(
    private readonly project: Project,
    private readonly catalog: Pick<LiveCatalog, "read" | "glance">,
    store: RunStore,
  ) {
    this.runs = new ExperimentRuns(store, { patienceMs: 250 });
    this.reports = new ReportReader(this.runs, true);
  }

  async list(query = "", offset = 0): Promise<CatalogView> {
    const { experiments, errors } = await this.catalog.glance();
    const found = search(experiments, query);
    const shown = found.slice(offset, offset + PAGE_SIZE);
    const entries = entriesOf(shown, await this.runs.outcomes(shown));
    const view = { query, entries, matches: found.length, offset, pageSize: PAGE_SIZE };
    return { total: experiments.length, failures: errors.map(failureOf), view };
  }

  /** With `focus`, only that experiment, its ancestors and its descendants. */
  async graph(focus?: string): Promise<CatalogView> {
    const catalog = await (focus ? this.holding(focus) : this.catalog.glance());
    const { experiments, errors } = catalog;
    const shown = focus ? lineageOf(experiments, this.find(catalog, focus).id) : experiments;
    const families = familiesOf(experiments);
    const drawn = new Set(shown.map(({ id }) => families.get(id)));
    const rivals = experiments.filter(({ id }) => drawn.has(families.get(id)));
    const graph = graphOf(shown, experiments, await this.runs.outcomes(rivals));
    return { total: experiments.length, failures: errors.map(failureOf), view: { graph, focus } };
  }

  /** `page` is the address that it is shown at. */
  async experiment(id: string, page: string): Promise<ExperimentSheet> {
    const catalog = await this.holding(id);
    const experiment = this.find(catalog, id);
    const experiments = catalog.experiments.filter(
      (other) =>
        other === experiment || other.based_on.includes(experiment.id) || experiment.based_on.includes(other.id),
    );
    const { runs, reports } = this;
    const read = detailsReader({ experiments, outcomes: await runs.outcomes(experiments), runs, reports });
    return {
      details: await read(experiment, { page, prefix: "section" }),
      failures: catalog.errors.map(failureOf),
      own: experiment.project.root === this.project.root,
      runsFilter: runsFilter(experiment),
    };
  }

  async picture(id: string, source: string): Promise<Picture> {
    return declaredPicture(this.find(await this.holding(id), id).dir, source);
  }

  /** An experiment that was created a moment ago is not in a recent look. */
  private async holding(id: string): Promise<Catalog> {
    const recent = await this.catalog.glance();
    return recent.experiments.some((experiment) => experiment.id === id) ? recent : this.catalog.read();
  }

  private find({ experiments, errors }: Catalog, id: string): Experiment {
    const known = experiments.map((experiment) => experiment.id);
    const whole = known.includes(id) ? id : idOfSlug(this.project, id, known);
    const found = experiments.find((experiment) => experiment.id === whole);
    if (found) return found;
    throw errors[0] ?? noSuchExperiment(this.project, id, known);
  }
}
