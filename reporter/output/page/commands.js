// The page for the cost of commands.

const COMMANDS = linesOf("command");
const ROW_HEIGHT = 46;

/** @type {(command: Line) => string} */
const costText = (command) => duration(command.cpu_s, command.cpu_s_ci95) + (command.reason ? " or more" : "");

/** @type {(comparison: Line | undefined) => string} */
const ratioText = (comparison) =>
  !comparison ? "" : comparison.ratio === null ? "–" : `${fixed(comparison.ratio, 3)} ± ${fixed(comparison.ratio_ci95, 3)}`;

/** @type {(comparison: Line) => string} */
const judgement = (comparison) =>
  (comparison.distinguishable ? `costs ${comparison.difference_s > 0 ? "more" : "less"}` : "cannot be told apart") +
  (comparison.verdict ? `; gate: ${comparison.verdict}` : "");

/**
 * One labelled row for each entry, along an axis.
 * @type {(rows: Line[], axis: (ticks: number) => Axis, draw: (plot: Plot, row: Line, y: number) => void, describe: (row: Line, plot: Plot, x: number) => string) => HTMLElement}
 */
const rowChart = (rows, axis, draw, describe) => chart((box, width) => {
  const plot = plotIn(box, rows.length * ROW_HEIGHT + 32, axis(width / 110), { from: rows.length, to: 0, ticks: [] });
  rows.forEach((row, i) => {
    mark(plot.svg, "text", { class: "strong", x: 0, y: plot.y(i) + 12 }, clipped(row.label, width * 0.94));
    draw(plot, row, plot.y(i) + 29);
  });
  onHover(plot, (x, y) => {
    const row = rows[Math.floor((y - plot.top) / ROW_HEIGHT)];
    return row ? `${row.label}\n${describe(row, plot, x)}` : "";
  }, false);
});

/** @type {(plot: Plot, mean: number, interval: number | null, y: number) => void} */
function drawInterval(plot, mean, interval, y) {
  const [low, high] = [mean - (interval ?? 0), mean + (interval ?? 0)].map((x) => Math.min(Math.max(plot.x(x), plot.left), plot.right));
  mark(plot.svg, "rect", { x: low, width: high - low, y: y - 5, height: 10, rx: 2, fill: COLOURS[1], opacity: 0.85 });
  mark(plot.svg, "path", { class: "line", d: `M${plot.x(mean)},${y - 11}v22`, "stroke-width": 2 });
}

/** @type {() => HTMLElement} */
function samplesCard() {
  /** @type {(command: Line) => Line[]} */
  const samples = (command) => command.samples;
  const costs = COMMANDS.flatMap((command) => samples(command).map((sample) => sample.cpu_s));
  const top = largest([...costs, ...COMMANDS.map((x) => x.cpu_s + Math.min(x.cpu_s_ci95, x.cpu_s))]);
  const drawing = rowChart(COMMANDS, (ticks) => timeAxis(Math.min(-largest(costs.map((x) => -x)), 0), top, ticks), (plot, command, y) => {
    drawInterval(plot, command.cpu_s, command.cpu_s_ci95, y);
    samples(command).forEach((sample, i) =>
      mark(plot.svg, "circle", { cx: plot.x(sample.cpu_s), cy: y + ((i * 7) % 19) - 9, r: 3, fill: COLOURS[0], opacity: 0.7 }));
  }, (command, plot, x) => {
    const sample = nearest(samples(command), (entry) => Math.abs(plot.x(entry.cpu_s) - x));
    return `${costText(command)}\nnearest sample: ${duration(sample.cpu_s)}, the mean of ${sample.runs}`;
  });
  const keys = [key(COLOURS[0], "a sample: one batch of runs"), key(COLOURS[1], "the mean's 95% interval")];
  return card("CPU cost of one run", "All that the machine did for it.", drawing, legend(keys));
}

/** @type {() => HTMLElement[]} */
function ratiosCard() {
  const rows = linesOf("comparison").filter((row) => row.ratio !== null);
  if (!rows.length) return [];
  const ends = [0.95, 1.05, ...rows.flatMap((row) => [Math.max(row.ratio - row.ratio_ci95, 0), row.ratio + Math.min(row.ratio_ci95, row.ratio)])];
  const drawing = rowChart(rows, (ticks) => linearAxis(Math.min(...ends), Math.max(...ends), ticks, ["×", 1]), (plot, row, y) => {
    mark(plot.svg, "line", { class: "guide", x1: plot.x(1), x2: plot.x(1), y1: y - 14, y2: y + 14 });
    drawInterval(plot, row.ratio, row.ratio_ci95, y);
  }, (row) => `${ratioText(row)}\n${judgement(row)}`);
  return [card("Ratios", `Against ${rows[0].against ?? "the baseline"}. An interval that holds 1 shows no difference.`, drawing)];
}

/** @type {() => HTMLElement} */
function doneByCard() {
  /** @type {(command: Line) => Line[]} */
  const parts = (command) => /** @type {Line[]} */ (command.who).filter((row) => row.cpu_s > 0);
  /** @type {(command: Line, name: string) => number} */
  const partOf = (command, name) => sum(parts(command).filter((row) => nameOf(row) === name).map((row) => row.cpu_s));
  const names = [...new Set(COMMANDS.flatMap(parts).filter((row) => row.name !== "other").map(nameOf))]
    .map((name) => ({ name, weight: largest(COMMANDS.map((command) => partOf(command, name) / command.cpu_s)) }))
    .filter(({ weight }) => weight > 0.005).sort((a, b) => b.weight - a.weight).slice(0, COLOURS.length).map(({ name }) => name);
  /** @type {(command: Line) => number} */
  const total = (command) => sum(parts(command).map((row) => row.cpu_s));
  const drawing = rowChart(COMMANDS, (ticks) => timeAxis(0, largest(COMMANDS.map(total)), ticks), (plot, command, y) => {
    let done = 0;
    [...names.map((name) => partOf(command, name)), Infinity].forEach((part, i) => {
      const [x, end] = [plot.x(done), plot.x((done = Math.min(done + part, total(command))))];
      mark(plot.svg, "rect", { x, width: end - x, y: y - 9, height: 18, fill: i < names.length ? COLOURS[i] : REST });
    });
  }, (command) => parts(command).slice(0, 8).map((row) => `${nameOf(row)} ${duration(row.cpu_s)}`).join("\n"));
  return card("Who did the work", "For one run.", drawing, legend([...names.map((name, i) => key(COLOURS[i], name)), key(REST, "the rest")]));
}

/** @type {(name: string) => HTMLElement} One curve for each way in which commands differ but for this parameter. */
function sweepCard(name) {
  /** @type {string[]} */
  const values = [...new Set(COMMANDS.map((command) => command.parameters[name]))];
  const numbers = values.map(Number);
  // Values that multiply, as 1, 10, 100, or that are words, stand at equal distances.
  const toScale = numbers.every(Number.isFinite) && numbers.length > 1 && largest(numbers) <= 4 * values.length * Math.max(Math.min(...numbers), 1);
  /** @type {(value: string) => number} */
  const place = (value) => (toScale ? Number(value) : values.indexOf(value));
  const columns = values.map((value) => COMMANDS.filter((command) => command.parameters[name] === value));
  const curves = columns[0].map((_, i) => columns.map((column) => column[i]).filter(Boolean));
  const field = COMMANDS.every((command) => command.cpu_s_per_op !== undefined) ? "cpu_s_per_op" : "cpu_s";
  const drawing = chart((box, width) => {
    const places = values.map(place);
    const margin = (largest(places) - Math.min(...places)) / 20 || 1;
    const every = Math.ceil((values.length * 50) / width);
    const ticks = values.filter((_, i) => i % every === 0).map((x) => /** @type {[number, string]} */ ([place(x), clipped(x, (width * every) / values.length)]));
    const top = largest(COMMANDS.map((x) => x[field] + Math.min(x[`${field}_ci95`], x[field])));
    const plot = plotIn(box, 280, { from: Math.min(...places) - margin, to: largest(places) + margin, ticks, title: name }, timeAxis(0, top, 5));
    /** @type {(command: Line) => number[]} */
    const point = (command) => [plot.x(place(command.parameters[name])), plot.y(command[field])];
    curves.forEach((curve, i) => {
      const stroke = COLOURS[i % COLOURS.length];
      mark(plot.svg, "path", { d: `M${curve.map(point).sort((a, b) => a[0] - b[0]).join("L")}`, fill: "none", stroke, "stroke-width": 2 });
      for (const command of curve) {
        const [cx, cy] = point(command);
        const reach = plot.y(0) - plot.y(Math.min(command[`${field}_ci95`], command[field]));
        mark(plot.svg, "path", { d: `M${cx - 4},${cy - reach}h8m-4,0v${2 * reach}m-4,0h8`, fill: "none", stroke });
        mark(plot.svg, "circle", { cx, cy, r: 3.5, fill: stroke });
      }
    });
    onHover(plot, (x, y) => {
      const command = nearest(COMMANDS, (entry) => Math.hypot(point(entry)[0] - x, point(entry)[1] - y));
      return `${command.label}\n${duration(command[field], command[`${field}_ci95`])}`;
    }, false);
  });
  const keys = curves.length > 1 ? curves.slice(0, 12).map((curve, i) => key(COLOURS[i % COLOURS.length], `from ${curve[0].label}`)) : [];
  return card(`Cost against ${name}`, `For one ${field === "cpu_s" ? "run" : "operation"}, with 95% intervals.`, drawing, legend(keys));
}

/** @type {() => HTMLElement} */
function costsCard() {
  const perOperation = COMMANDS.some((command) => command.cpu_s_per_op !== undefined);
  const comparisons = linesOf("comparison");
  const rows = COMMANDS.map((command) => {
    const comparison = comparisons.filter((x) => x.label === command.label)[0];
    return [
      command.label, costText(command), ...(perOperation ? [duration(command.cpu_s_per_op, command.cpu_s_per_op_ci95)] : []),
      duration(command.rusage_s), duration(command.wall_s), duration(command.steal_s),
      command.peak_bytes ? `${fixed(command.peak_bytes / 2 ** 20)} MiB` : "–", fixed(command.runs, 0),
      ...(comparisons.length ? [ratioText(comparison), comparison ? judgement(comparison) : ""] : []),
    ];
  });
  const headings = [":command", "CPU cost", ...(perOperation ? ["per operation"] : []), "seen by time", "wall clock", "steal", "peak memory", "runs"];
  /** @type {(command: Line) => string[]} */
  const notesOn = (x) => [...x.notes, ...(x.reason ? [x.reason] : []), ...(x.exit ? [`exit status ${x.exit}`] : [])];
  const common = notesOn(COMMANDS[0]).filter((note) => COMMANDS.every((x) => notesOn(x).includes(note)));
  const notes = [...common, ...COMMANDS.flatMap((x) => notesOn(x).filter((note) => !common.includes(note)).map((note) => `${x.label}: ${note}`))];
  notes.push(...linesOf("failure").map((x) => `${x.label}: run ${x.run} ${x.timed_out ? "timed out" : `failed with exit status ${x.exit}`}, and ended the series.`));
  return card("Costs", "Means for one run, with 95% intervals.",
    table([...headings, ...(comparisons.length ? ["ratio", ":verdict"] : [])], rows), ...notes.map((note) => html("p", "", note)));
}

/** @type {() => [string, string, HTMLElement[]]} As runPage(). */
function commandsPage() {
  const first = COMMANDS[0];
  const sweeps = Object.keys(first.parameters).map(sweepCard);
  return [
    COMMANDS.length > 1 ? `The cost of ${COMMANDS.length} commands` : "The cost of a command",
    `CPUs ${first.cpu_list} of ${first.machine.cpu_model} · Linux ${first.machine.kernel}`,
    [costsCard(), ...sweeps, samplesCard(), ...sideBySide(...ratiosCard(), doneByCard()), ...phasesCard()],
  ];
}
