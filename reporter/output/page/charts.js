// Axes, marks and hovering. A chart is drawn again whenever its width changes.

/**
 * @typedef {object} Axis
 * @property {number} from
 * @property {number} to
 * @property {[number, string][]} ticks
 * @property {string} [title]
 * @property {boolean} [bare] It has no grid lines.
 */

/**
 * @typedef {object} Plot
 * @property {SVGElement} svg
 * @property {HTMLElement} box
 * @property {number} width
 * @property {number} height
 * @property {number} left
 * @property {number} right
 * @property {number} top
 * @property {number} bottom
 * @property {(value: number) => number} x
 * @property {(value: number) => number} y
 */

/** @type {(() => void)[]} */
const PAINTERS = [];
const TIP = html("div", "");
const LETTER_WIDTH = 6.8;
let patternCount = 0;

/** @type {(parent: Element, tag: string, attributes: Record<string, string | number>, text?: string) => SVGElement} */
function mark(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return parent.appendChild(element);
}

/** @type {(text: string, width: number) => string} */
function clipped(text, width) {
  const letters = [...text];
  const room = Math.floor(width / LETTER_WIDTH);
  return letters.length <= room ? text : room < 3 ? "" : letters.slice(0, room - 1).join("") + "…";
}

/** @type {(from: number, to: number, count: number, unit: [string, number], widen?: boolean) => Axis} */
function linearAxis(from, to, count, [name, size], widen = true) {
  if (!(to > from)) to = from + size;
  const rough = (to - from) / size / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = (widen ? Math.floor : Math.ceil)(from / size / step + (widen ? 1e-9 : -1e-9));
  const last = (widen ? Math.ceil : Math.floor)(to / size / step + (widen ? -1e-9 : 1e-9));
  const decimals = Math.max(0, -Math.floor(Math.log10(step)));
  /** @type {[number, string][]} */
  const ticks = [];
  for (let i = first; i <= last; i++) ticks.push([i * step * size, fixed(i * step, decimals) + name]);
  return widen ? { from: first * step * size, to: last * step * size, ticks } : { from, to, ticks };
}

/** @type {(from: number, to: number, count: number, widen?: boolean) => Axis} */
function timeAxis(from, to, count, widen = true) {
  const [name, size] = unitFor(Math.max(Math.abs(from), Math.abs(to)));
  return linearAxis(from, to, count, [` ${name}`, size], widen);
}

/** @type {(draw: (box: HTMLElement, width: number) => void) => HTMLElement} */
function chart(draw) {
  const box = html("div", "chart");
  PAINTERS.push(() => {
    box.replaceChildren();
    draw(box, box.clientWidth);
  });
  return box;
}

/** @type {(box: HTMLElement, height: number, across: Axis, up: Axis, top?: number) => Plot} */
function plotIn(box, height, across, up, top = 10) {
  const width = box.clientWidth;
  const [left, right, bottom] = [52, width - 18, height - (across.title ? 36 : 22)];
  const svg = mark(box, "svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  /** @type {(value: number) => number} */
  const x = (value) => left + ((value - across.from) / (across.to - across.from)) * (right - left);
  /** @type {(value: number) => number} */
  const y = (value) => bottom - ((value - up.from) / (up.to - up.from)) * (bottom - top);
  for (const [value, text] of up.ticks) {
    if (!up.bare) mark(svg, "line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) });
    mark(svg, "text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, text);
  }
  for (const [value, text] of across.ticks) {
    const anchor = x(value) + (text.length * LETTER_WIDTH) / 2 > width ? "end" : "middle";
    mark(svg, "line", { class: "grid", x1: x(value), x2: x(value), y1: up.ticks.length ? bottom : top, y2: bottom + 4 });
    mark(svg, "text", { x: anchor === "end" ? width : x(value), y: bottom + 16, "text-anchor": anchor }, text);
  }
  if (across.title) mark(svg, "text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, across.title);
  return { svg, box, width, height, left, right, top, bottom, x, y };
}

/** @type {(plot: Plot, from: number, to: number, low: number, high: number, fill: string) => SVGElement} In the axes' units. */
const block = (plot, from, to, low, high, fill) =>
  mark(plot.svg, "rect", {
    x: plot.x(from), width: Math.max(plot.x(to) - plot.x(from), 1),
    y: Math.min(plot.y(low), plot.y(high)), height: Math.abs(plot.y(low) - plot.y(high)), fill,
  });

/** @type {(plot: Plot, describe: (x: number, y: number) => string, guided?: boolean) => void} Places are in the plot's pixels. */
function onHover(plot, describe, guided = true) {
  const guide = mark(plot.svg, "line", { class: "guide", y1: plot.top, y2: plot.bottom, visibility: "hidden" });
  const hide = () => {
    TIP.hidden = true;
    guide.setAttribute("visibility", "hidden");
  };
  /** @type {(event: PointerEvent) => void} */
  const show = (event) => {
    const frame = plot.svg.getBoundingClientRect();
    const x = ((event.clientX - frame.left) * plot.width) / frame.width;
    const y = ((event.clientY - frame.top) * plot.height) / frame.height;
    TIP.textContent = x < plot.left || x > plot.right ? "" : describe(x, y);
    if (!TIP.textContent) return hide();
    TIP.hidden = false;
    TIP.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - TIP.offsetWidth - 8), 4)}px`;
    TIP.style.top = `${Math.max(Math.min(event.clientY + 14, innerHeight - TIP.offsetHeight - 8), 4)}px`;
    for (const name of ["x1", "x2"]) guide.setAttribute(name, String(x));
    guide.setAttribute("visibility", guided ? "visible" : "hidden");
  };
  plot.box.onpointermove = plot.box.onpointerdown = show;
  plot.box.onpointerleave = hide;
}

/** @type {<T>(items: T[], distance: (item: T) => number) => T} */
const nearest = (items, distance) => items.reduce((best, item) => (distance(item) < distance(best) ? item : best));

/** @type {(plot: Plot) => string} A fill of stripes, for what is less than certain. */
function stripes(plot) {
  const id = `stripes${patternCount++}`;
  const pattern = mark(plot.svg, "pattern", { id, width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" });
  mark(pattern, "rect", { width: 1.5, height: 6, fill: "var(--soft)", opacity: 0.9 });
  mark(pattern, "rect", { x: 1.5, width: 1, height: 6, fill: "var(--card)", opacity: 0.7 });
  return `url(#${id})`;
}

const STRIPES_KEY = "repeating-linear-gradient(135deg, var(--soft) 0 1.5px, transparent 1.5px 4px)";
