// Lays a search's candidates out as a history is drawn: a row each, the main line straight, and branches beside it.

interface Node {
  candidate_id: string;
  parent_id: string | null;
}

export interface TreeRow<T> {
  candidate: T;
  /** Every lane to its left passes through the row. */
  lane: number;
  /** How it joins its parent, which is in a later row: in its own lane, or from the one to the left. */
  join: "straight" | "fork" | null;
  hasChildren: boolean;
}

/**
 * Children come before their parents, so the newest work is on top. A lane goes on with the child that leads to
 * `leader`, or else with the one that has the most descendants, which keeps the lanes few.
 */
export function treeRows<T extends Node>(candidates: T[], leader: string | undefined): TreeRow<T>[] {
  interface Entry {
    candidate: T;
    parent: Entry | undefined;
    children: Entry[];
    weight: number;
  }
  const entries = new Map<string, Entry>();
  const roots: Entry[] = [];
  // Only an earlier candidate can be a parent, so a damaged journal cannot make a cycle.
  for (const candidate of candidates) {
    const parent = entries.get(candidate.parent_id ?? "");
    const entry = {
      candidate,
      parent,
      children: [],
      weight: candidate.candidate_id === leader ? candidates.length : 1,
    };
    (parent?.children ?? roots).push(entry);
    entries.set(candidate.candidate_id, entry);
  }
  for (const { parent, weight } of [...entries.values()].reverse()) if (parent) parent.weight += weight;
  const heaviest = (among: Entry[]): Entry | undefined =>
    among.reduce<Entry | undefined>((top, entry) => (top && top.weight > entry.weight ? top : entry), undefined);

  const rows: TreeRow<T>[] = [];
  function follow(first: Entry, lane: number): void {
    for (let entry: Entry | undefined = first; entry; ) {
      const { candidate, children, parent }: Entry = entry;
      const join = parent ? (entry === first ? "fork" : "straight") : null;
      rows.push({ candidate, lane, join, hasChildren: children.length > 0 });
      entry = heaviest(children);
      for (const child of children) if (child !== entry) follow(child, lane + 1);
    }
  }
  const main = heaviest(roots);
  for (const root of roots.toSorted((a, b) => Number(a === main) - Number(b === main))) follow(root, 0);
  return rows.reverse();
}
