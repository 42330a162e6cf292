import type { CompareView } from "../../src/query/compare/comparison";

export function pairsOf(view: CompareView): [name: string, value: string][] {
  return Object.entries(view).flatMap(([name, given]) =>
    [given]
      .flat()
      .flatMap((value): [string, string][] =>
        value || (value === 0 && name === "margin") ? [[name, String(value)]] : [],
      ),
  );
}

export function compareUrl(view: CompareView, path = "compare"): string {
  const query = String(new URLSearchParams(pairsOf(view)));
  return query ? `${path}?${query}` : path;
}
