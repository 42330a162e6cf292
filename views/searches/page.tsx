/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// One search: where it stands, its scores over time, and its candidates.
import type { ComponentChildren, JSX } from "preact";
import type { ScoreProgress } from "../../src/search/reading/progress";
import type { SearchDetail } from "../../src/search/reading/read";
import { formatDuration, sentence } from "../../src/text/format";
import { address } from "../addresses";
import { Age, Card, Problems, polling, State } from "../parts";
import { candidateUrl, searchUrl } from "./addresses";
import { FileChanges, type ShownChange, TakePatch, TreeCard } from "./changes";
import { LimitFields } from "./fields";
import { Action, dollars, evidenceOf, goalOf, Holdout, Score, ScoreChart } from "./parts";
import { Tree } from "./tree";

interface SearchPageProps {
  search: SearchDetail;
  progress: ScoreProgress;
  offset: number;
  /** The search has a holdout, and the reader has no token. */
  holdoutHidden: boolean;
  canPromote: boolean;
  /** The selected candidate's, on a tree. */
  change: ShownChange | undefined;
}

const RESUMABLE = ["parked", "stopped", "crashed", "failed"];

function Tile(props: { name: string; note: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <div class="tile">
      <dt>{props.name}</dt>
      <dd class="big">{props.children}</dd>
      <dd class="muted">{props.note}</dd>
    </div>
  );
}

function Tiles({ search }: { search: SearchDetail }): JSX.Element {
  const { ref, selected, best, counts, budget } = search;
  const source = (score: typeof best): ComponentChildren =>
    score && [<a href={candidateUrl(ref, score.candidate_id)}>{score.candidate_id}</a>, ` ${evidenceOf(score)}`];
  const limit = (most: number, shown: string): string => (most > 0 ? `of ${shown}` : "no limit");
  const reserved = budget.reserved_usd > 0 ? `, ${dollars(budget.reserved_usd)} reserved` : "";
  return (
    <dl class="tiles" id="tiles">
      <Tile name="Selected" note={source(selected) ?? "none yet"}>
        <Score value={selected?.val_score} />
      </Tile>
      {selected?.holdout && (
        <Tile name="Holdout" note={`of ${selected.candidate_id}`}>
          <Holdout holdout={selected.holdout} />
        </Tile>
      )}
      <Tile name="Top score" note={source(best)}>
        <Score value={best?.val_score} />
      </Tile>
      <Tile name="Candidates" note={`${counts.passing} passing, ${counts.total - counts.passing} not`}>
        {counts.total}
      </Tile>
      <Tile name="Evaluations" note={limit(budget.max_evaluations, String(budget.max_evaluations))}>
        {budget.evaluations}
      </Tile>
      <Tile name="Time" note={limit(budget.total_s, formatDuration(budget.total_s))}>
        {formatDuration(budget.spent_s)}
      </Tile>
      {budget.tokens > 0 && (
        <Tile name="Tokens" note={limit(budget.max_tokens, budget.max_tokens.toLocaleString("en-US"))}>
          {budget.tokens.toLocaleString("en-US")}
        </Tile>
      )}
      {budget.cost_usd + budget.max_cost_usd > 0 && (
        <Tile name="Cost" note={limit(budget.max_cost_usd, `$${budget.max_cost_usd}${reserved}`)}>
          {dollars(budget.cost_usd)}
        </Tile>
      )}
    </dl>
  );
}

function MoreBudget({ search: { ref, state, budget } }: { search: SearchDetail }): JSX.Element {
  const limit = (most: number): string => (most > 0 ? String(most) : "no limit");
  const present = {
    budget: formatDuration(budget.total_s),
    max_evaluations: limit(budget.max_evaluations),
    max_cost_usd: limit(budget.max_cost_usd),
    max_tokens: limit(budget.max_tokens),
  };
  return (
    <details class="card" id={`limits-${state}`} open={state === "parked"}>
      <summary>Go on with higher limits</summary>
      <form hx-post={`${searchUrl(ref)}/resume`} hx-swap="none" hx-disable="#go-on">
        <LimitFields present={present} />
        <button type="submit" id="go-on">
          Go on
        </button>
      </form>
    </details>
  );
}

export function SearchPage({
  search,
  progress,
  offset,
  holdoutHidden,
  canPromote,
  change,
}: SearchPageProps): JSX.Element {
  const { ref, state, last_error, selected, resumes_at, gain } = search;
  const here = searchUrl(ref);
  const series = [
    { ...progress.trials, label: "each trial", dots: true, colour: 7 },
    { ...progress.best, label: "best so far", stepped: true, colour: 0 },
  ];
  // Any search but a finished one can be resumed from a terminal, and any can be pruned from one.
  const refresh = polling(address(here, { offset: offset || null }), state === "done" ? "10s" : "1s");
  return (
    <div id="search" data-gain={gain.outcome} {...refresh}>
      <header class="page-head">
        <div>
          <h1>
            {search.problem_id} <State state={state} />
          </h1>
          <p class="muted">
            <span class="mono">{ref}</span> <span>{`${search.agent} ${search.model}`}</span>
            {!search.sandbox && <span>no sandbox</span>}
            <Age time={search.started_at} />
          </p>
        </div>
        <a class="button quiet" href={address("searches", { problem: search.problem_key })}>
          Other searches
        </a>
        <a class="button quiet" href={`api/v1/${here}`}>
          JSON
        </a>
        {(state === "running" || resumes_at) && (
          <Action
            label="Stop"
            to={`api/v1/${here}/stop`}
            confirm="Stop this search? It can be resumed."
            tone="danger"
          />
        )}
        {RESUMABLE.includes(state) && <Action label="Resume" to={`api/v1/${here}/resume`} />}
        {selected && canPromote && (
          <Action label="Promote" to={`${candidateUrl(ref, selected.candidate_id)}/promote`} tone="primary" />
        )}
      </header>
      <div id="notices">
        {last_error && <p class={`notice ${state === "failed" ? "bad" : "warn"}`}>{sentence(last_error)}</p>}
        {search.notices.map((notice) => (
          <p class="notice warn">{sentence(notice)}</p>
        ))}
        {resumes_at && (
          <p class="notice">
            It goes on by itself in{" "}
            {formatDuration(Math.max(1, Math.round((Date.parse(resumes_at) - Date.now()) / 1000)))}.
          </p>
        )}
        {state === "crashed" && <p class="notice bad">The engine is gone. Resume continues from the journal.</p>}
        {holdoutHidden && <p class="notice">Holdout scores are shown only with the server's token.</p>}
        <Problems problems={search.problems} />
      </div>
      <div class="stack" id="body">
        <section class="card" id="gain" aria-label="Gain over the baseline">
          <p class="headline">{sentence(gain.text)}</p>
          <p class="muted">{gain.detail}.</p>
        </section>
        <Tiles search={search} />
        {state !== "running" && <MoreBudget search={search} />}
        {selected && change && (
          <Card title={`The change that ${selected.candidate_id} makes`} id="code">
            <TakePatch search={ref} id={selected.candidate_id} doubt={change.doubt} />
            <FileChanges files={change.files} />
          </Card>
        )}
        <ScoreChart title={goalOf(search)} series={series} references={search.chart_baselines} />
        <Tree search={search} offset={offset} />
        {search.tree && <TreeCard tree={search.tree} detection={search.detection} />}
      </div>
    </div>
  );
}
