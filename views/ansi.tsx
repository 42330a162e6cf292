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

function Marked({ text, mark }: { text: string; mark: string | undefined }): JSX.Element {
  const pieces = mark ? text.split(new RegExp(`(${RegExp.escape(mark)})`, "i")) : [text];
  return <>{pieces.map((piece, index) => (index % 2 === 1 ? <mark>{piece}</mark> : piece))}</>;
}

/** Terminal output with its colours, and `mark` highlighted. Every other escape sequence is dropped. */
export function Ansi({ text, mark }: { text: string; mark?: string }): JSX.Element {
  if (!text.includes("\x1b")) return <Marked text={text} mark={mark} />;
  const byValue = Anser.ansiToJson(text, { remove_empty: true });
  return (
    <>
      {Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map(({ content, fg, decorations }, index) => {
        const color = colour(fg, fg?.includes("white") ? null : (byValue[index]?.fg ?? null));
        const style = { color, fontWeight: decorations.includes("bold") ? 600 : undefined };
        return (
          <span style={style}>
            <Marked text={Bun.stripANSI(content)} mark={mark} />
          </span>
        );
      })}
    </>
  );
}
