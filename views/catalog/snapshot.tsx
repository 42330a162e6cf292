/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The snapshot: every page in one document. The address's fragment chooses which one shows.
import type { JSX } from "preact";
import type { Details } from "../../src/reports/details";
import type { Entry, Graph } from "../../src/reports/overview";
import { plural } from "../../src/text/format";
import { ExperimentView } from "./experiment";
import { LineageGraph } from "./graph";
import { anchorOf, LinksContext, snapshotLinks } from "./links";
import { CatalogTable } from "./list";

interface SnapshotProps {
  project: string;
  builtAt: string;
  entries: Entry[];
  graph: Graph;
  pages: Details[];
  icon: string;
  styles: string;
  script: string;
  scriptHash: string;
}

export function Snapshot(props: SnapshotProps): JSX.Element {
  const { project, builtAt, entries, graph, pages, icon, styles, script, scriptHash } = props;
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'`;
  const head = (
    <header class="page-head">
      <div>
        <h1>{project}</h1>
        <p class="muted">{plural(entries.length, "experiment")}</p>
      </div>
    </header>
  );
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="content-security-policy" content={policy} />
        <title>{`${project} · Trialbook`}</title>
        <link rel="icon" href={icon} />
        {/* biome-ignore lint/security/noDangerouslySetInnerHtml: the program's own style sheets */}
        <style dangerouslySetInnerHTML={{ __html: styles }} />
      </head>
      <body>
        <header class="topbar">
          <a class="brand" href="#list">
            <img src={icon} alt="" width="20" height="20" />
            <span>Trialbook</span>
          </a>
          <nav aria-label="Sections">
            <a href="#list">Experiments</a>
            <a href="#graph">Lineage</a>
          </nav>
          <span class="project">{`Snapshot of ${builtAt.slice(0, 16).replace("T", " ")} UTC`}</span>
          <button type="button" class="quiet" id="theme" aria-label="Switch between light and dark">
            ◐
          </button>
        </header>
        <LinksContext.Provider value={snapshotLinks}>
          <main class="snapshot">
            <article id="list">
              {head}
              <div class="finder">
                <input id="q" type="search" placeholder="Search titles and ids" aria-label="Search titles and ids" />
              </div>
              <CatalogTable entries={entries} />
            </article>
            <article id="graph">
              {head}
              <LineageGraph graph={graph} />
            </article>
            {pages.map((details) => (
              <article id={anchorOf(details.id)}>
                <ExperimentView details={details} />
              </article>
            ))}
          </main>
        </LinksContext.Provider>
        {/* biome-ignore lint/security/noDangerouslySetInnerHtml: the program's own scripts */}
        <script dangerouslySetInnerHTML={{ __html: script }} />
      </body>
    </html>
  );
}
