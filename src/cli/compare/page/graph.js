// Draws one function: its blocks, its edges, and in each block its memory accesses.

/** @typedef {{name: string, ir: string, is_def: boolean, clobber: ?string}} Access */
/** @typedef {{name: string, rank: ?number, has_phi: boolean, successors: number[], accesses: Access[]}} Block */
/** @typedef {{module: string, function: string, blocks: Block[]}} Drawn */

const ROW_HEIGHT = 18;
const CHARACTER_WIDTH = 7.25;
const LONGEST_ROW = 64;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 * @returns {SVGElement}
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, String(value)));
  made.append(...children);
  return made;
}

/**
 * @param {Point[]} points
 * @returns {string}
 */
function curve(points) {
  const steps = points.slice(1).map((to, at) => {
    const from = points[at];
    if (from.x === to.x) return `L${to.x} ${to.y}`;
    if (from.y !== to.y) return `C${from.x} ${(from.y + to.y) / 2} ${to.x} ${(from.y + to.y) / 2} ${to.x} ${to.y}`;
    // A back edge turns round: below its source, and then above its target.
    const bulge = from.y + (at === 1 ? 0.7 : -0.7) * GAP_Y;
    return `C${from.x} ${bulge} ${to.x} ${bulge} ${to.x} ${to.y}`;
  });
  return `M${points[0].x} ${points[0].y}${steps.join("")}`;
}

class Graph {
  /** @param {Drawn} drawn */
  constructor(drawn) {
    /** @type {Map<string, SVGElement>} By the name of a block or an access. */
    this.rows = new Map();
    const lines = drawn.blocks.map((block, at) => [
      { name: block.name, role: "", text: block.name + (block.has_phi ? "  MemoryPhi" : at === 0 ? "  live on entry" : ""), access: null },
      ...block.accesses.map((access) => {
        const text = access.ir.replace(/(, (align \d+|![\w.]+ !\d+))+$/, "");
        return { name: access.name, role: access.is_def ? "def " : "use ", text, access };
      }),
    ]);
    const sizes = lines.map((rows) => ({
      width: rows.reduce((most, row) => Math.max(most, row.role.length + Math.min(row.text.length, LONGEST_ROW)), 0) * CHARACTER_WIDTH + 14,
      height: rows.length * ROW_HEIGHT + 4,
    }));
    const { boxes, routes, width, height } = layOut(drawn.blocks, sizes);
    this.width = width;
    const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" };
    this.svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Control flow of ${drawn.function}` },
      shape("marker", arrow, shape("path", { d: "M0 0L8 4L0 8z" })));
    for (const { to, isBack, points } of routes) {
      const [end, target] = [points[points.length - 1], boxes[to]];
      const head = end.x === target.x && end.y === target.y ? "url(#arrow)" : "none";
      this.svg.append(shape("path", { class: isBack ? "edge back" : "edge", d: curve(points), "marker-end": head }));
    }
    boxes.forEach((box, at) => {
      const place = { class: drawn.blocks[at].rank === null ? "block unreachable" : "block", transform: `translate(${box.x - box.width / 2} ${box.y})` };
      const group = shape("g", place, shape("rect", { width: box.width, height: box.height, rx: 4 }));
      lines[at].forEach((line, number) => group.append(this.row(line, number, box.width)));
      this.svg.append(group);
    });
  }

  /**
   * @param {{name: string, role: string, text: string, access: ?Access}} line
   * @param {number} number
   * @param {number} width
   * @returns {SVGElement}
   */
  row({ name, role, text, access }, number, width) {
    const shown = text.length > LONGEST_ROW ? `${text.slice(0, LONGEST_ROW - 1)}…` : text;
    const row = shape("g", { class: access ? `row access ${role}` : "row label", transform: `translate(0 ${number * ROW_HEIGHT + 2})` },
      shape("title", {}, access ? `${name}: ${access.ir}\nclobber: ${access.clobber ?? "none"}` : text),
      shape("rect", { x: 1, width: width - 2, height: ROW_HEIGHT }),
      shape("text", { x: 7, y: 13 }, shape("tspan", { class: "role" }, role), shown));
    if (access) row.addEventListener("click", () => this.mark([name, access.clobber ?? name]));
    this.rows.set(name, row);
    return row;
  }

  /**
   * Highlights the first of `names` as the subject, and the rest as what is said of it.
   * @param {string[]} names
   */
  mark(names) {
    this.svg.querySelectorAll(".subject, .named").forEach((row) => row.classList.remove("subject", "named"));
    names.forEach((name, at) => this.rows.get(name)?.classList.add(at === 0 ? "subject" : "named"));
  }
}
