/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The form that starts a search.
import type { ComponentChildren, JSX } from "preact";
import type { ProblemList } from "../../src/search/problems/library";
import { clip } from "../../src/text/format";
import { Card, Problems } from "../parts";
import { goalOf } from "./parts";

interface StartFormProps extends ProblemList {
  chosen: string | undefined;
  agents: string[];
  defaultAgent: string;
  /** Whether the reader has the token. */
  allowed: boolean;
}

function Field(props: { name: string; label: string; help: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="field">
      <label for={props.name}>{props.label}</label>
      {props.children}
      <p class="muted" id={`${props.name}-help`}>
        {props.help}
      </p>
    </div>
  );
}

const named = (name: string) => ({ id: name, name, "aria-describedby": `${name}-help` });

export function StartForm({ problems, invalid, chosen, agents, defaultAgent, allowed }: StartFormProps): JSX.Element {
  return (
    <form id="launch" hx-post="searches" hx-swap="none" hx-disable="#start">
      <header class="page-head">
        <h1>Start a search</h1>
      </header>
      {!allowed && (
        <p class="notice warn">
          Starting needs the server's token. Open the link that <code>trialbook serve</code> printed.
        </p>
      )}
      <Problems problems={invalid} />
      <div class="stack">
        <div class="picker" role="radiogroup" aria-label="Problem">
          {problems.map((problem, index) => (
            <label class="card choice">
              <span>
                <input
                  type="radio"
                  name="problem"
                  value={problem.id}
                  required
                  checked={chosen ? problem.id === chosen : index === 0}
                />{" "}
                <strong>{problem.id}</strong> <span class="muted">{problem.source}</span>
              </span>
              <span>{clip(problem.summary, 160)}</span>
              <span class="muted">{goalOf(problem)}</span>
            </label>
          ))}
        </div>
        <Card title="Agent">
          <div class="fields">
            <Field name="agent" label="Agent" help="mutate needs no model: it changes params and constants">
              <select {...named("agent")}>
                <option value="">{defaultAgent}, or the command below</option>
                {agents.map((agent) => (
                  <option>{agent}</option>
                ))}
              </select>
            </Field>
            <Field name="model" label="Model" help="For claude-code, codex and openai">
              <input {...named("model")} spellcheck={false} />
            </Field>
            <Field name="base_url" label="Endpoint" help="For openai, such as http://localhost:11434/v1">
              <input {...named("base_url")} type="url" spellcheck={false} />
            </Field>
            <Field
              name="agent_command"
              label="Command"
              help="Run by sh in the candidate's folder, with the prompt on stdin"
            >
              <textarea {...named("agent_command")} rows={2} spellcheck={false} />
            </Field>
          </div>
          <div class="switches">
            <label>
              <input type="checkbox" name="wait" value="true" /> Wait out rate limits{" "}
              <span class="muted">The search parks, and goes on when the limit resets</span>
            </label>
            <label>
              <input type="checkbox" name="sandbox" value="false" /> No sandbox{" "}
              <span class="muted">The agent and its code get all of your rights</span>
            </label>
          </div>
        </Card>
        <Card title="Limits" aside={<span class="muted">An empty field takes the project's setting</span>}>
          <div class="fields limits">
            <Field name="budget" label="Time" help="Such as 30s or 2h; a coding agent needs 10m or more">
              <input {...named("budget")} value="1m" />
            </Field>
            <Field name="max_evaluations" label="Evaluations" help="Repeats on fresh seeds do not count">
              <input {...named("max_evaluations")} type="number" min="0" />
            </Field>
            <Field name="max_cost_usd" label="Cost" help="In US dollars; the search parks there">
              <input {...named("max_cost_usd")} type="number" min="0" step="any" />
            </Field>
            <Field name="parallel" label="Parallel" help="How many operators work at once">
              <input {...named("parallel")} type="number" min="1" />
            </Field>
          </div>
        </Card>
        <button type="submit" id="start" class="primary" disabled={!allowed}>
          Start
        </button>
      </div>
    </form>
  );
}
