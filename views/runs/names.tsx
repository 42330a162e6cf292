/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// How a run or a group is named: by what sets it apart.
import type { JSX } from "preact";
import type { Setting } from "../../src/query/workspace/names";
import { shortId } from "../../src/text/format";

/** More would make a row tall. The table has a column for each. */
const MOST_SETTINGS = 8;

const pairs = (name: Setting[], part: "shown" | "whole"): string[] =>
  name.map((setting) => (setting.name ? `${setting.name}=${setting[part]}` : setting[part]));

/** On one line, followed by `after`. */
export function labelOf(name: Setting[], ...after: string[]): string {
  return [pairs(name.slice(0, MOST_SETTINGS), "shown").join(" "), ...after].join(" · ");
}

export function runLabel(name: Setting[], id: string, seed: number | bigint | null): string {
  return labelOf(name, ...(seed === null ? [] : [`seed ${seed}`]), shortId(id));
}

export function Name({ name }: { name: Setting[] }): JSX.Element {
  const isCut = name.length > MOST_SETTINGS || name.some(({ shown, whole }) => shown !== whole);
  return (
    <span title={isCut ? pairs(name, "whole").join("\n") : undefined}>
      {name.slice(0, MOST_SETTINGS).map((setting) => (
        <>
          <span class="setting">
            {setting.name && <span class="muted">{setting.name}=</span>}
            {setting.shown}
          </span>{" "}
        </>
      ))}
      {name.length > MOST_SETTINGS && <span class="muted">+{name.length - MOST_SETTINGS}</span>}
    </span>
  );
}
