/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// The lineage graph. It is placed here, and public/lineage.js makes it move.
import { h, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Graph, GraphNode } from "../../src/reports/overview";
import { formatValue, plural } from "../../src/text/format";
import { anchorOf, LinksContext } from "./links";
import { Result, RunCounts } from "./parts";

const NODE = { width: 216, height: 76 };
const CELL = { width: 244, height: 128 };
const MARGIN = 40;
/** A curve reaches three quarters of this, which keeps it in the gap between two columns. */
const SWING = 32;

interface Point {
  x: number;
  y: number;
}

/** From a parent's top to the foot of a child just above it; any other edge swings round the left of the nodes between. */
function edgePath(parent: Point, child: Point): string {
  const rise = parent.y - child.y;
  if (rise === CELL.height || (rise > 0 && Math.abs(parent.x - child.x) >= NODE.width)) {
    const [from, to, foot] = [parent.x + NODE.width / 2, child.x + NODE.width / 2, child.y + NODE.height];
    const turn = foot + (CELL.height - NODE.height) / 2;
    return `M${from} ${parent.y}C${from} ${turn} ${to} ${Math.max(turn, parent.y - CELL.height)} ${to} ${foot + 2}`;
  }
  const [from, to, swing] = [parent.y + 24, child.y + 52, Math.min(parent.x, child.x) - SWING];
  return `M${parent.x} ${from}C${swing} ${from} ${swing} ${to} ${child.x - 2} ${to}`;
}

function Node({ id, node, at }: { id: string; node: GraphNode; at: Point }): JSX.Element {
  const { entry, missing, change, best } = node;
  const links = useContext(LinksContext);
  const shared = {
    id: `node-${anchorOf(id)}`,
    "data-id": id,
    "data-lineage": missing ? undefined : links.lineage(id),
    tabIndex: -1,
    style: `left:${at.x}px;top:${at.y}px`,
    href: missing ? undefined : links.experiment(id),
  };
  if (!entry) {
    return (
      <a {...shared} class="node absent">
        <span class="title">{id}</span>
        <span class="muted">{missing ? "missing parent" : "outside this view"}</span>
      </a>
    );
  }
  return (
    <a {...shared} class={best ? "node best" : "node"}>
      <span class="title">{entry.title}</span>
      <span class="mono muted">{id}</span>
      <span class="score">
        <Result outcome={entry.outcome} />
        {change && (
          <span class={change.better ? "change better" : "change worse"}>
            {`${change.by > 0 ? "+" : "−"}${formatValue(Number(Math.abs(change.by).toPrecision(2)))}`}
            <span class="more">{change.better ? " better than its parent" : " worse than its parent"}</span>
          </span>
        )}
      </span>
      {best && <span class="badge">best</span>}
      <span class="more muted">{entry.outcome?.result?.basis}</span>
      <span class="more">
        <RunCounts outcome={entry.outcome} />
      </span>
      <span class="more muted">Created {entry.created_at.slice(0, 10)}</span>
    </a>
  );
}

const TOOLS = [
  ["out", "−", "Zoom out"],
  ["in", "+", "Zoom in"],
  ["fit", "Fit", "Fit the whole graph"],
];

export function LineageGraph({ graph, focus }: { graph: Graph; focus?: string }): JSX.Element {
  const points = new Map(
    graph.places.map(({ id, column, row }) => [id, { x: MARGIN + column * CELL.width, y: MARGIN + row * CELL.height }]),
  );
  const at = (id: string): Point => points.get(id) as Point;
  const width = 2 * MARGIN + (graph.columns - 1) * CELL.width + NODE.width;
  const height = 2 * MARGIN + (graph.rows - 1) * CELL.height + NODE.height;
  return h(
    "lineage-graph",
    { id: "lineage", "data-focus": focus },
    <div class="tools">
      <input type="search" hx-morph-skip="" placeholder="Find in the graph" aria-label="Find in the graph" />
      <output class="muted" />
      {TOOLS.map(([tool, text, label]) => (
        <button type="button" data-tool={tool} aria-label={label}>
          {text}
        </button>
      ))}
    </div>,
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the graph is one tab stop, and arrow keys move inside it
    <section class="viewport" tabIndex={0} aria-label="Lineage graph" aria-describedby="lineage-help">
      <div class="plane" style={`width:${width}px;height:${height}px`}>
        <svg width={width} height={height} aria-hidden="true">
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 0L8 4L0 8z" />
          </marker>
          {graph.edges.map(({ parent, child, cycle }) => (
            <path
              class={cycle ? "edge cycle" : graph.nodes[parent]?.entry ? "edge" : "edge absent"}
              d={edgePath(at(parent), at(child))}
              data-parent={parent}
              data-child={child}
            />
          ))}
        </svg>
        {graph.places.map(({ id }) => (
          <Node id={id} node={graph.nodes[id] as GraphNode} at={at(id)} />
        ))}
      </div>
    </section>,
    <aside class="card panel" aria-label="The selected experiment" hidden />,
    <p class="muted" id="lineage-help">
      Children stand above their parents. Drag to pan, scroll to zoom. Keys: arrows move, Enter opens, + and − zoom, 0
      fits.
      {graph.edges.some(({ cycle }) => cycle) && " A red dashed edge closes a cycle."}
      {graph.omitted > 0 &&
        ` Left out: ${plural(graph.omitted, "older experiment")}, whose pages link to their lineage.`}
    </p>,
  );
}
