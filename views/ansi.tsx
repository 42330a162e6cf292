/** @jsxRuntime automatic */
/** @jsxImportSource preact */
import Anser from "anser";
import type { JSX } from "preact";

/** Named colours follow the theme; those given as numbers are used as they are. */
function colour(name: string | null, rgb: string | null): string | undefined {
  const named = /^ansi-(?:bright-)?(red|green|yellow|blue|magenta|cyan|black)$/.exec(name ?? "")?.[1];
  if (named) return `var(--ansi-${named})`;
  return rgb && /^[\d, ]+$/.test(rgb) ? `rgb(${rgb})` : undefined;
}

interface Span {
  text: string;
  style?: { color: string | undefined; fontWeight: number | undefined };
}

function spansOf(text: string): Span[] {
  if (!text.includes("\x1b")) return [{ text }];
  const byValue = Anser.ansiToJson(text, { remove_empty: true });
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map(
    ({ content, fg, decorations }, index) => {
      const color = colour(fg, fg?.includes("white") ? null : (byValue[index]?.fg ?? null));
      return {
        text: Bun.stripANSI(content),
        style: { color, fontWeight: decorations.includes("bold") ? 600 : undefined },
      };
    },
  );
}

/** Terminal output with its colours, and `mark` highlighted, across colours too. Every other escape sequence is dropped. */
export function Ansi({ text, mark }: { text: string; mark?: string }): JSX.Element {
  const spans = spansOf(text);
  const matches = mark
    ? [
        ...spans
          .map((span) => span.text)
          .join("")
          .matchAll(new RegExp(RegExp.escape(mark), "gi")),
      ]
    : [];
  const edges = matches.flatMap(({ index, 0: found }) => [index, index + found.length]);
  let start = 0;
  const shown = spans.map(({ text, style }) => {
    const cuts = [0, ...edges.map((edge) => Math.max(0, edge - start))];
    const pieces = cuts.map((cut, at) => text.slice(cut, cuts[at + 1]));
    const marked = pieces.map((piece, at) => (at % 2 === 1 && piece ? <mark>{piece}</mark> : piece));
    start += text.length;
    return style ? <span style={style}>{marked}</span> : marked;
  });
  return <>{shown}</>;
}
