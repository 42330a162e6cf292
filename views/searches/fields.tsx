/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The fields of the forms that start and resume a search. Each shows its flag, which is what a refusal calls it.
import type { ComponentChildren, JSX } from "preact";

interface FieldProps {
  name: string;
  label: string;
  flag: string;
  help?: string;
}

export const named = (name: string) => ({ id: name, name, "aria-describedby": `${name}-help` });

export function Field({
  name,
  label,
  flag,
  help,
  children,
}: FieldProps & { children: ComponentChildren }): JSX.Element {
  return (
    <div class="field">
      <div class="field-head">
        <label for={name}>{label}</label>
        <code class="muted">{flag}</code>
      </div>
      {children}
      <p class="muted" id={`${name}-help`}>
        {help}
      </p>
    </div>
  );
}

interface TextProps extends FieldProps {
  value?: string;
  placeholder?: string;
  required?: boolean;
  /** For a text of several lines. */
  rows?: number;
}

export function TextField({ value, placeholder, required, rows, ...field }: TextProps): JSX.Element {
  const common = { ...named(field.name), placeholder, required, spellcheck: false };
  return (
    <Field {...field}>
      {rows ? (
        <textarea {...common} rows={rows}>
          {value}
        </textarea>
      ) : (
        <input {...common} value={value} />
      )}
    </Field>
  );
}

export function Switch(props: { name: string; to: boolean; label: string; help: string; on?: boolean }): JSX.Element {
  return (
    <label>
      <input type="checkbox" name={props.name} value={String(props.to)} checked={props.on} /> {props.label}{" "}
      <span class="muted">{props.help}</span>
    </label>
  );
}

const LIMITS = [
  { name: "budget", label: "Time", flag: "--budget", help: "In all, such as 30s or 2h" },
  {
    name: "max_evaluations",
    label: "Evaluations",
    flag: "--max-evaluations",
    help: "Repeats on fresh seeds do not count",
  },
  { name: "max_cost_usd", label: "Cost", flag: "--max-cost", help: "In US dollars; the search parks there" },
  { name: "max_tokens", label: "Tokens", flag: "--max-tokens", help: "In all" },
  { name: "parallel", label: "Parallel", flag: "--parallel", help: "How many candidates are worked on at once" },
  { name: "max_repeats", label: "Repeats", flag: "--max-repeats", help: "More fresh seeds show a smaller gain" },
] as const;

type LimitTexts = Partial<Record<(typeof LIMITS)[number]["name"], string>>;

/** `present` is what holds where a field is left empty. */
export function LimitFields({ values = {}, present = {} }: { values?: LimitTexts; present?: LimitTexts }): JSX.Element {
  return (
    <div class="fields">
      {LIMITS.map((limit) => (
        <TextField {...limit} value={values[limit.name]} placeholder={present[limit.name]} />
      ))}
    </div>
  );
}
