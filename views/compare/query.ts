// The address of a comparison, which holds its whole request.
import type { CompareRequest } from "../../src/query/compare/comparison";

export interface CompareView extends CompareRequest {
  /** The heat map's params. */
  x?: string;
  y?: string;
  format?: string;
  offset?: number;
}

export function pairsOf(view: CompareView): [name: string, value: string][] {
  return Object.entries(view).flatMap(([name, given]) =>
    [given].flat().flatMap((value): [string, string][] => (value ? [[name, String(value)]] : [])),
  );
}

export function compareUrl(view: CompareView, path = "compare"): string {
  const query = String(new URLSearchParams(pairsOf(view)));
  return query ? `${path}?${query}` : path;
}
