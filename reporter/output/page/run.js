// The page for a run.

/** @type {(seconds: number) => string} */
const utcText = (seconds) => new Date(seconds * 1000).toISOString().replace("T", " ").replace(/\..*/, " UTC");

/** @type {(summary: Line) => HTMLElement} */
function runTiles(summary) {
  const all = summary.all;
  return tiles([
    ["Utilization", percent(all.util), all.state === "coarse" ? "mean; coarse" : "mean of the run"],
    ["Peak", percent(largest(BINS.map((bin) => bin.peak))), "the highest reading"],
    ["By the tick", percent(all.tick), "what top would show"],
    ["Interrupts", percent(all.irq, 2), "outside any task"],
    ["Steal", percent(all.steal, 2), "taken by the host"],
    ["Longest gap", microseconds(largest(BINS.map((bin) => bin.max_gap_us))), "on any one CPU"],
  ]);
}

/** @type {(run: Line, summary: Line) => HTMLElement} */
function whoTable(run, summary) {
  /** @type {Line[]} */
  const all = summary.who;
  const named = all.filter((row) => row.kind !== "other");
  const shown = named.slice(0, 10);
  const rest = sum([...named.slice(10), ...all.filter((row) => row.kind === "other" && row.name === "other")].map((row) => row.cpu_pct));
  shown.push({ name: "other", cpu_pct: rest, count: null }, ...all.filter((row) => row.kind === "other" && row.name !== "other"));
  const rows = shown.map((row) => {
    const index = /** @type {Line[]} */ (TIMELINE.names).findIndex((x) => x.name === row.name && x.kind === row.kind);
    const rate = row.count === null ? "" : fixed(row.count / summary.elapsed, 0);
    return [key(COLOURS[index] ?? REST, nameOf(row)), String(row.pid ?? ""), percent(row.cpu_pct, 2), rate];
  });
  const source = run.traced ? "Timed in the kernel" : "From /proc";
  return card("Over the whole run", `${source}. The rows add up to the CPUs' utilization.`, table([":who", "pid", "of a CPU", "times a second"], rows));
}

// The histogram's layout, as recordings have it: eight buckets to a power of two, from 2^6 ns.
const [OCTAVE_BUCKETS, LOWEST_OCTAVE] = [8, 6];

/** @type {(octave: number) => number} Where it begins, in seconds. */
const octaveStart = (octave) => 2 ** (octave + LOWEST_OCTAVE) / 1e9;

/** @type {() => HTMLElement[]} */
function gapsCard() {
  /** @type {number[]} */
  const buckets = TIMELINE.gap_counts;
  const octaves = Array.from({ length: buckets.length / OCTAVE_BUCKETS }, (_, i) => ({ octave: i, count: sum(buckets.slice(OCTAVE_BUCKETS * i, OCTAVE_BUCKETS * (i + 1))) }))
    .filter(({ count }) => count > 0);
  if (!octaves.length) return [];
  const total = sum(buckets);
  const decades = Math.ceil(Math.log10(largest(octaves.map(({ count }) => count)) + 1));
  const drawing = chart((box, width) => {
    const [from, to] = [octaves[0].octave - 1, octaves[octaves.length - 1].octave + 2];
    const lengths = Array.from({ length: 10 }, (_, i) => 10 ** (i - 7));
    /** @type {[number, string][]} */
    const ticks = lengths.map((seconds) => [Math.log2(seconds * 1e9) - LOWEST_OCTAVE, duration(seconds * 1.000001).replace(/\.0+/, "")]);
    const within = ticks.filter(([at]) => at >= from && at <= to);
    const across = { from, to, ticks: within.filter((_, i) => i % Math.ceil((within.length * 60) / width) === 0), title: "length of the gap" };
    /** @type {[number, string][]} */
    const counts = Array.from({ length: decades + 1 }, (_, i) => [i, 10 ** (i % 3) + ["", " k", " M", " G", " T", " P"][Math.floor(i / 3)]]);
    const plot = plotIn(box, 320, across, { from: -0.4, to: decades, ticks: counts });
    for (const { octave, count } of octaves) block(plot, octave + 0.06, octave + 0.94, -0.4, Math.log10(count), COLOURS[0]);
    onHover(plot, (x) => {
      const { octave, count } = nearest(octaves, (entry) => Math.abs(plot.x(entry.octave + 0.5) - x));
      return `${duration(octaveStart(octave))} to ${duration(octaveStart(octave + 1))}\n${fixed(count, 0)} gaps, ${percent((100 * count) / total, 3)}`;
    });
  });
  return [card("Gaps", `How often a CPU was taken for how long: ${fixed(total, 0)} times in all.`, drawing)];
}

/** @type {(run: Line) => HTMLElement[]} */
function spikesCard(run) {
  const rows = linesOf("spike").sort((a, b) => b.length_us - a.length_us).slice(0, 10).map((spike) => [
    duration(Math.max(spike.monotonic_start - ORIGIN, 0)), String(spike.cpu), microseconds(spike.length_us),
    /** @type {Line[]} */ (spike.causes).filter((cause) => cause.us >= spike.length_us / 200).map((cause) => `${cause.name} ${microseconds(cause.us)}`).join(", "),
  ]);
  const note = `Of ${fixed(TIMELINE.spikes, 0)}${run.spikes_us ? ` of ${microseconds(run.spikes_us)} or more` : ""}.`;
  return rows.length ? [card("The worst spikes", note, table(["at", "CPU", "length", ":causes, in order"], rows))] : [];
}

/** @type {(run: Line) => HTMLElement} */
function machineCard(run) {
  /** @type {Line[]} */
  const cpus = run.cpus;
  /** @type {(id: (cpu: Line) => string) => number} */
  const distinct = (id) => new Set(cpus.map(id)).size;
  /** @type {(name: string) => number} */
  const mean = (name) => sum(cpus.map((cpu) => cpu[name] ?? NaN)) / cpus.length;
  const places = `; cores: ${distinct((x) => `${x.socket}:${x.core}`)}, sockets: ${distinct((x) => x.socket)}, nodes: ${distinct((x) => x.node)}`;
  const floor = run.host ? `floor ${percent(mean("floor"), 2)}, score ${fixed(mean("score"), 0)} a CPU, ` : "";
  const facts = [
    ["CPU model", run.cpu_model], ["CPUs measured", cpus.length + (cpus[0].core === null ? "" : places)],
    ["kernel", run.kernel], ["burners yield by", run.yielding],
    ["calibration", Number.isNaN(mean("noise")) ? "none: readings include the idle floor" : `${floor}noise ${fixed(mean("noise"), 3)} points`],
    ["basis", `lost ${run.basis}`],
  ];
  return card("Machine and calibration", "", table([":what", ":value"], facts.filter(([, value]) => value)));
}

/** @type {() => [string, string, HTMLElement[]]} Its title, the line below that, and its cards. */
function runPage() {
  const [run, summary] = [linesOf("run")[0], linesOf("summary")[0]];
  const facts = `${utcText(summary.time - summary.elapsed)} · ${duration(summary.elapsed)} · ${run.cpus.length} CPU${run.cpus.length > 1 ? "s" : ""}`;
  return [
    `CPU utilization${run.host ? ` of ${run.host}` : ""}`,
    `${facts} · ${fixed(TIMELINE.readings, 0)} reading${TIMELINE.readings > 1 ? "s" : ""}`,
    [
      runTiles(summary), utilizationCard(), heatCard(), ...(summary.who ? [namesCard(run.cpus.length)] : []),
      ...sideBySide(...(summary.who ? [whoTable(run, summary)] : []), ...gapsCard()),
      ...phasesCard(), ...spikesCard(run), machineCard(run),
    ],
  ];
}
