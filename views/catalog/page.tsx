/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The catalog's page, as a list or as a graph.
import type { JSX } from "preact";
import type { CatalogView, ListView } from "../../src/reports/notebook";
import { plural } from "../../src/text/format";
import { address } from "../addresses";
import { DemoButton, Pager, polling } from "../parts";
import { LineageGraph } from "./graph";
import { CatalogTable } from "./list";
import { CatalogFailures } from "./parts";

/** Where a page refreshes itself from. The server answers 204 there until the contents change. */
export interface Refresh {
  url: string;
}

const listUrl = (query: string, offset: number): string => address("experiments", { q: query, offset });

function List({ query, entries, matches, offset, pageSize }: ListView): JSX.Element {
  return (
    <>
      <div class="finder">
        {/* A refresh must not touch what is typed. It would also cancel a delayed trigger, so there is no delay. */}
        <form
          id="finder"
          hx-morph-skip=""
          action="experiments"
          hx-get="experiments"
          hx-trigger="input, submit"
          hx-target="#catalog"
          hx-swap="outerMorph"
          hx-sync="#catalog:replace"
          hx-replace-url="true"
        >
          <input
            id="q"
            type="search"
            name="q"
            value={query}
            placeholder="Search titles and ids"
            aria-label="Search titles and ids"
          />
        </form>
        <span class="muted">{query && `${matches.toLocaleString("en-US")} found`}</span>
      </div>
      {entries.length > 0 ? <CatalogTable entries={entries} /> : <p class="empty">No experiment matches.</p>}
      <Pager offset={offset} size={pageSize} total={matches} link={(start) => listUrl(query, start)} />
    </>
  );
}

export function CatalogPage({ total, failures, view, url }: CatalogView & Refresh): JSX.Element {
  const isGraph = "graph" in view;
  return (
    <div id="catalog" {...polling(url, "2s")}>
      <header class="page-head">
        <div>
          <h1>Experiments</h1>
          <p class="muted">{isGraph && view.focus ? `The lineage of ${view.focus}` : plural(total, "experiment")}</p>
        </div>
        <a class="button primary" href="new-experiment">
          New experiment
        </a>
      </header>
      <CatalogFailures failures={failures} />
      <nav class="tabs" aria-label="Views">
        <a href="experiments" aria-current={isGraph ? undefined : "page"}>
          List
        </a>
        <a href="experiments?view=graph" aria-current={isGraph ? "page" : undefined}>
          Lineage
        </a>
      </nav>
      {total > 0 && (isGraph ? <LineageGraph {...view} /> : <List {...view} />)}
      {total === 0 && failures.length === 0 && (
        <div class="empty">
          <h2>No experiments yet</h2>
          <p>An experiment is a folder with an idea in it, and the script that tries it.</p>
          <pre>trialbook new baseline</pre>
        </div>
      )}
    </div>
  );
}

export function NoProject(): JSX.Element {
  return (
    <div class="empty">
      <h1>No project is open</h1>
      <p>Experiments live in a project. Start the server in one, or name it with --project.</p>
      <pre>{"trialbook init\ntrialbook new baseline\ntrialbook serve"}</pre>
      <DemoButton />
    </div>
  );
}
