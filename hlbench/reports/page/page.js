"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Strings among the children become text nodes, so users' text is never read as markup.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) node.append(child);
  return node;
}

const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);

function makeSortable(table) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const button = element("button", { type: "button" }, header.textContent.trim());
    header.replaceChildren(button);
    button.onclick = () => {
      const sign = header.ariaSort === "descending" ? 1 : -1;
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      const text = (row) => row.cells[column].textContent.trim();
      const order = (a, b) => a - b || a.localeCompare(b, "en", { numeric: true });
      const body = table.tBodies[0];
      body.append(...[...body.rows].sort((a, b) => sign * order(text(a), text(b))));
    };
  });
}

function drawDifferences() {
  const baseline = data.systems[byId("baseline").value].name;
  const labels = new Map(data.systems.map((system) => [system.name, system.label]));
  const rows = data.comparisons
    .filter((pair) => pair.a === baseline || pair.b === baseline)
    .map((pair) => {
      const sign = pair.b === baseline ? 1 : -1;
      const [low, high] = pair.interval.map((end) => sign * end).sort((a, b) => a - b);
      const label = labels.get(sign > 0 ? pair.a : pair.b);
      return { ...pair, label, low, high, difference: sign * pair.difference };
    });
  const nodes = [];
  for (const against of new Set(rows.map((row) => row.against))) {
    const own = rows.filter((row) => row.against === against);
    const least = Math.min(0, ...own.map((row) => row.low));
    const range = Math.max(0, ...own.map((row) => row.high)) - least || 1;
    const at = (value) => (100 * (value - least)) / range;
    nodes.push(element("h3", {}, `Against ${against}`));
    for (const row of own.sort((a, b) => b.difference - a.difference)) {
      const mark = (className, value, more = "") =>
        element("div", { className, style: `left: ${at(value)}%; ${more}` });
      const track = element("div", { className: "track" },
        mark("zero", 0),
        mark("interval", row.low, `width: ${at(row.high) - at(row.low)}%`),
        mark(row.significant ? "dot significant" : "dot", row.difference));
      const figures = `${signed(row.difference)} [${signed(row.low)}, ${signed(row.high)}]`;
      nodes.push(element("div", { className: "difference" },
        element("span", {}, row.label), track, element("output", {}, figures)));
    }
  }
  byId("forest").replaceChildren(...nodes);
}

function drawPositions() {
  const systems = data.systems.filter((system) => system.positions);
  const tallest = Math.max(1e-9, ...systems.flatMap((system) => system.positions));
  for (const { label, positions } of systems) {
    const percents = positions.map((share) => `${(100 * share).toFixed(0)}%`);
    const bars = positions.map((share, bin) =>
      element("div", { title: percents[bin], style: `height: ${(100 * share) / tallest}%` }));
    byId("positions").append(element("figure", {},
      element("div", { className: "bars", role: "img", ariaLabel: percents.join(", ") }, ...bars),
      element("figcaption", {}, label, element("div", { className: "hint" }, `${percents[0]} in the first tenth`))));
  }
}

const chosenSystems = () => ["first", "second"].map((id) => data.systems[byId(id).value]);

function listDocuments() {
  const [first, second] = chosenSystems();
  const gaps = data.documents.map((_, index) => [index, first.scores[index] - second.scores[index]]);
  gaps.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  byId("document").replaceChildren(...gaps.map(([index, gap]) =>
    new Option(`A − B = ${signed(gap)}: ${data.documents[index].id}`, index)));
  showDocument();
}

function overlay(text, outputs) {
  const characters = Array.from(text); // offsets count code points, and strings don't
  const marks = new Uint8Array(characters.length);
  outputs.forEach((output, system) => {
    for (const [start, end] of Array.isArray(output) ? output : [])
      for (let at = start; at < Math.min(end, marks.length); at++) marks[at] |= 1 << system;
  });
  const nodes = [];
  for (let start = 0, end = 1; end <= marks.length; end++) {
    if (marks[end] === marks[start]) continue;
    const piece = characters.slice(start, end).join("");
    const className = ["", "first", "second", "first second"][marks[start]];
    nodes.push(className ? element("mark", { className }, piece) : piece);
    start = end;
  }
  return nodes;
}

function showDocument() {
  const list = byId("document");
  const index = list.value;
  const { text, cut, references } = data.documents[index];
  const systems = chosenSystems();
  byId("text").replaceChildren(...overlay(text, systems.map((system) => system.outputs[index])));
  if (cut) byId("text").append(element("p", { className: "hint" }, "The rest is not shown."));
  const paragraph = (content) => element("p", { dir: "auto" }, content);
  byId("beside").replaceChildren(
    ...references.flatMap((reference) => [element("h3", {}, "Abstract"), paragraph(reference)]),
    ...systems.flatMap((system, place) => {
      const output = system.outputs[index];
      const score = system.scores[index]?.toFixed(2) ?? "no score";
      return [element("h3", {}, `${"AB"[place]}: ${system.label}, ${score}`),
        paragraph(Array.isArray(output) ? `${output.length} spans` : output)];
    }));
  byId("previous").disabled = list.selectedIndex === 0;
  byId("next").disabled = list.selectedIndex === list.length - 1;
}

function step(by) {
  byId("document").selectedIndex += by;
  showDocument();
}

for (const id of ["baseline", "first", "second"])
  byId(id).append(...data.systems.map((system, index) => new Option(system.label, index)));
byId("second").value = Math.min(1, data.systems.length - 1);
byId("differences").hidden = data.comparisons.length === 0;
byId("selection").textContent = (data.documents.length === data.total
  ? `All ${data.total} documents`
  : `The ${data.documents.length} of ${data.total.toLocaleString("en")} documents on which pairs of systems differ most`)
  + `, ordered by the gap between A and B in ${data.score}.`;
byId("baseline").onchange = drawDifferences;
byId("first").onchange = byId("second").onchange = listDocuments;
byId("document").onchange = showDocument;
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
document.querySelectorAll("table").forEach(makeSortable);
drawDifferences();
drawPositions();
listDocuments();
