/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// Small pieces that pages share.
import type { ComponentChildren, JSX } from "preact";
import { isLive, mayChange } from "../src/runs/run/state";
import type { Damage } from "../src/system/errors";
import type { Json } from "../src/system/formats/json";
import { clip, formatAge, formatValue, fullValue, plural } from "../src/text/format";

/** The attributes that make an element refresh itself in place, keeping scroll, focus and typed text. It needs an id. */
export function polling(url: string, every = "1s"): Record<string, string> {
  return { "hx-get": url, "hx-trigger": `every ${every}`, "hx-swap": "outerMorph" };
}

/** `polling` while one of these runs or batches may change, and slowly if none is known to be live. */
export function following(states: string[], url: string, every?: string): Record<string, string> {
  return states.some(mayChange) ? polling(url, states.some(isLive) ? every : "10s") : {};
}

/** A state as a word and a mark, so that colour is never the only sign. */
export function State({ state }: { state: string }): JSX.Element {
  return (
    <span class="state" data-state={state}>
      {state}
    </span>
  );
}

/** Asks first. Once it has been pressed, here or anywhere, it waits for the work to end. */
export function StopButton({ what, to, stopping }: { what: string; to: string; stopping: boolean }): JSX.Element {
  const asking = { "hx-post": to, "hx-swap": "none", "hx-confirm": `Stop ${what}? What it has recorded stays.` };
  return (
    <button type="button" id="stop" class="danger" disabled={stopping} {...asking}>
      Stop
    </button>
  );
}

export function Age({ time }: { time: string | null }): JSX.Element | null {
  return time ? (
    <time dateTime={time} title={time}>
      {formatAge(time)}
    </time>
  ) : null;
}

/** A rounded or clipped value, with more of it in the tooltip. */
export function Value({ value }: { value: Json | undefined }): JSX.Element {
  if (value === undefined) return <span class="muted">–</span>;
  const shown = clip(formatValue(value), 60);
  const whole = clip(fullValue(value), 2000);
  return <span title={whole === shown ? undefined : whole}>{shown}</span>;
}

interface CardProps {
  title: string;
  /** Shown at the right of the title. */
  aside?: ComponentChildren;
  id?: string;
  children: ComponentChildren;
}

export function Card({ title, aside, id, children }: CardProps): JSX.Element {
  return (
    <section class="card" id={id}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

const LONG_FACT = 160;

/** Names and values. A long value is folded, and all of it is there to copy. */
export function Facts({ rows }: { rows: [name: string, value: ComponentChildren][] }): JSX.Element {
  return (
    <dl class="facts">
      {rows.map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>
            {typeof value === "string" && value.length > LONG_FACT ? (
              <details>
                <summary>{clip(value, 60)}</summary>
                {value}
              </details>
            ) : (
              value
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Problems({ problems }: { problems: Damage[] }): JSX.Element | null {
  if (problems.length === 0) return null;
  return (
    <details class="notice warn">
      <summary>{plural(problems.length, "problem")} in the stored files</summary>
      <ul>
        {problems.slice(0, 100).map(({ path, message }) => (
          <li>
            <code>{path}</code>: {message}
          </li>
        ))}
      </ul>
    </details>
  );
}

/** A shell command, with a button that copies it. */
export function Command({ text }: { text: string }): JSX.Element {
  return (
    <div class="command">
      <pre>{text}</pre>
      <button type="button" class="quiet" data-copy="">
        Copy
      </button>
    </div>
  );
}

export function DemoButton(): JSX.Element {
  return (
    <button type="button" hx-post="demo" hx-swap="none">
      Try the demo
    </button>
  );
}

interface PagerProps {
  offset: number;
  size: number;
  total: number;
  /** The address of the page that starts at an offset, or the attributes of a link to it. */
  link: (offset: number) => string | { href: string };
}

export function Pager({ offset, size, total, link }: PagerProps): JSX.Element | null {
  if (total <= size && offset === 0) return null;
  const lastPage = Math.max(0, Math.ceil(total / size) - 1) * size;
  const to = (label: string, start: number): JSX.Element => {
    const target = link(start);
    return <a {...(typeof target === "string" ? { href: target } : target)}>{label}</a>;
  };
  const count = (place: number): string => Math.min(place, total).toLocaleString("en-US");
  return (
    <nav class="pager" aria-label="Pages">
      <span class="muted">{`${count(offset + 1)} to ${count(offset + size)} of ${count(total)}`}</span>
      {offset > size && to("First", 0)}
      {offset > 0 && to("Previous", Math.min(lastPage, Math.max(0, offset - size)))}
      {offset + size < total && to("Next", offset + size)}
      {offset + size < lastPage && to("Last", lastPage)}
    </nav>
  );
}
