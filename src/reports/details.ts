// All that an experiment's page shows.
import { relative } from "node:path";
import type { Experiment } from "../catalog/experiments/experiment";
import { confinedFile } from "../catalog/project/confined";
import { readText } from "../catalog/project/plain-yaml";
import { remoteLink } from "../catalog/project/project";
import type { Run } from "../query/run/run";
import { failureOf } from "../system/errors";
import type { JsonObject } from "../system/formats/json";
import type { ExperimentRuns, Outcome } from "./experiment-runs";
import { MAX_MARKDOWN_BYTES, type MarkdownPlace, renderMarkdown } from "./markdown";
import { type Entry, entriesOf } from "./overview";
import type { Report, ReportCell, ReportReader } from "./report";

export interface Details extends Entry {
  custom: JsonObject;
  remote: string | undefined;
  notes: ReportCell | undefined;
  report: Report;
  /** A parent that is not in the catalog is only an id. */
  parents: (Entry | string)[];
  children: Entry[];
  /** The latest few. */
  runs: Run[];
}

export interface Library {
  experiments: Experiment[];
  outcomes: Map<string, Outcome>;
  runs: ExperimentRuns;
  reports: ReportReader;
}

const MOST_RUNS = 20;

/** README.md. Front matter is another tool's, so it is shown as text and never parsed. */
function readNotes({ dir, title, project }: Experiment, place: MarkdownPlace): ReportCell | undefined {
  try {
    const file = confinedFile(project.root, relative(project.root, `${dir}/README.md`), MAX_MARKDOWN_BYTES);
    const text = file ? readText(file.path).replace(/^---\r?\n(.*?\n)---\r?\n/s, "~~~~\n$1~~~~\n") : "";
    const [first = ""] = text.split("\n", 1);
    const body = first.trim() === `# ${title}` ? text.slice(first.length) : text;
    return body.trim() === "" ? undefined : { block: { type: "markdown", html: renderMarkdown(body, place) } };
  } catch (error) {
    return { failure: failureOf(error) };
  }
}

/** Returns what reads one experiment's details. `place` is where its page is. */
export function detailsReader(library: Library): (experiment: Experiment, place: MarkdownPlace) => Promise<Details> {
  const entries = entriesOf(library.experiments, library.outcomes);
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const links = entries.flatMap((child) => [...new Set(child.based_on)].map((parent) => ({ parent, child })));
  const byParent = Map.groupBy(links, ({ parent }) => parent);
  return async (experiment, place) => {
    const { id, based_on, custom, project } = experiment;
    const entry = byId.get(id) as Entry;
    return {
      ...entry,
      custom,
      remote: remoteLink(project, id),
      notes: readNotes(experiment, place),
      report: await library.reports.read(experiment, place),
      parents: based_on.map((parent) => byId.get(parent) ?? parent),
      children: byParent.get(id)?.map(({ child }) => child) ?? [],
      runs: entry.outcome ? await library.runs.latest(experiment, MOST_RUNS) : [],
    };
  };
}
