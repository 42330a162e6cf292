// `experiment_format`: the pattern that a new experiment's id is made from.
import { formatGoLayout } from "./go-layout";
import { pathFlaw } from "./ids";

export const DEFAULT_ID_FORMAT = "{date:20060102}-{slug}";

const PLACEHOLDER = /\{(?:slug|(date|time)(?::([^{}]+))?)\}/g;

export function formatId(format: string, slug: string, now: Date): string {
  return format.replace(PLACEHOLDER, (_whole, name?: string, layout?: string) =>
    name ? formatGoLayout(layout ?? (name === "date" ? "2006-01-02" : "15-04-05"), now) : slug,
  );
}

/** Why `format` cannot make ids, if it cannot. */
export function idFormatFlaw(format: string): string | undefined {
  const stray = /\{[^{}]*\}|[{}]/.exec(format.replace(PLACEHOLDER, "_"))?.[0];
  if (stray) return stray.length === 1 ? `it has a stray ${stray}` : `${stray} is not a placeholder`;
  return pathFlaw(formatId(format, "slug", new Date()));
}

/** Matches the ids that `format` gives `slug`, on any day. */
export function idsOfSlug(format: string, slug: string): RegExp {
  const anyTime = (text: string): string =>
    text.replace(/(\d+)|([A-Za-z]+)|./g, (other, digits, letters) =>
      digits ? "\\d+" : letters ? "[A-Za-z]+" : RegExp.escape(other),
    );
  const pieces = format.split(/(\{[^{}]*\})/).map((piece) => {
    const text = formatId(piece, slug, new Date());
    return /^\{(date|time)/.test(piece) ? anyTime(text) : RegExp.escape(text);
  });
  return new RegExp(`^${pieces.join("")}$`);
}
