// Fills the page from the report. A user's text only ever becomes text nodes.

/** @typedef {{name: string, ir: string, source: ?{location: string, text: ?string}}} Mention */
/**
 * @typedef {{class: string, group: string, module: string, function: string, rules: string, llvm: string,
 *   instructions: Mention[], why: string, refuted?: string[], observed?: string}} Finding
 */

const PAGE_SIZE = 100;

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const other = { llvm: "LLVM", library: "library", memoryssa: "MemorySSA" }[report.against];
/** @type {Record<string, string>} */
const CLASS_NAMES = {
  same: "same", rules_finer: "rules finer", llvm_finer: `${other} finer`, llvm_gave_up: `${other} gave up`, contradictory: "contradictory",
  ...(report.failures.length ? { llvm_failed: `${other} failed` } : {}),
};
/** @type {Finding[]} */
const findings = [...report.refutations.map((/** @type {Finding} */ it) => ({ ...it, class: "refuted" })), ...report.differences];
/** @type {Drawn[]} */
const functions = report.functions ?? [];

/**
 * @param {string} tag
 * @param {Record<string, string | boolean>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(cell: string, values: (string | number)[], className?: string) => HTMLElement} */
const tableRow = (cell, values, className = "") =>
  element("tr", { className }, ...values.map((value) => element(cell, {}, value.toLocaleString("en"))));

/** @type {(it: {module: string, function: string}) => string} */
const functionName = (it) => (report.modules.length > 1 ? `${it.function} of ${it.module}` : it.function);

function showSummary() {
  document.title = byId("title").textContent = `irlog compare ${report.subject}: rules beside ${other}`;
  const refuted = report.runs.reduce((/** @type {number} */ sum, /** @type {any} */ run) => sum + run.rules.refuted, 0);
  const faults = [
    report.contradictory && `Contradictory answers: ${report.contradictory}.`,
    refuted && `Facts of the rules that a run refutes: ${refuted}.`,
    report.runs.some((/** @type {any} */ run) => !run.started) && "A program could not be started.",
  ].filter(Boolean);
  byId("verdict").textContent = faults.join(" ") || (report.runs.length ? "No contradiction, and no run refutes the rules." : "No contradiction.");
  byId("verdict").classList.toggle("fails", faults.length > 0);

  const counts = (/** @type {any} */ it) => Object.keys(CLASS_NAMES).map((key) => it[key]);
  const timed = (/** @type {string} */ name, /** @type {any} */ it) =>
    tableRow("td", [name, ...counts(it), `${it.rules_seconds.toFixed(3)} s`, `${it.llvm_seconds.toFixed(3)} s`]);
  byId("summary").append(tableRow("th", ["module", ...Object.values(CLASS_NAMES), "rules time", `${other} time`]));
  if (report.modules.length > 1) byId("summary").append(timed("all", report));
  for (const it of report.modules) byId("summary").append(timed(it.module, it));
  for (const it of report.kinds.filter((/** @type {any} */ kind) => counts(kind).some(Boolean))) {
    byId("summary").append(tableRow("td", [it.kind, ...counts(it), "", ""], "kind"));
  }
  if (report.runs.length) byId("runs").append(tableRow("th", ["run", "side", "facts", "exercised", "refuted"]));
  for (const run of report.runs) {
    for (const [side, it] of [["rules", run.rules], [other, run.llvm]]) {
      byId("runs").append(tableRow("td", [run.module, side, it.facts, it.exercised, it.refuted]));
    }
  }

  const hidden = report.groups.reduce((/** @type {number} */ sum, /** @type {any} */ it) => sum + it.count - it.shown, 0);
  const notes = [
    hidden && `${hidden} differences are counted but not shown; --show all has them.`,
    report.not_asked && `${report.not_asked} more queries were not asked; --max-queries raises the limit.`,
    ...report.failures.map((/** @type {any} */ it) => `LLVM ${it.cause} in ${it.function} of ${it.module}.`),
    ...report.runs.map((/** @type {any} */ run) => `${run.module} ${run.outcome}.`),
  ];
  notes.filter(Boolean).forEach((note) => byId("notes").append(element("li", {}, note)));
}

/** @type {?{number: number, graph: Graph}} */
let current = null;

/**
 * @param {number} number
 * @returns {Graph}
 */
function draw(number) {
  if (current?.number !== number) {
    current = { number, graph: new Graph(functions[number]) };
    byId("drawn").value = number;
    byId("canvas").replaceChildren(current.graph.svg);
    zoom();
  }
  return current.graph;
}

function zoom() {
  current?.graph.svg.setAttribute("width", String(current.graph.width * byId("zoom").value));
}

/** @type {(mention: Mention, finding: Finding) => string} */
const localName = (mention, finding) =>
  mention.name.startsWith(`${finding.function}:`) ? mention.name.slice(finding.function.length + 1) : mention.name;

/**
 * @param {Finding} finding
 * @param {HTMLElement} item
 */
function choose(finding, item) {
  document.querySelector(".chosen")?.classList.remove("chosen");
  item.classList.add("chosen");
  const graph = draw(functions.findIndex((it) => it.module === finding.module && it.function === finding.function));
  const names = finding.instructions.map((mention) => localName(mention, finding));
  graph.mark(names);
  const [row, canvas] = [graph.rows.get(names[0])?.getBoundingClientRect(), byId("canvas").getBoundingClientRect()];
  if (row) byId("canvas").scrollBy(row.x + row.width / 2 - canvas.x - canvas.width / 2, row.y - canvas.y - canvas.height / 3);
}

/**
 * @param {Finding} finding
 * @returns {HTMLElement}
 */
function card(finding) {
  const sides = finding.refuted?.map((side) => (side === "rules" ? "the rules" : other));
  const answers = [["rules", finding.rules], [other, finding.llvm], ...(finding.observed ? [["run", finding.observed]] : [])];
  const item = element("li", { tabIndex: "0" },
    element("span", { className: `class ${finding.class}` }, sides ? `the run refutes ${sides.join(" and ")}` : CLASS_NAMES[finding.class]),
    element("span", { className: "where" }, functionName(finding)),
    element("dl", {}, ...answers.flatMap(([side, answer]) => [element("dt", {}, side), element("dd", {}, answer)])));
  for (const mention of finding.instructions) {
    const { ir, source } = mention;
    const name = localName(mention, finding);
    item.append(element("pre", {}, ir.startsWith(`${name} = `) || ir === `label ${name}` ? ir : `${name}: ${ir}`));
    if (source) item.append(element("pre", { className: "source" }, source.location + (source.text === null ? "" : `: ${source.text}`)));
  }
  item.append(element("pre", { className: "why" }, finding.why));
  item.addEventListener("click", () => choose(finding, item));
  item.addEventListener("keydown", (event) => event.key === "Enter" && choose(finding, item));
  return item;
}

/** @type {Finding[]} */
let matches = [];

function showMore() {
  const list = byId("findings");
  list.append(...matches.slice(list.children.length, list.children.length + PAGE_SIZE).map(card));
  byId("more").hidden = list.children.length >= matches.length;
}

function filter() {
  const classes = new Set([...byId("classes").querySelectorAll(":checked")].map((box) => box.value));
  const [group, name, text] = [byId("group").value, byId("function").value, byId("text").value.toLowerCase()];
  const words = (/** @type {Finding} */ it) => [it.module, ...it.instructions.flatMap((each) => [each.name, each.ir, each.source?.location, each.source?.text])];
  matches = findings.filter((it) =>
    classes.has(it.class) && (!group || it.group === group) && (!name || functionName(it) === name) &&
    (!text || words(it).some((word) => word?.toLowerCase().includes(text))));
  byId("count").textContent = findings.length ? `${matches.length} of ${findings.length} findings` : "The two sides agree on every query.";
  byId("findings").replaceChildren();
  showMore();
}

function setUp() {
  /** @type {(key: (finding: Finding) => string) => [string, number][]} */
  const tally = (key) => [...findings.reduce((counts, it) => counts.set(key(it), (counts.get(key(it)) ?? 0) + 1), new Map())];
  for (const [value, count] of tally((it) => it.class)) {
    const box = element("input", { type: "checkbox", value, checked: true });
    byId("classes").append(element("label", {}, box, ` ${CLASS_NAMES[value] ?? "refuted by a run"} (${count})`));
  }
  tally((it) => it.group).forEach(([value, count]) => byId("group").append(element("option", { value }, `${value} (${count})`)));
  tally(functionName).forEach(([value, count]) => byId("function").append(element("option", { value }, `${value} (${count})`)));
  functions.forEach((it, number) => byId("drawn").append(element("option", { value: String(number) }, functionName(it))));
  byId("filters").hidden = findings.length === 0;
  byId("drawing").hidden = functions.length === 0;
  byId("filters").addEventListener("input", filter);
  byId("filters").addEventListener("submit", (/** @type {Event} */ event) => event.preventDefault());
  byId("more").addEventListener("click", showMore);
  byId("zoom").addEventListener("input", zoom);
  byId("drawn").addEventListener("input", () => draw(Number(byId("drawn").value)));
}

showSummary();
setUp();
filter();
if (matches.length) choose(matches[0], byId("findings").firstElementChild);
else if (functions.length) draw(0);
