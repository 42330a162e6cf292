// Where things are: on a server, or in a snapshot, which is one page and has no runs to open.
import { createContext } from "preact";
import type { CompareView } from "../../src/query/compare/comparison";
import { address, inPath } from "../addresses";
import { compareUrl } from "../compare/query";

export interface Links {
  experiment(id: string): string;
  run(id: string): string | undefined;
  /** The graph of its ancestors and descendants alone. */
  lineage(id: string): string | undefined;
  compare(view: CompareView): string | undefined;
}

/** An element id for an experiment. It holds no character that an address would escape, and no two are alike. */
export function anchorOf(id: string): string {
  return `x-${id.replace(/[^A-Za-z0-9-]/g, (character) => `_${character.charCodeAt(0).toString(16)}_`)}`;
}

export const serverLinks: Links = {
  experiment: (id) => `experiments/${inPath(id)}`,
  run: (id) => `runs/${id}`,
  lineage: (id) => address("experiments", { view: "graph", focus: id }),
  compare: compareUrl,
};
export const snapshotLinks: Links = {
  experiment: (id) => `#${anchorOf(id)}`,
  run: () => undefined,
  lineage: () => undefined,
  compare: () => undefined,
};

export const LinksContext = createContext(serverLinks);
