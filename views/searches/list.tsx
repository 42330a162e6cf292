/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// Searches, by problem.
import type { JSX } from "preact";
import type { Curve } from "../../src/search/reading/progress";
import type { SearchView } from "../../src/search/reading/read";
import type { Damage } from "../../src/system/errors";
import { clip, formatDuration } from "../../src/text/format";
import { address } from "../addresses";
import { Age, Command, Problems, polling, State } from "../parts";
import { candidateUrl, searchUrl } from "./addresses";
import { Action, dollars, evidenceOf, goalOf, Holdout, Score, ScoreChart } from "./parts";

export interface ProblemGroup {
  problem: string;
  /** Newest first; perhaps not all of them. */
  searches: SearchView[];
  total: number;
  /** The best score over time of the first few. */
  curves: Curve[];
}

interface SearchListProps {
  groups: ProblemGroup[];
  problems: Damage[];
  unsynced: number;
  /** The one problem that is shown. */
  only: string | undefined;
}

function Row({
  search,
  colour,
  holdout,
}: {
  search: SearchView;
  colour: number | false;
  holdout: boolean;
}): JSX.Element {
  const { ref, selected, best, counts, budget } = search;
  return (
    <tr>
      <th scope="row">
        <span class="swatch" style={colour === false ? undefined : `background:var(--series-${colour})`} />
        <a href={searchUrl(ref)}>{ref}</a>
      </th>
      <td title={search.last_error ?? undefined}>
        <State state={search.state} />
      </td>
      <td class="gain" data-gain={search.gain.outcome} title={search.gain.detail}>
        {search.gain.text}
      </td>
      <td class="number">
        {selected ? (
          <a href={candidateUrl(ref, selected.candidate_id)}>
            <Score value={selected.val_score} />
          </a>
        ) : (
          <Score value={null} />
        )}
      </td>
      <td class="muted">{selected && evidenceOf(selected)}</td>
      {holdout && (
        <td class="number">
          <Holdout holdout={selected?.holdout} />
        </td>
      )}
      <td class="number">
        <Score value={best?.val_score} />
      </td>
      <td class="number">{counts.total}</td>
      <td>{`${search.agent} ${search.model}`}</td>
      <td class="number">{formatDuration(budget.spent_s)}</td>
      <td class="number">{budget.cost_usd > 0 ? dollars(budget.cost_usd) : <span class="muted">–</span>}</td>
      <td>
        <Age time={search.started_at} />
      </td>
    </tr>
  );
}

function Group({ problem, searches, total, curves }: ProblemGroup): JSX.Element {
  const newest = searches[0] as SearchView;
  const holdout = searches.some(({ selected }) => selected?.holdout);
  const series = curves.map((curve, index) => ({ ...curve, label: searches[index]?.ref ?? "", stepped: true }));
  return (
    <section class="stack problem" id={`problem-${Bun.hash(problem).toString(36)}`}>
      <header class="toolbar">
        <h2>{newest.tree ? newest.problem_id : problem}</h2>
        {newest.tree && <code class="muted">{clip(newest.tree.run, 80)}</code>}
        <span class="muted">{goalOf(newest)}</span>
        {total > searches.length && <a href={address("searches", { problem })}>All {total} searches</a>}
        <a href={address("searches/new", { again: newest.ref })}>Search again</a>
      </header>
      <ScoreChart
        title={`Best score on ${problem}`}
        series={series}
        references={newest.chart_baselines}
        legend={false}
      />
      <div class="table-wrap">
        <table>
          <thead>
            <tr>
              <th>Search</th>
              <th>State</th>
              <th>Gain</th>
              <th class="number">Selected</th>
              <th>Evidence</th>
              {holdout && <th class="number">Holdout</th>}
              <th class="number">Top score</th>
              <th class="number">Candidates</th>
              <th>Agent</th>
              <th class="number">Time</th>
              <th class="number">Cost</th>
              <th>Started</th>
            </tr>
          </thead>
          <tbody>
            {searches.map((search, index) => (
              <Row search={search} colour={index < curves.length && index} holdout={holdout} />
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

export function SearchListView({ groups, problems, unsynced, only }: SearchListProps): JSX.Element {
  return (
    <div id="searches" {...polling(address("searches", { problem: only }), "2s")}>
      <header class="page-head">
        <h1>Searches</h1>
        {only !== undefined && (
          <a class="button quiet" href="searches">
            All problems
          </a>
        )}
        <a class="button" href="searches/new?on=code">
          Search your own code
        </a>
        <a class="button primary" href="searches/new">
          Start a search
        </a>
      </header>
      <Problems problems={problems} />
      {unsynced > 0 && (
        <p class="notice warn">
          The files hold {unsynced} that the SQLite store lacks. <Action label="Sync" to="api/v1/store/sync" />
        </p>
      )}
      {groups.length + unsynced === 0 && (
        <div class="empty">
          <h2>No searches {only === undefined ? "yet" : `on ${only}`}</h2>
          <p>
            A search drafts, debugs and improves solutions to a problem, and keeps the best. This one needs no model:
          </p>
          <Command text="trialbook search start antenna --budget 10s" />
        </div>
      )}
      {groups.map((group) => (
        <Group {...group} />
      ))}
    </div>
  );
}
