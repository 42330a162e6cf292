import type { CompareView } from "../../src/query/compare/comparison";
import { address } from "../addresses";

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
  const named = [...Map.groupBy(pairsOf(view), ([name]) => name)];
  return address(path, Object.fromEntries(named.map(([name, pairs]) => [name, pairs.map(([, value]) => value)])));
}
