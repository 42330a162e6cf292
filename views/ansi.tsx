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

/** Terminal output with its colours. Every other escape sequence is dropped. */
export function Ansi({ text }: { text: string }): JSX.Element {
  if (!text.includes("\x1b")) return <>{text}</>;
  const byValue = Anser.ansiToJson(text, { remove_empty: true });
  return (
    <>
      {Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map(({ content, fg, decorations }, index) => {
        const color = colour(fg, fg?.includes("white") ? null : (byValue[index]?.fg ?? null));
        const style = { color, fontWeight: decorations.includes("bold") ? 600 : undefined };
        return <span style={style}>{Bun.stripANSI(content)}</span>;
      })}
    </>
  );
}
