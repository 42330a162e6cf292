// Places experiments on a grid, descendants above ancestors, in time linear in their number.
//
// Each experiment stands on its deepest parent, which makes a forest; its other parents are just more edges. A general
// layered layout would add a hidden node for each layer that such an edge crosses, and a long line of experiments that
// each also name the baseline has half a million of those.

interface Descendant {
  id: string;
  based_on: string[];
}

export interface Place {
  id: string;
  /** In cells. A parent stands under the middle of its children, so a column may be fractional. */
  column: number;
  /** In cells from the top. */
  row: number;
  /** The same for all that edges connect. */
  family: number;
}

export interface Edge {
  parent: string;
  child: string;
  /** This edge closes a cycle. */
  cycle: boolean;
}

export interface GraphLayout {
  /** Of each experiment, and of each parent that is not among them. */
  places: Place[];
  edges: Edge[];
  columns: number;
  rows: number;
}

interface Node {
  id: string;
  parents: Node[];
  /** Those that stand on it. */
  children: Node[];
  state: "new" | "open" | "done";
  depth: number;
  width: number;
  height: number;
  left: number;
  ground: number;
  family: number;
}

/** Puts each node after its parents, and finds the edges that make that impossible. No recursion: lines can be long. */
function parentsFirst(nodes: Iterable<Node>, edges: Edge[]): Node[] {
  const order: Node[] = [];
  for (const start of nodes) {
    const stack = start.state === "new" ? [{ node: start, next: 0 }] : [];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const { node } = top;
      node.state = "open";
      const parent = node.parents[top.next++];
      if (parent) {
        edges.push({ parent: parent.id, child: node.id, cycle: parent.state === "open" });
        if (parent.state === "new") stack.push({ node: parent, next: 0 });
        continue;
      }
      const placed = node.parents.filter(({ state }) => state === "done");
      const base = placed.reduce((a, b) => (a && a.depth >= b.depth ? a : b), placed[0]);
      base?.children.push(node);
      Object.assign(node, { state: "done", depth: base ? base.depth + 1 : 0 });
      order.push(node);
      stack.pop();
    }
  }
  return order;
}

/** The roots of the trees, grouped so that no edge runs between two groups. */
function families(order: Node[]): Node[][] {
  const links = Map.groupBy(
    order.flatMap((child) => child.parents.map((parent) => ({ parent, child }))),
    ({ parent }) => parent,
  );
  return order.flatMap((start, at) => {
    if (start.family !== -1) return [];
    const family = new Set([start]);
    for (const node of family) {
      node.family = at;
      for (const parent of node.parents) family.add(parent);
      for (const { child } of links.get(node) ?? []) family.add(child);
    }
    return [[...family].filter(({ depth }) => depth === 0)];
  });
}

const widthOf = (nodes: Node[]): number => nodes.reduce((sum, { width }) => sum + width, 0);
const heightOf = (nodes: Node[]): number => nodes.reduce((most, { height }) => Math.max(most, height), 0);

function lineUp(nodes: Node[], left: number, ground: number): void {
  let next = left;
  for (const node of nodes) {
    Object.assign(node, { left: next, ground });
    next += node.width;
  }
}

/** Sets families side by side on shelves, tallest first, so that the whole is about the shape of a screen. */
function shelve(groups: Node[][]): { columns: number; rows: number } {
  const boxes = groups.map((roots) => ({ roots, width: widthOf(roots), height: heightOf(roots) }));
  const area = boxes.reduce((sum, { width, height }) => sum + width * height, 0);
  const room = boxes.reduce((most, { width }) => Math.max(most, width), Math.max(5, Math.sqrt(area)));
  let [columns, rows, left] = [0, 0, room];
  for (const { roots, width, height } of boxes.sort((a, b) => b.height - a.height)) {
    if (left + width > room) [rows, left] = [rows + height, 0];
    lineUp(roots, left, rows - 1);
    left += width;
    columns = Math.max(columns, left);
  }
  return { columns, rows };
}

/** `experiments` is newest first. Older siblings go to the left. */
export function layOut(experiments: readonly Descendant[]): GraphLayout {
  const nodes = new Map<string, Node>();
  const nodeOf = (id: string): Node => {
    const size = { depth: 0, width: 1, height: 1, left: 0, ground: 0, family: -1 };
    const node = nodes.get(id) ?? { id, parents: [], children: [], state: "new", ...size };
    nodes.set(id, node);
    return node;
  };
  for (const { id, based_on } of experiments.toReversed()) nodeOf(id).parents = [...new Set(based_on)].map(nodeOf);
  const edges: Edge[] = [];
  const order = parentsFirst(nodes.values(), edges);
  for (const node of order.toReversed()) {
    node.width = widthOf(node.children) || 1;
    node.height = heightOf(node.children) + 1;
  }
  const size = shelve(families(order));
  const places = order.map(({ id, children, left, ground, width, depth, family }): Place => {
    lineUp(children, left, ground);
    return { id, column: left + (width - 1) / 2, row: ground - depth, family };
  });
  return { places, edges, ...size };
}
