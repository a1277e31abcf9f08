// A run over time: utilization, each CPU, and who had the time. All share one axis.

/** @type {Line} */
const TIMELINE = linesOf("timeline")[0];
/** @type {Line[]} */
const BINS = TIMELINE?.bins ?? [];
const ORIGIN = BINS[0]?.start ?? 0;
/** The bins' edges, from 0. They rise even in a file whose clock jumps back. */
const EDGES = BINS.reduce(
  (/** @type {number[]} */ edges, bin) => [...edges, Math.max(bin.end - ORIGIN, edges[edges.length - 1] + bin.end - bin.start)],
  [0],
);

/** @type {(box: HTMLElement, height: number, up: Axis, top?: number) => Plot} */
const timePlot = (box, height, up, top) =>
  plotIn(box, height, timeAxis(0, EDGES[BINS.length], box.clientWidth / 90, false), up, top);

/** @type {(peak: number) => Axis} */
const percentAxis = (peak) => linearAxis(0, Math.max(peak, 1), 5, ["%", 1]);

/** @type {(plot: Plot, x: number) => number} */
const binAt = (plot, x) => Math.max(EDGES.slice(0, -1).filter((edge) => plot.x(edge) <= x).length - 1, 0);

/** @type {(index: number) => string} */
function whenText(index) {
  const middle = ORIGIN + (EDGES[index] + EDGES[index + 1]) / 2;
  const phase = linesOf("phase").find((x) => x.monotonic_start <= middle && middle < x.monotonic_start + x.elapsed);
  return `${duration(EDGES[index])} to ${duration(EDGES[index + 1])}${phase ? `, in ${phase.name}` : ""}`;
}

/** @type {(plot: Plot, values: (number | null)[], floors?: number[]) => string} Steps; with `floors`, the area down to them. */
function steps(plot, values, floors = undefined) {
  /** @type {(index: number, value: number) => string} */
  const point = (index, value) => `${plot.x(EDGES[index]).toFixed(1)},${plot.y(Math.max(value, 0)).toFixed(1)}`;
  let path = "";
  /** @type {string[]} */
  let back = [];
  values.forEach((value, i) => {
    if (value === null) return;
    path += `${(values[i - 1] ?? null) === null ? "M" : "L"}${point(i, value)}L${point(i + 1, value)}`;
    if (floors) back.push(point(i, floors[i]), point(i + 1, floors[i]));
    if (!floors || (values[i + 1] ?? null) !== null) return;
    path += `L${back.reverse().join("L")}Z`;
    back = [];
  });
  return path;
}

/** @type {(plot: Plot, layers: [string, (number | null)[]][]) => void} */
function stack(plot, layers) {
  let floors = BINS.map(() => 0);
  for (const [fill, values] of layers) {
    const tops = values.map((value, i) => (BINS[i].util === null ? null : floors[i] + Math.max(value ?? 0, 0)));
    mark(plot.svg, "path", { d: steps(plot, tops, floors), fill, opacity: 0.9 });
    floors = tops.map((top) => top ?? 0);
  }
}

/** @type {(plot: Plot) => void} */
function shadeDoubts(plot) {
  /** @type {[string, number, (bin: Line) => boolean][]} */
  const kinds = [[stripes(plot), 1, (bin) => bin.coarse], [REST, 0.45, (bin) => bin.incomplete || bin.util === null]];
  for (const [fill, opacity, applies] of kinds) {
    const d = BINS.map((bin, i) => (applies(bin) ? `M${plot.x(EDGES[i])},${plot.top}H${plot.x(EDGES[i + 1])}V${plot.bottom}H${plot.x(EDGES[i])}Z` : ""));
    mark(plot.svg, "path", { d: d.join(""), fill, opacity });
  }
}

/** @type {() => HTMLElement[]} */
const doubtKeys = () => [
  ...(BINS.some((bin) => bin.coarse) ? [key(STRIPES_KEY, "coarse: from the kernel's counters")] : []),
  ...(BINS.some((bin) => bin.incomplete) ? [key(REST, "a reading is missing")] : []),
];

/** @type {(plot: Plot, named: boolean) => void} */
function drawPhases(plot, named) {
  let drawn = -Infinity;
  for (const phase of linesOf("phase")) {
    const x = Math.max(plot.x(phase.monotonic_start - ORIGIN), plot.left);
    const end = Math.min(plot.x(phase.monotonic_start + phase.elapsed - ORIGIN), plot.right);
    if (x > plot.right || x - drawn < 4) continue;
    drawn = x;
    mark(plot.svg, "line", { class: "guide", x1: x, x2: x, y1: named ? 4 : plot.top, y2: plot.bottom });
    if (named) mark(plot.svg, "text", { class: "strong", x: x + 4, y: 15 }, clipped(phase.name, (end - x - 6) * 0.94));
  }
}

/** @type {() => HTMLElement} */
function utilizationCard() {
  const thinned = TIMELINE.readings > BINS.length;
  /** @type {(name: string) => (number | null)[]} */
  const column = (name) => BINS.map((bin) => bin[name]);
  /** @type {(name: string) => number[]} Task and irq are shares of the time that steal leaves. */
  const ofWallClock = (name) => BINS.map((bin) => bin[name] * (1 - bin.steal / 100));
  const top = largest(BINS.flatMap((bin) => [bin.peak, bin.tick, bin.util + bin.steal]));
  const drawing = chart((box) => {
    const plot = timePlot(box, 250, percentAxis(Math.min(top, 100)), TIMELINE.phases ? 24 : 10);
    if (thinned) mark(plot.svg, "path", { d: steps(plot, column("peak"), BINS.map(() => 0)), fill: COLOURS[2], opacity: 0.45 });
    stack(plot, [[COLOURS[0], ofWallClock("task")], [COLOURS[1], ofWallClock("irq")], [COLOURS[3], column("steal")]]);
    mark(plot.svg, "path", { class: "line", d: steps(plot, column("tick")) });
    shadeDoubts(plot);
    drawPhases(plot, true);
    onHover(plot, (x) => {
      const index = binAt(plot, x);
      const bin = BINS[index];
      const names = ["util", ...(thinned ? ["peak"] : []), "task", "irq", "steal", "tick"];
      const figures = bin.util === null ? ["no reading"] : names.map((name) => `${name} ${percent(bin[name], 2)}`);
      return [whenText(index), ...figures, bin.coarse ? "coarse" : `longest gap ${microseconds(bin.max_gap_us)}`].join("\n");
    });
  });
  const keys = [key(COLOURS[0], "task"), key(COLOURS[1], "irq"), key(COLOURS[3], "steal")];
  keys.push(key("linear-gradient(transparent 40%, var(--text) 0 60%, transparent 0)", "tick: what top would show"));
  if (thinned) keys.push(key(COLOURS[2], "the highest reading"));
  return card("Utilization", "Mean of all CPUs, over the time since the start.", drawing, legend([...keys, ...doubtKeys()]));
}

/** From dark to light, so that it reads in grey too. */
const RAMP = [[22, 32, 66], [28, 78, 140], [58, 140, 178], [170, 196, 140], [255, 226, 84]];
/** What the writer adds to a coarse cell. */
const COARSE_MARK = 1000;

/** @type {(pct: number) => number[]} */
function heatColour(pct) {
  const place = (pct / 100) * (RAMP.length - 1);
  const low = Math.min(Math.floor(place), RAMP.length - 2);
  return RAMP[low].map((channel, i) => channel + (RAMP[low + 1][i] - channel) * (place - low));
}

/** @type {(plot: Plot, lanes: Line[]) => HTMLCanvasElement} Bins that share a pixel show their highest. */
function heatCanvas(plot, lanes) {
  const canvas = document.createElement("canvas");
  const width = (canvas.width = Math.max(Math.round(plot.right - plot.left), 1));
  canvas.height = lanes.length;
  const image = new ImageData(width, lanes.length);
  const spans = BINS.map((_, i) => [EDGES[i], EDGES[i + 1]].map((edge) => Math.round(plot.x(edge) - plot.left)));
  lanes.forEach((lane, row) => {
    const peaks = new Float32Array(width).fill(-1);
    spans.forEach(([from, to], i) => {
      for (let x = Math.min(from, width - 1); x < Math.max(to, from + 1) && x < width; x++)
        peaks[x] = Math.max(peaks[x], lane.peaks[i] === null ? -1 : lane.peaks[i] % COARSE_MARK);
    });
    peaks.forEach((pct, x) => image.data.set(pct < 0 ? [140, 146, 156, 255] : [...heatColour(pct), 255], 4 * (row * width + x)));
  });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  Object.assign(canvas.style, {
    left: `${(100 * plot.left) / plot.width}%`, width: `${(100 * width) / plot.width}%`,
    top: `${(100 * plot.top) / plot.height}%`, height: `${(100 * (plot.bottom - plot.top)) / plot.height}%`,
  });
  return canvas;
}

/** @type {() => HTMLElement} */
function heatCard() {
  /** @type {Line[]} */
  const lanes = TIMELINE.lanes;
  const noun = TIMELINE.by === "cpu" ? "CPU" : TIMELINE.by;
  const laneHeight = Math.max(Math.min(Math.floor(520 / lanes.length), 24), 2);
  const every = 2 ** Math.ceil(Math.log2(Math.max(18 / laneHeight, 1)));
  const drawing = chart((box) => {
    const ticks = lanes.map((lane, i) => /** @type {[number, string]} */ ([i + 0.5, lane.label.split("-")[0]]));
    const up = { from: lanes.length, to: 0, ticks: ticks.filter((_, i) => i % every === 0), bare: true };
    const plot = timePlot(box, lanes.length * laneHeight + 32, up);
    box.prepend(heatCanvas(plot, lanes));
    shadeDoubts(plot);
    drawPhases(plot, false);
    onHover(plot, (x, y) => {
      const lane = lanes[Math.floor((y - plot.top) / laneHeight)];
      const index = binAt(plot, x);
      const peak = lane?.peaks[index];
      const figure = peak === null ? "no reading" : percent(peak % COARSE_MARK, +(peak % COARSE_MARK < 10)) + (peak >= COARSE_MARK ? ", coarse" : "");
      return lane ? `${whenText(index)}\n${noun} ${lane.label}: ${figure}` : "";
    });
  });
  const keys = [0, 25, 50, 75, 100].map((pct) => key(`rgb(${heatColour(pct)})`, `${pct}%`));
  return card(`Each ${noun}`, "Utilization; where readings share a cell, the highest.", drawing, legend([...keys, ...doubtKeys()]));
}

/** @type {(cpuCount: number) => HTMLElement} */
function namesCard(cpuCount) {
  /** @type {Line[]} */
  const names = TIMELINE.names;
  const totals = BINS.map((bin) => bin.util * cpuCount);
  const rest = totals.map((total, i) => total - sum(names.map((name) => name.cpu_pct[i])));
  const drawing = chart((box) => {
    const plot = timePlot(box, 220, percentAxis(largest(totals)));
    stack(plot, [...names.map((name, i) => /** @type {[string, number[]]} */ ([COLOURS[i], name.cpu_pct])), [REST, rest]]);
    shadeDoubts(plot);
    drawPhases(plot, false);
    onHover(plot, (x) => {
      const index = binAt(plot, x);
      const figures = names.map((name) => `${nameOf(name)} ${percent(name.cpu_pct[index], 2)}`);
      return [whenText(index), ...figures, `the rest ${percent(rest[index], 2)}`].join("\n");
    });
  });
  const keys = [...names.map((name, i) => key(COLOURS[i], nameOf(name))), key(REST, "the rest")];
  return card("Who had the time", "In percent of one CPU.", drawing, legend(keys));
}
