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
  /** In cells. Children are centred over their parent, so it may end in a half. */
  column: number;
  /** In cells from the top. */
  row: number;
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
  column: number;
}

/** A family, with its columns counted from 0. */
interface Box {
  nodes: Node[];
  width: number;
  height: number;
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
  const seen = new Set<Node>();
  return order.flatMap((start) => {
    if (seen.has(start)) return [];
    const family = new Set([start]);
    for (const node of family) {
      seen.add(node);
      for (const parent of node.parents) family.add(parent);
      for (const { child } of links.get(node) ?? []) family.add(child);
    }
    return [[...family].filter(({ depth }) => depth === 0)];
  });
}

/** Puts each node of a row as near to its `column` as order and spacing allow, by pooling neighbours that collide. */
function spread(row: Node[]): void {
  const pools: { size: number; start: number }[] = [];
  for (const node of row) {
    let pool = { size: 1, start: node.column };
    for (let last = pools.at(-1); last && last.start + last.size > pool.start; last = pools.at(-1)) {
      const size = last.size + pool.size;
      pool = { size, start: (last.start * last.size + (pool.start - last.size) * pool.size) / size };
      pools.pop();
    }
    pools.push(pool);
  }
  // On half cells, which are exact in floating point.
  const columns = pools.flatMap(({ size, start }) =>
    Array.from({ length: size }, (_, at) => Math.round(start * 2) / 2 + at),
  );
  for (const [at, node] of row.entries()) node.column = columns[at] as number;
}

/** Row by row from the roots up, so a family is about as wide as its fullest row. */
function arrange(roots: Node[]): Box {
  const rows: Node[][] = [];
  for (let row = roots; row.length > 0; row = row.flatMap(({ children }) => children)) {
    spread(row);
    rows.push(row);
    for (const { children, column } of row) for (const child of children) child.column = column;
  }
  const nodes = rows.flat();
  const least = nodes.reduce((most, { column }) => Math.min(most, column), 0);
  for (const node of nodes) node.column -= least;
  return { nodes, width: 1 + nodes.reduce((most, { column }) => Math.max(most, column), 0), height: rows.length };
}

/** Sets families side by side on shelves, tallest first, so that the whole is about the shape of a screen. */
function shelve(boxes: Box[]): Omit<GraphLayout, "edges"> {
  const area = boxes.reduce((sum, { width, height }) => sum + width * height, 0);
  const room = boxes.reduce((most, { width }) => Math.max(most, width), Math.max(5, Math.sqrt(area)));
  const places: Place[] = [];
  let [columns, rows, left] = [0, 0, room];
  for (const { nodes, width, height } of boxes.sort((a, b) => b.height - a.height)) {
    if (left + width > room) [rows, left] = [rows + height, 0];
    for (const { id, column, depth } of nodes) places.push({ id, column: left + column, row: rows - 1 - depth });
    left += width;
    columns = Math.max(columns, left);
  }
  return { places, columns, rows };
}

/** `experiments` is newest first. Older siblings go to the left. */
export function layOut(experiments: readonly Descendant[]): GraphLayout {
  const nodes = new Map<string, Node>();
  const nodeOf = (id: string): Node => {
    const node = nodes.get(id) ?? { id, parents: [], children: [], state: "new", depth: 0, column: 0 };
    nodes.set(id, node);
    return node;
  };
  for (const { id, based_on } of experiments.toReversed()) nodeOf(id).parents = [...new Set(based_on)].map(nodeOf);
  const edges: Edge[] = [];
  const order = parentsFirst(nodes.values(), edges);
  return { ...shelve(families(order).map(arrange)), edges };
}
