// What a server's catalog pages show, read anew for each request.
import type { ExperimentPageProps } from "../../views/catalog/experiment";
import type { CatalogPageProps } from "../../views/catalog/page";
import type { Catalog, LiveCatalog } from "../catalog/experiments/catalog";
import { type Experiment, noSuchExperiment } from "../catalog/experiments/experiment";
import type { Project } from "../catalog/project/project";
import { detailsReader } from "./details";
import { ExperimentRuns, type RunStore, runsFilter } from "./experiment-runs";
import { failureOf } from "./failure";
import { entriesOf, graphOf, lineageOf, search } from "./overview";
import { ReportReader } from "./report";

const PAGE_SIZE = 100;

export class Notebook {
  private readonly runs: ExperimentRuns;
  private readonly reports: ReportReader;

  constructor(
    private readonly project: Project,
    private readonly catalog: LiveCatalog,
    store: RunStore,
  ) {
    this.runs = new ExperimentRuns(store, { patienceMs: 250 });
    this.reports = new ReportReader(this.runs, true);
  }

  async list(query = "", offset = 0): Promise<CatalogPageProps> {
    const { experiments, errors } = await this.catalog.glance();
    const found = search(experiments, query);
    const shown = found.slice(offset, offset + PAGE_SIZE);
    const entries = entriesOf(shown, await this.runs.outcomes(shown));
    const view = { query, entries, matches: found.length, offset, pageSize: PAGE_SIZE };
    return { total: experiments.length, failures: errors.map(failureOf), view };
  }

  /** With `focus`, only that experiment, its ancestors and its descendants. */
  async graph(focus?: string): Promise<CatalogPageProps> {
    const catalog = await (focus ? this.holding(focus) : this.catalog.glance());
    const { experiments, errors } = catalog;
    const shown = focus ? lineageOf(experiments, this.find(catalog, focus).id) : experiments;
    const graph = graphOf(shown, experiments, await this.runs.outcomes(shown));
    return { total: experiments.length, failures: errors.map(failureOf), view: { graph, focus } };
  }

  /** `page` is the address that it is shown at. */
  async experiment(id: string, page: string): Promise<ExperimentPageProps> {
    const catalog = await this.holding(id);
    const experiment = this.find(catalog, id);
    const experiments = catalog.experiments.filter(
      (other) => other === experiment || other.based_on.includes(id) || experiment.based_on.includes(other.id),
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

  /** An experiment that was created a moment ago is not in a recent look. */
  private async holding(id: string): Promise<Catalog> {
    const recent = await this.catalog.glance();
    return recent.experiments.some((experiment) => experiment.id === id) ? recent : this.catalog.read();
  }

  private find({ experiments, errors }: Catalog, id: string): Experiment {
    const found = experiments.find((experiment) => experiment.id === id);
    if (found) return found;
    const known = experiments.map((experiment) => experiment.id);
    throw errors[0] ?? noSuchExperiment(this.project, id, known);
  }
}
