// <lineage-graph>: pan, zoom, search, selection and keys for views/catalog/graph.tsx. It has no imports, so it can be inlined.

/** Below this scale the text cannot be read. */
const READABLE = 0.6;
const LARGEST = 2;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TOOL_KEYS = { "+": "in", "=": "in", "-": "out", 0: "fit" };

const centreOf = (node) => [node.offsetLeft + node.offsetWidth / 2, node.offsetTop + node.offsetHeight / 2];

class LineageGraph extends HTMLElement {
  static observedAttributes = ["data-placed"];
  /** Unset until the graph is first seen. */
  #view;
  #selected = this.dataset.focus;
  #pointers = new Map();
  #dragged = 0;
  #sizes = new ResizeObserver(() => this.#start());

  constructor() {
    super();
    this.addEventListener("click", (event) => this.#click(event));
    this.addEventListener("dblclick", ({ target }) => {
      const address = target.closest(".node")?.href;
      if (address) location.assign(address);
    });
    this.addEventListener("input", () => this.#findNext(0));
    this.addEventListener("keydown", (event) => this.#key(event));
    this.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.addEventListener("dragstart", (event) => event.preventDefault());
    this.addEventListener("pointerdown", (event) => {
      if (event.button === 0 && event.target.closest(".viewport")) this.#pointers.set(event.pointerId, event);
      this.#dragged = 0;
    });
    this.addEventListener("pointermove", (event) => this.#drag(event));
    for (const type of ["pointerup", "pointercancel", "pointerleave"]) {
      this.addEventListener(type, ({ pointerId }) => this.#pointers.delete(pointerId));
    }
  }

  connectedCallback() {
    this.#sizes.observe(this);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
  }

  /** A refresh puts back the server's markup, which knows nothing of the view, and so removes our mark. */
  attributeChangedCallback(_name, _before, mark) {
    if (mark === null) queueMicrotask(() => this.#restore());
  }

  get #viewport() {
    return this.querySelector(".viewport");
  }

  get #plane() {
    return this.querySelector(".plane");
  }

  get #nodes() {
    return [...this.querySelectorAll(".node")];
  }

  get #current() {
    return this.#nodes.find((node) => node.dataset.id === this.#selected);
  }

  /** The best result, or else the first of the top row. */
  get #first() {
    return this.querySelector(".node.best") ?? this.#nodes.sort((a, b) => a.offsetTop - b.offsetTop)[0];
  }

  get #fittingScale() {
    const [viewport, plane] = [this.#viewport, this.#plane];
    return Math.min(1, viewport.clientWidth / plane.offsetWidth, viewport.clientHeight / plane.offsetHeight);
  }

  #start() {
    if (this.#view || this.clientWidth === 0) return;
    this.#use("fit");
    if (this.#view.scale < READABLE) this.#centre(centreOf(this.#current ?? this.#first), 0.8);
    this.#restore();
  }

  #restore() {
    this.dataset.placed = "";
    this.#move(0, 0);
    this.#mark();
    this.#select(this.#current);
  }

  #move(dx, dy) {
    const view = this.#view;
    [view.x, view.y] = [view.x + dx, view.y + dy];
    this.#plane.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
  }

  #centre([x, y], scale) {
    this.#view = { x: -x * scale, y: -y * scale, scale };
    this.#move(this.#viewport.clientWidth / 2, this.#viewport.clientHeight / 2);
  }

  /** The point under `event`, or the middle, stays where it is. */
  #zoom(factor, event) {
    const box = this.#viewport.getBoundingClientRect();
    const [x, y] = event ? [event.clientX - box.left, event.clientY - box.top] : [box.width / 2, box.height / 2];
    const view = this.#view;
    const scale = Math.min(LARGEST, Math.max(this.#fittingScale / 2, view.scale * factor));
    const shrink = 1 - scale / view.scale;
    view.scale = scale;
    this.#move((x - view.x) * shrink, (y - view.y) * shrink);
  }

  #use(tool) {
    if (tool === "fit") this.#centre([this.#plane.offsetWidth / 2, this.#plane.offsetHeight / 2], this.#fittingScale);
    else this.#zoom(tool === "in" ? 1.3 : 1 / 1.3);
  }

  #wheel(event) {
    if (!event.target.closest(".viewport")) return;
    event.preventDefault();
    this.#move(-event.deltaX, 0);
    this.#zoom(Math.exp(-event.deltaY * (event.ctrlKey || event.deltaMode ? 0.01 : 0.002)), event);
  }

  /** One pointer pans, and two pinch. */
  #drag(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    this.#pointers.set(event.pointerId, event);
    const [dx, dy] = [event.clientX - before.clientX, event.clientY - before.clientY];
    this.#dragged += Math.hypot(dx, dy);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    const span = ({ clientX, clientY }) => Math.hypot(clientX - other.clientX, clientY - other.clientY) || 1;
    if (other) this.#zoom(span(event) / span(before), other);
    else this.#move(dx, dy);
  }

  #click(event) {
    const { tool } = event.target.dataset;
    if (tool) return this.#use(tool);
    // Enter, or a click for a new tab, follows the link.
    if (!event.target.closest(".viewport") || event.detail === 0 || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (this.#dragged < 5) this.#select(event.target.closest(".node"));
  }

  #key(event) {
    const { key, target, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input") && key === "Enter") return this.#findNext(shiftKey ? -1 : 1);
    if (!target.closest(".viewport")) return;
    const arrow = ARROWS[key];
    if (arrow && shiftKey) this.#move(-120 * arrow[0], -120 * arrow[1]);
    else if (arrow) this.#visit(this.#current ? this.#neighbour(arrow) : this.#first)?.focus({ preventScroll: true });
    else if (TOOL_KEYS[key]) this.#use(TOOL_KEYS[key]);
    else if (key === "Escape") this.#select();
    // Firefox's own click for Enter on a link looks like the mouse's.
    else if (key === "Enter") (target.closest(".node") ?? this.#current)?.click();
    else return;
    event.preventDefault();
  }

  /** The nearest node that way: a child or a parent if there is one, and sideways one in the same row. */
  #neighbour([dx, dy]) {
    const [x, y] = centreOf(this.#current);
    const ahead = this.#nodes
      .map((node) => ({ node, across: centreOf(node)[0] - x, down: centreOf(node)[1] - y }))
      .filter(({ across, down }) => (dx ? down === 0 && across * dx > 0 : down * dy > 0));
    const kin = dy ? ahead.filter(({ node }) => node.classList.contains("kin")) : [];
    const nearest = (a, b) => Math.abs(a.down) - Math.abs(b.down) || Math.abs(a.across) - Math.abs(b.across);
    return (kin.length > 0 ? kin : ahead).sort(nearest)[0]?.node;
  }

  #visit(node) {
    if (!node) return undefined;
    this.#select(node);
    const [box, frame] = [node, this.#viewport].map((element) => element.getBoundingClientRect());
    const seen = box.left > frame.left && box.right < frame.right && box.top > frame.top && box.bottom < frame.bottom;
    if (!seen || this.#view.scale < READABLE) this.#centre(centreOf(node), Math.max(this.#view.scale, 0.8));
    return node;
  }

  /** Lights the node's edges, and shows all of its text in the panel. */
  #select(node) {
    const id = node?.dataset.id;
    this.#selected = id;
    const kin = new Set();
    for (const edge of this.querySelectorAll(".edge")) {
      const { parent, child } = edge.dataset;
      if (edge.classList.toggle("lit", parent === id || child === id)) kin.add(parent).add(child);
    }
    for (const other of this.#nodes) {
      other.classList.toggle("selected", other === node);
      other.classList.toggle("kin", kin.has(other.dataset.id));
    }
    const panel = this.querySelector(".panel");
    panel.hidden = !node;
    panel.replaceChildren(...(node?.cloneNode(true).children ?? []));
    for (const [text, href] of Object.entries({ Open: node?.href, "Show only its line": node?.dataset.lineage })) {
      if (href) panel.append(Object.assign(document.createElement("a"), { href, text, className: "button" }));
    }
  }

  /** Dims the nodes that the search leaves out, and returns the rest. */
  #mark() {
    const words = this.querySelector("input").value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = this.#nodes.filter((node) => {
      const text = `${node.dataset.id} ${node.firstElementChild.textContent}`.toLowerCase();
      return !node.classList.toggle("dimmed", !words.every((word) => text.includes(word)));
    });
    this.querySelector("output").value = words.length > 0 ? `${found.length} found` : "";
    return words.length > 0 ? found : [];
  }

  #findNext(step) {
    const found = this.#mark();
    this.#visit(found.at(step === 0 ? 0 : (found.indexOf(this.#current) + step) % found.length));
  }
}

customElements.define("lineage-graph", LineageGraph);
