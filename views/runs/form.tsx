/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The form that starts an experiment, and the list to choose one from.
import type { JSX } from "preact";
import type { FormField, RunForm } from "../../src/app/running/run-form";
import type { Experiment } from "../../src/catalog/experiments/experiment";
import { clip, formatDuration, fullValue, sentence } from "../../src/text/format";
import { address } from "../addresses";
import { Card, Command, Facts } from "../parts";

export interface Refusal {
  message: string;
  hint: string | null;
}

function Input({ field: { key, spec, text, choices, error }, id }: { field: FormField; id: string }): JSX.Element {
  const common = { id, name: key, "aria-describedby": `${id}-help`, "aria-invalid": error !== undefined };
  if (choices) {
    return (
      <select {...common}>
        {!choices.some((choice) => choice.text === text) && <option value={text}>{text || "Choose…"}</option>}
        {choices.map((choice) => (
          <option value={choice.text} selected={choice.text === text}>
            {choice.label}
          </option>
        ))}
      </select>
    );
  }
  const placeholder = spec.default == null ? undefined : clip(fullValue(spec.default), 80);
  const free = { ...common, placeholder, spellcheck: false, autocomplete: "off" };
  if (spec.type === "list" || spec.type === "object" || text.length > 60 || text.includes("\n")) {
    // HTML drops a newline that follows the opening tag.
    return <textarea {...free} rows={3}>{`\n${text}`}</textarea>;
  }
  return <input {...free} value={text} />;
}

function Fields({ fields, group, checked }: { fields: FormField[]; group: string; checked: boolean }): JSX.Element {
  return (
    <div class="fields">
      {fields.map((given, index) => {
        const id = `${group}-${index}`;
        const field = checked ? given : { ...given, error: undefined };
        const { name, type, help } = field.spec;
        return (
          <div class="field" data-modes={field.shownIn?.join(" ")}>
            <div class="field-head">
              <label for={id}>{name}</label>
              {field.inGrid !== undefined && (
                <label class="muted">
                  <input type="checkbox" name="grid" value={name} checked={field.inGrid} aria-label={`${name}: grid`} />
                  <span data-modes="run race">grid</span>
                  <span data-modes="tune">tune</span>
                </label>
              )}
            </div>
            {field.choices && <p class="all-choices">{field.choices.map(({ label }) => label).join(", ")}</p>}
            <Input field={field} id={id} />
            <p id={`${id}-help`} class={field.error ? "error" : "muted"}>
              {field.error ?? [help, type, field.spec.default === undefined && "required"].filter(Boolean).join(" · ")}
            </p>
          </div>
        );
      })}
    </div>
  );
}

export function EquivalentCommand({ form }: { form: RunForm }): JSX.Element {
  if (form.launch) {
    return (
      <>
        <Command text={form.launch.command} />
        <p class="muted">This starts {form.launch.starts}.</p>
      </>
    );
  }
  return <p class="muted">{[...form.params, ...form.counts].find(({ error }) => error)?.error}.</p>;
}

interface RunFormProps {
  form: RunForm;
  /** Whether the reader has the token. */
  allowed: boolean;
  /** Set once it has been sent: fields then show their errors. */
  checked?: boolean;
  refusal?: Refusal;
  /** What must be agreed to before it starts. */
  question?: string;
}

/** What the button that agrees sends. */
export const agreementTo = ({ launch }: RunForm): string => Bun.hash(launch?.command ?? "").toString(36);

export function RunFormView({ form, allowed, checked = false, refusal, question }: RunFormProps): JSX.Element {
  const { experiment, workload } = form;
  const preview = {
    "hx-post": "launch/command",
    "hx-trigger": "input from:#launch delay:100ms",
    "hx-sync": "this:replace",
  };
  const settings: [string, string | undefined][] = [
    ["Code", workload ? "Frozen at launch" : "Run in its own folder, not frozen"],
    [
      "Results",
      Object.entries(workload?.results ?? {})
        .map(([name, goal]) => `${name} (${goal})`)
        .join(", "),
    ],
    ["Timeout", workload?.timeout_s ? formatDuration(workload.timeout_s) : undefined],
    ["Secrets", workload?.secrets.join(", ")],
  ];
  return (
    <form
      id="launch"
      data-addressed=""
      autocomplete="off"
      hx-post="launch"
      hx-swap="outerHTML"
      hx-disable="#start"
      {...{ "hx-status:422": "swap:outerHTML" }}
    >
      <header class="page-head">
        <div>
          <h1>Launch {experiment.id}</h1>
          <p class="muted">{experiment.title}</p>
        </div>
        <a class="button quiet" href="launch">
          Another experiment
        </a>
      </header>
      {!allowed && (
        <p class="notice warn">
          Launching needs the server's token. Open the link that <code>trialbook serve</code> printed.
        </p>
      )}
      {refusal && (
        <p class="notice bad" role="alert">
          {sentence(refusal.message)}. {refusal.hint}
        </p>
      )}
      {question && (
        <p class="notice warn" role="alert">
          {question}{" "}
          <button type="submit" name="yes" value={agreementTo(form)}>
            Yes, start {form.launch?.starts}
          </button>
        </p>
      )}
      <input type="hidden" name="experiment" value={experiment.id} />
      <div class="columns">
        <div class="stack">
          <Card title="Params">
            <Fields fields={form.params} group="param" checked={checked} />
            <p class="muted" data-modes="tune">
              Tick tune, and type a range or values: 1e-5..1e-1:log, 0..0.5, 1..8 or sgd,adam.
            </p>
            <p class="muted" data-modes="run race">
              {form.params.length === 0
                ? "None. Declare them under params in workload.yaml."
                : "Tick grid to try several values: type them between commas or as a JSON list."}
            </p>
          </Card>
          <Card title="Runs">
            {form.modes.length > 1 && (
              <div class="modes" role="radiogroup" aria-label="How to choose the runs">
                {form.modes.map(({ name, label }) => (
                  <label>
                    <input type="radio" name="mode" value={name} checked={name === form.mode.name} /> {label}
                  </label>
                ))}
              </div>
            )}
            <Fields fields={form.counts} group="count" checked={checked} />
          </Card>
        </div>
        <div class="stack">
          <Card title="The same from a terminal">
            <div id="command" aria-live="polite" hx-swap="innerHTML" {...(allowed && preview)}>
              <EquivalentCommand form={form} />
            </div>
          </Card>
          <Card title="How it runs">
            <Facts rows={settings.filter(([, value]) => value)} />
          </Card>
          <button type="submit" id="start" class="primary" disabled={!allowed}>
            Launch
          </button>
        </div>
      </div>
    </form>
  );
}

export function ExperimentPicker({
  experiments,
  errors,
}: {
  experiments: Experiment[];
  errors: Refusal[];
}): JSX.Element {
  return (
    <>
      <header class="page-head">
        <h1>Launch an experiment</h1>
      </header>
      {errors.slice(0, 10).map(({ message, hint }) => (
        <p class="notice warn">
          {message}. {hint}
        </p>
      ))}
      {experiments.length === 0 ? (
        <div class="empty">
          <h2>No experiments yet</h2>
          <pre>trialbook new my-idea</pre>
        </div>
      ) : (
        <ul class="plain picker">
          {experiments.map(({ id, title }) => (
            <li>
              <a class="card" href={address("launch", { experiment: id })}>
                <strong>{title}</strong> <code class="muted">{id}</code>
              </a>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
