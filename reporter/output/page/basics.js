// Elements, tables and numbers. Users' text only ever enters the page as text nodes.
"use strict";

/** @typedef {Record<string, any>} Line One object of dtop's JSON, as docs/output.md has it. */
/** @typedef {Node | string} Child */

/** @type {Line[]} */
const LINES = (document.getElementById("data")?.textContent ?? "")
  .split("\n").filter(Boolean).map((line) => JSON.parse(line));

const COLOURS = [0, 1, 2, 3, 4, 5].map((index) => `var(--s${index})`);
const REST = "var(--rest)";

/** @type {(type: string) => Line[]} */
const linesOf = (type) => LINES.filter((line) => line.type === type);

/** @type {(values: number[]) => number} */
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** @type {(values: (number | null)[]) => number} */
const largest = (values) => values.map((x) => x ?? -Infinity).reduce((a, b) => Math.max(a, b), -Infinity);

/** @type {(tag: string, className: string, ...children: Child[]) => HTMLElement} */
function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @type {(value: number | null, decimals?: number) => string} */
function fixed(value, decimals = 1) {
  if (value === null || !Number.isFinite(value)) return "–";
  const rounded = Number(value.toFixed(decimals)) || 0;
  return rounded.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

/** @type {(value: number | null, decimals?: number) => string} */
const percent = (value, decimals = 1) => fixed(value, decimals).replace(/\d$/, "$&%");

/** @type {(seconds: number) => [string, number]} The unit's name, and its length in seconds. */
function unitFor(seconds) {
  /** @type {[string, number][]} */
  const units = [["h", 3600], ["min", 60], ["s", 1], ["ms", 1e-3], ["µs", 1e-6], ["ns", 1e-9]];
  return units.find(([, size]) => Math.abs(seconds) >= (size > 1 ? 3 : 1) * size) ?? ["s", 1];
}

/** @type {(seconds: number | null, interval?: number | null) => string} */
function duration(seconds, interval = null) {
  if (seconds === null || !Number.isFinite(seconds)) return "–";
  if (seconds === 0 && !interval) return "0";
  const [name, size] = unitFor(Math.max(Math.abs(seconds), interval ?? 0));
  const decimals = Math.abs(seconds / size) >= 100 ? 1 : 2;
  const margin = interval === null ? "" : ` ± ${fixed(interval / size, decimals)}`;
  return `${fixed(seconds / size, decimals)}${margin} ${name}`;
}

/** @type {(us: number | null) => string} */
const microseconds = (us) => duration(us === null ? null : us / 1e6);

/** @type {(row: Line) => string} */
const nameOf = (row) =>
  row.own ? "the command" : row.kind === "irq" || row.kind === "softirq" ? `${row.name} (${row.kind})` : row.name;

/** @type {(title: string, note: string, ...children: Child[]) => HTMLElement} */
const card = (title, note, ...children) => html("section", "", html("h2", "", title), html("p", "", note), ...children);

/** @type {(...cards: HTMLElement[]) => HTMLElement[]} Two stand side by side where there is room. */
function sideBySide(...cards) {
  if (cards.length === 2) cards.forEach((element) => element.classList.add("half"));
  return cards;
}

/** @type {(entries: string[][]) => HTMLElement} Each has a label, a figure and a note. */
const tiles = (entries) =>
  html("div", "tiles", ...entries.map(([label, figure, note]) =>
    html("div", "tile", html("p", "", label), html("b", "", figure), html("p", "", note))));

/** @type {(headings: string[], rows: Child[][]) => HTMLElement} A heading that begins with ":" is over text. */
function table(headings, rows) {
  /** @type {(tag: string, cells: Child[]) => HTMLElement} */
  const row = (tag, cells) =>
    html("tr", "", ...cells.map((cell, i) => html(tag, headings[i].startsWith(":") ? "text" : "", cell)));
  const head = row("th", headings.map((text) => text.replace(/^:/, "")));
  return html("div", "scroll", html("table", "", head, ...rows.map((cells) => row("td", cells))));
}

/** @type {(background: string, text: string) => HTMLElement} */
function key(background, text) {
  const swatch = html("span", "swatch");
  swatch.style.background = background;
  return html("span", "", swatch, text);
}

/** @type {(keys: HTMLElement[]) => HTMLElement} */
const legend = (keys) => html("div", "legend", ...keys);

/** @type {(phase: Line) => string} */
const mainNames = (phase) =>
  /** @type {Line[]} */ (phase.who).filter((row) => row.cpu_s >= Math.max(phase.cpu_s / 20, 0.0005)).slice(0, 4)
    .map((row) => `${nameOf(row)} ${duration(row.cpu_s)}`).join(", ");

/** @type {() => HTMLElement[]} */
function phasesCard() {
  const rows = linesOf("phase_total").map((phase) => [
    phase.name, fixed(phase.count, 0), duration(phase.elapsed), duration(phase.cpu_s),
    fixed(phase.cpu_s === null ? null : phase.cpu_s / phase.elapsed, 2), microseconds(phase.max_gap_us), mainNames(phase),
  ]);
  const headings = [":phase", "times", "length", "CPU cost", "CPUs busy", "longest gap", ":done by"];
  return rows.length ? [card("Phases", "Those of one name are summed.", table(headings, rows))] : [];
}
