/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The forms that start a search: on a problem, and on the project's own code.
import type { ComponentChildren, JSX } from "preact";
import type { ProblemList } from "../../src/search/problems/library";
import { clip } from "../../src/text/format";
import { Card, Problems } from "../parts";
import { Field, LimitFields, named, Switch, TextField } from "./fields";
import { goalOf } from "./parts";

export interface StartChoices {
  agents: string[];
  defaultAgent: string;
  /** Whether the reader has the token. */
  allowed: boolean;
}

function AgentCard({ agents, defaultAgent }: StartChoices): JSX.Element {
  return (
    <Card title="Agent">
      <div class="fields">
        <Field name="agent" label="Agent" flag="--agent" help="mutate needs no model: it changes params and constants">
          <select {...named("agent")}>
            <option value="">{defaultAgent}, or the command below</option>
            {agents.map((agent) => (
              <option>{agent}</option>
            ))}
          </select>
        </Field>
        <TextField name="model" label="Model" flag="--model" help="For claude-code, codex and openai" />
        <TextField
          name="base_url"
          label="Endpoint"
          flag="--base-url"
          help="For openai, such as http://localhost:11434/v1"
        />
        <TextField
          name="agent_command"
          label="Command"
          flag="--agent-command"
          help="Run by sh in the candidate's folder, with the prompt on stdin"
          rows={2}
        />
      </div>
      <div class="switches">
        <Switch
          name="wait"
          to
          label="Wait out rate limits"
          help="The search parks, and goes on when the limit resets"
        />
        <Switch name="sandbox" to={false} label="No sandbox" help="The agent and its code get all of your rights" />
      </div>
    </Card>
  );
}

function MoreCard({ seed }: { seed: string }): JSX.Element {
  return (
    <details class="card" id="more">
      <summary>A starting point, GPUs and Slurm</summary>
      <div class="fields">
        <TextField name="seed_from" label="Start from" flag="--seed-from" help={`The path of ${seed}`} />
        <TextField name="agent_secrets" label="Key's variable" flag="--agent-secret" help="Its name, not its value" />
        <Field name="on" label="Where" flag="--on" help="Slurm's settings come from trialbook.yaml">
          <select {...named("on")}>
            <option value="">local</option>
            <option>slurm</option>
          </select>
        </Field>
        <TextField name="gpus" label="GPUs" flag="--gpus" help="auto, or such as 0,1" />
        <TextField
          name="gpus_per_run"
          label="GPUs for each"
          flag="--gpus-per-run"
          help="On Slurm also such as a100:2"
        />
      </div>
      <div class="switches">
        <Switch name="check" to={false} label="No check" help="Start even if broken code gets a score (--no-check)" />
      </div>
    </details>
  );
}

interface FrameProps extends StartChoices {
  on: "problem" | "code";
  children: ComponentChildren;
}

function Frame({ on, children, ...choices }: FrameProps): JSX.Element {
  const isCode = on === "code";
  return (
    // The checks before a start take as long as the user's own tests do.
    <form id="launch" hx-post="searches" hx-swap="none" hx-disable="#start" hx-config='{"timeout":0}'>
      <header class="page-head">
        <h1>{isCode ? "Search your own code" : "Start a search"}</h1>
        <a class="button quiet" href={isCode ? "searches/new" : "searches/new?on=code"}>
          {isCode ? "Search a problem instead" : "Search your own code instead"}
        </a>
      </header>
      {!choices.allowed && (
        <p class="notice warn">
          Starting needs the server's token. Open the link that <code>trialbook serve</code> printed.
        </p>
      )}
      <div class="stack">
        {children}
        <AgentCard {...choices} />
        <Card
          title="Limits"
          aside={
            <span class="muted">An empty field takes the project's setting. A coding agent needs 10m or more</span>
          }
        >
          <LimitFields values={{ budget: isCode ? "30m" : "1m" }} />
        </Card>
        <MoreCard seed={isCode ? "a patch" : "a solution"} />
        <button type="submit" id="start" class="primary" disabled={!choices.allowed}>
          Start
        </button>
        {isCode && (
          <p class="muted">
            It first runs the tests and the benchmark on the untouched code, which takes as long as they do.
          </p>
        )}
      </div>
    </form>
  );
}

export function StartForm(props: StartChoices & ProblemList & { chosen: string | undefined }): JSX.Element {
  const { problems, invalid, chosen } = props;
  return (
    <Frame {...props} on="problem">
      <Problems problems={invalid} />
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
    </Frame>
  );
}

/** `typed` is what the fields start with, by name. */
export function CodeForm(props: StartChoices & { typed: Record<string, string | undefined> }): JSX.Element {
  const { typed } = props;
  const field = (name: string, label: string, flag: string, help: string, rows?: number): JSX.Element => (
    <TextField {...{ name, label, flag, help, rows }} value={typed[name]} required={name === "edit"} />
  );
  return (
    <Frame {...props} on="code">
      <Card title="What to change" aside={<span class="muted">Agents work in copies, and you get a patch</span>}>
        <div class="fields">
          {field("edit", "Editable files", "--edit", "A glob or a folder on each line, such as src/**/*.py", 2)}
          {field("task", "Task", "--task", "What the agent should know", 2)}
          {field("folder", "Folder", "", "Where globs and commands start; by default the project's root")}
          {field("leave_out", "Leave out", "--leave-out", "Such as a folder that the benchmark builds into")}
        </div>
      </Card>
      <Card title="How to measure it">
        <div class="fields">
          {field("run", "Benchmark", "--run", "The command that reports the metric")}
          {field("test", "Tests", "--test", "A command that every candidate must pass")}
          {field("patterns", "Pattern", "--pattern", "For plain output, such as took (?<seconds>\\S+)")}
          {field("metric", "Metric", "--metric", "Its name, as it is reported")}
          <Field name="goal" label="Goal" flag="--goal" help="An experiment may say it">
            <select {...named("goal")}>
              {Object.entries({ "": "", min: "lower is better", max: "higher is better" }).map(([goal, text]) => (
                <option value={goal} selected={goal === typed.goal}>
                  {text}
                </option>
              ))}
            </select>
          </Field>
          {field("experiment", "Experiment", "--experiment", "An id, in place of a benchmark and a metric")}
          {field("typed_params", "Its params", "--set", "NAME=VALUE on each line", 1)}
        </div>
        <div class="switches">
          <Switch
            name="network"
            to
            on={!!typed.network}
            label="Network"
            help="The benchmark and the tests may use it (--network)"
          />
        </div>
      </Card>
    </Frame>
  );
}
