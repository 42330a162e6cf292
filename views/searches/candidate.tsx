/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// One candidate: what the agent was told and did, what changed, and how it scored.

import type { ComponentChildren, JSX } from "preact";
import type { CandidateReply, Excerpt } from "../../src/search/reading/inspect";
import type { SearchView } from "../../src/search/reading/read";
import { formatDuration, fullValue, sentence } from "../../src/text/format";
import { escaped } from "../addresses";
import { Ansi } from "../ansi";
import { Diff } from "../diff";
import { Age, Card, Facts, polling } from "../parts";
import { candidateUrl, searchUrl } from "./addresses";
import { FileChanges, type ShownChange, TakePatch } from "./changes";
import { Action, dollars, goalOf } from "./parts";
import { Confirmations, Trials } from "./scores";
import { AgentStream } from "./stream";
import { outcomeOf } from "./tree";

export interface CandidatePageProps {
  search: SearchView;
  candidate: CandidateReply;
  /** The solution and its params, each with the parent's. */
  code: { own: Excerpt; inherited: Excerpt | undefined }[];
  /** On a tree: what it does beyond its parent. */
  change: ShownChange | undefined;
  canPromote: boolean;
  prompt: Excerpt | undefined;
  stream: Excerpt | undefined;
  logs: Excerpt[];
  /** Empty without the token. */
  holdoutLogs: Excerpt[];
}

function Omitted({ omitted }: Excerpt): JSX.Element | null {
  return omitted > 0 ? <p class="muted caption">{omitted.toLocaleString("en-US")} bytes are left out here.</p> : null;
}

function Text({ file, open }: { file: Excerpt; open?: boolean }): JSX.Element {
  return (
    <details class="file" open={open}>
      <summary class="mono">{file.name}</summary>
      <pre>
        <Ansi text={file.text} />
      </pre>
      <Omitted {...file} />
    </details>
  );
}

function Output({ title, logs }: { title: string; logs: Excerpt[] }): JSX.Element | null {
  const written = logs.filter(({ text }) => text !== "");
  return written.length === 0 ? null : (
    <Card title={title} id={title.toLowerCase().replace(" ", "-")}>
      {written.map((log) => (
        <Text file={log} open={log.text.length < 5000} />
      ))}
    </Card>
  );
}

function Code({ code, change, candidate, search }: CandidatePageProps): JSX.Element {
  if (search.tree) {
    return (
      <Card title={candidate.parent_id ? `Changes from ${candidate.parent_id}` : "Changes"} id="code">
        {change && <TakePatch search={search.ref} id={candidate.candidate_id} doubt={change.doubt} />}
        <FileChanges files={change?.files ?? []} />
      </Card>
    );
  }
  const changed = code.filter(({ own, inherited }) => inherited && inherited.text !== own.text);
  const compared = code.some(({ inherited }) => inherited);
  return (
    <Card title={compared ? `Changes from ${candidate.parent_id}` : "Solution"} id="code">
      {changed.map(({ own, inherited }) => (
        <div class="file">
          <h3 class="mono">{own.name}</h3>
          <Diff before={inherited?.text ?? ""} after={own.text} />
        </div>
      ))}
      {changed.length === 0 && (compared || code.length === 0) && <p class="muted">None.</p>}
      {code.map(({ own }, index) => (
        <Text file={own} open={!compared && index === 0} />
      ))}
    </Card>
  );
}

function factsOf({ search: ref, agent, ...candidate }: CandidateReply): [string, ComponentChildren][] {
  const links = (ids: (string | null)[]): ComponentChildren =>
    ids.some(Boolean) && ids.slice(0, 100).map((id) => id && [<a href={candidateUrl(ref, id)}>{id}</a>, " "]);
  const rows: [string, ComponentChildren][] = [
    ["Operator", candidate.operator],
    ["Parent", links([candidate.parent_id])],
    ["Combines", links(candidate.inspiration_ids)],
    ["Children", links(candidate.children)],
    ["Agent", agent.name],
    ["Model", agent.model],
    ["Agent's time", agent.agent_duration_s && formatDuration(agent.agent_duration_s)],
    ["Tokens", agent.total_tokens?.toLocaleString("en-US")],
    ["Cost", agent.cost_usd && dollars(agent.cost_usd)],
    ["Created", candidate.created_at && <Age time={candidate.created_at} />],
  ];
  return rows.filter(([, value]) => value);
}

export function CandidatePage(props: CandidatePageProps): JSX.Element {
  const { search, candidate, prompt, stream, logs, holdoutLogs } = props;
  const { candidate_id: id, failure, params, pruned, params_error, files } = candidate;
  const here = candidateUrl(search.ref, id);
  const outcome = outcomeOf(candidate, id === search.selected?.candidate_id);
  const tests = candidate.trials.findLast(({ unit_tests }) => unit_tests)?.unit_tests;
  const testLog = { name: "unit tests", text: `${tests?.stdout_tail ?? ""}${tests?.stderr_tail ?? ""}`, omitted: 0 };
  const warning = `Prune ${id} and all that was built on it? This cannot be undone.`;
  return (
    <div id="candidate" data-gain={search.gain.outcome} {...(search.state === "running" && polling(here))}>
      <header class="page-head" data-outcome={outcome}>
        <div>
          <h1>
            {id} <span class="outcome">{outcome}</span>
          </h1>
          <p class="muted">
            <a href={searchUrl(search.ref)}>{search.ref}</a> <span>{candidate.summary}</span>
          </p>
        </div>
        <a class="button quiet" href={`api/v1/${here}`}>
          JSON
        </a>
        {!pruned && candidate.operator !== "baseline" && (
          <Action label="Prune" to={`api/v1/${here}/prune`} confirm={warning} tone="danger" />
        )}
        {candidate.val_score !== null && props.canPromote && (
          <Action
            label="Promote"
            to={`${here}/promote`}
            confirm={pruned ? `${id} was pruned. Promote it all the same?` : undefined}
          />
        )}
      </header>
      <div id="notices">
        {failure && <p class="notice bad">{sentence(failure)}</p>}
        {candidate.dropped.length > 0 && (
          <p class="notice warn">
            Its agent also changed what may not be edited, which was dropped: {candidate.dropped.join(", ")}
          </p>
        )}
        {params_error && <p class="notice warn">{params_error}</p>}
        {candidate.pruned_reason && <p class="notice warn">Pruned: {candidate.pruned_reason}</p>}
      </div>
      <div class="columns" id="body">
        <div class="stack">
          <Trials candidate={candidate} goal={goalOf(search)} />
          <Confirmations candidate={candidate} />
          <Code {...props} />
          {stream?.text && (
            <Card title="Agent stream" id="agent" aside={<Omitted {...stream} />}>
              <AgentStream text={stream.text} />
            </Card>
          )}
          <Output title="Output" logs={[...logs, testLog]} />
          <Output title="Holdout output" logs={holdoutLogs} />
          {prompt && (
            <Card title="Prompt" id="prompt">
              <Text file={prompt} />
            </Card>
          )}
        </div>
        <div class="stack">
          <Card title="Origin">
            <Facts rows={factsOf(candidate)} />
          </Card>
          {Object.keys(params).length > 0 && (
            <Card title="Params">
              <Facts rows={Object.entries(params).map(([name, value]) => [name, fullValue(value)])} />
            </Card>
          )}
          <Card title="Files">
            <ul class="plain mono">
              {files.slice(0, 200).map((name) => (
                <li>
                  <a href={`api/v1/${here}/files/${escaped(name)}`}>{name}</a>
                </li>
              ))}
            </ul>
          </Card>
        </div>
      </div>
    </div>
  );
}
