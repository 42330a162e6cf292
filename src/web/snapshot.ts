// The whole catalog as one HTML file that needs no server and no network.
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { h } from "preact";
import { render } from "preact-render-to-string";
import { anchorOf } from "../../views/catalog/links";
import { Snapshot } from "../../views/catalog/snapshot";
import { readCatalog, whole } from "../catalog/experiments/catalog";
import type { Project } from "../catalog/project/project";
import { type Details, detailsReader } from "../reports/details";
import type { ExperimentRuns } from "../reports/experiment-runs";
import { entriesOf, graphOf } from "../reports/overview";
import { ReportReader } from "../reports/report";
import { TrialbookError } from "../system/errors";
import { writeAtomic } from "../system/files";
import { assetPath } from "../system/self";

export interface SnapshotRequest {
  project: Project;
  runs: ExperimentRuns;
  /** The paths of the chart library's style sheet and script. */
  vendor: string[];
  output: string;
  /** Whether pages show the keys of experiment.yaml that are the user's own. */
  customKeys: boolean;
}

export interface SnapshotContents {
  experiments: number;
  customKeys: string[];
}

const ASSETS = [
  ...["base.css", "components.css", "table.css", "chart.css"],
  ...["catalog.css", "report.css", "lineage.css", "compare.css", "landscape.css", "snapshot.css"],
  ...["theme.js", "chart.js", "lineage.js", "snapshot.js"],
];

/** The module and those that it imports, as one script. Ours import and export by plain names alone. */
function joined(path: string, seen = new Set<string>()): string {
  if (seen.has(path)) return "";
  seen.add(path);
  return readFileSync(path, "utf8")
    .replace(/^export /gm, "")
    .replace(/^import [^"]*"(.+)";$/gm, (_line, name: string) => joined(join(dirname(path), name), seen));
}

function throwFirstFailure({ report, notes }: Details): void {
  const failure = [report, ...report.rows.flat(), notes].find((part) => part?.failure)?.failure;
  if (failure) throw new TrialbookError(failure.code, failure.message, failure.hint);
}

/** Writes the whole file, or fails and leaves the disk as it was. */
export async function buildSnapshot(request: SnapshotRequest): Promise<SnapshotContents> {
  const { project, runs, vendor, output } = request;
  const experiments = whole(readCatalog(project));
  const outcomes = await runs.outcomes(experiments);
  const read = detailsReader({ experiments, outcomes, runs, reports: new ReportReader(runs, false) });
  const pages: Details[] = [];
  for (const experiment of experiments) {
    const details = await read(experiment, { page: "", prefix: anchorOf(experiment.id) });
    throwFirstFailure(details);
    pages.push(request.customKeys ? details : { ...details, custom: {} });
  }

  const texts = (paths: string[], extension: string): string[] =>
    paths.filter((path) => extname(path) === extension).map((path) => readFileSync(path, "utf8"));
  const ours = ASSETS.map((name) => assetPath("public", name));
  // Each of ours gets a block of its own, as it would have a module's scope on a page.
  const blocks = ours.filter((path) => extname(path) === ".js").map((path) => `{\n${joined(path)}}`);
  const script = [...texts(vendor, ".js"), ...blocks].join("\n").replaceAll("</script", "<\\/script");
  const snapshot = h(Snapshot, {
    project: project.name,
    builtAt: new Date().toISOString(),
    entries: entriesOf(experiments, outcomes),
    graph: graphOf(experiments, experiments, outcomes),
    pages,
    icon: `data:image/svg+xml;base64,${readFileSync(assetPath("public", "icon.svg"), "base64")}`,
    styles: texts([...vendor, ...ours], ".css").join("\n"),
    script,
    scriptHash: Bun.CryptoHasher.hash("sha256", script, "base64"),
  });
  const html = `<!doctype html>${render(snapshot)}`;
  mkdirSync(dirname(output), { recursive: true });
  writeAtomic(output, html);
  const customKeys = [...new Set(pages.flatMap(({ custom }) => Object.keys(custom)))].sort();
  return { experiments: experiments.length, customKeys };
}
