// The kernels side by side, and each one's source with what its lines cost.

const sourceView = html("div", {});
const kernelChooser = html("select", { change: () => showKernel(Number(kernelChooser.value)) },
  record.kernels.map((kernel, index) => html("option", { value: index }, kernel.kernel)));

/** @type {(kernel: Fields, metric: Metric) => number} */
const perLaunch = (kernel, metric) =>
  (kernel.metrics?.[metric.name] ?? 0) / (metric.additive ? kernel.launches || 1 : 1);

/** @type {(metric: Metric) => string} */
const metricLabel = (metric) => (metric.exact ? "" : "~") + metric.label;

/** @type {(access: Fields) => string} */
const accessTitle = (access) =>
  `${access.explanation ? "▲ " : ""}${access.space} ${access.action}` +
  `${access.name ? ` of ${access.name}` : ""}: ` +
  `${counted(Number((access.units / access.requests).toFixed(1)), unitOf(access.space))} a request`;

/** @type {(line: Fields, access: Fields) => HTMLElement} */
const accessFigure = (line, access) =>
  html("figure", {},
    access.explanation && html("p", {}, `${place(line)} ${access.explanation}`),
    remark("Cure", access.cure),
    access.sample && lanePicture(access),
    html("p", { class: "faint" },
      `In all: ${counted(access.requests, "request")}, ${counted(access.units, unitOf(access.space))}` +
      `, at best ${count(access.ideal)}.`));

/** A line's row, and below it the picture of whichever of its accesses is open.
 * @type {(line: Fields, totalCycles: number, open?: Fields) => Child} */
function lineRows(line, totalCycles, open) {
  const accesses = line.accesses ?? [], remarks = line.remarks ?? [];
  const panel = html("td", { colspan: 3 });
  const chips = accesses.map((access) =>
    html("button", { class: access.explanation ? "slow" : undefined,
                     click: () => show(access === open ? undefined : access) }, accessTitle(access)));
  /** @type {(access?: Fields) => void} */
  function show(access) {
    open = accesses.includes(access) ? access : undefined;
    chips.forEach((chip, index) => chip.setAttribute("aria-expanded", accesses[index] === open));
    refill(panel, open && accessFigure(line, open));
  }
  show(open);
  const share = line.cycles / totalCycles;
  const slow = [...accesses, ...remarks].some((entry) => entry.explanation);
  return [
    html("tr", { class: slow ? "slow" : undefined },
      html("td", { class: "number" },
           share > 0 && [share < 0.005 ? "<1\u00a0%" : `${Math.round(100 * share)}\u00a0%`, bar(share)]),
      html("td", { class: "number faint" }, line.line),
      html("td", {}, html("code", {}, sourceLine(line)),
           chips.length > 0 && html("div", { class: "chips" }, chips),
           remarks.map((entry) => html("p", {}, `▲ This line ${entry.explanation} `, entry.cure)))),
    chips.length > 0 && html("tr", {}, panel),
  ];
}

/** The lines that ran, those beside them, and those in the short gaps between.
 * @type {(file: string, numbers: number[]) => number[]} */
function linesToShow(file, numbers) {
  const margin = 1, shortGap = 10, shown = new Set(numbers);
  numbers.forEach((number, index) => {
    const next = numbers[index + 1], last = next - number <= shortGap ? next : number + margin;
    for (let line = number - margin; line <= last; line++)
      if (sourceLine({ file, line })?.trim() || (last === next && line > number)) shown.add(line);
  });
  return [...shown].sort((a, b) => a - b);
}

/** @type {(file: string, lines: Fields[], totalCycles: number, open?: Fields) => HTMLElement} */
function sourceTable(file, lines, totalCycles, open) {
  const byNumber = new Map(lines.map((line) => [line.line, line]));
  const numbers = linesToShow(file, [...byNumber.keys()].sort((a, b) => a - b));
  return html("table", { class: "source" },
    html("colgroup", {}, [0, 1, 2].map(() => html("col", {}))),
    html("thead", {}, html("tr", {},
      html("th", { class: "number" }, "~cost"), html("th", { class: "number" }, "line"),
      html("th", {}, file))),
    html("tbody", {}, numbers.map((line, index) => [
      index > 0 && line > numbers[index - 1] + 1 &&
        html("tr", {}, html("td", {}), html("td", { class: "number faint" }, "⋮"), html("td", {})),
      lineRows(byNumber.get(line) ?? { file, line }, totalCycles, open),
    ])));
}

/** @type {(kernel: Fields) => Child} */
function kernelFacts(kernel) {
  const parts = Object.entries(kernel.time_parts ?? {}).sort((a, b) => b[1] - a[1]);
  return [
    (kernel.notes ?? []).map((note) => remark("Note", note)),
    parts.length > 0 && html("details", {}, html("summary", {}, "What the time is modelled from"),
      table(["resource", ">~time it needs"],
            parts.map(([name, value]) => [name, [time(value), bar(value / parts[0][1])]]))),
    html("details", {}, html("summary", {}, "Every metric, per launch"),
      table(["metric", ">value", "Nsight Compute", "nvprof"],
        Object.values(metrics).filter((metric) => perLaunch(kernel, metric)).map((metric) =>
          [metricLabel(metric), inUnit(perLaunch(kernel, metric), metric.unit),
           html("code", {}, metric.name), metric.nvprof && html("code", {}, metric.nvprof)]))),
  ];
}

/** Opens the access that the advice is about, or else the kernel's worst.
 * @type {(index: number, advice?: Fields) => void} */
function showKernel(index, advice) {
  const kernel = record.kernels[index], lines = kernel.lines ?? [];
  const accesses = lines.filter((line) => !advice || place(line) === place(advice))
                        .flatMap((line) => line.accesses ?? []);
  const open = advice
    ? accesses.find((access) => access.explanation === advice.explanation)
    : accesses.sort((a, b) => (b.waste ?? 0) - (a.waste ?? 0) || b.units - a.units)[0];
  const totalCycles = lines.reduce((sum, line) => sum + (line.cycles ?? 0), 0);
  kernelChooser.value = index;
  refill(sourceView,
    [...new Set(lines.map((line) => line.file))].map((file) =>
      sourceTable(file, lines.filter((line) => line.file === file), totalCycles, open)),
    kernelFacts(kernel));
}

/** @type {(name: string) => number} */
const kernelIndex = (name) => record.kernels.findIndex((kernel) => kernel.kernel === name);

/** @type {(text: string, index: number, advice?: Fields) => Child} */
function sourceLink(text, index, advice) {
  function click() {
    showKernel(index, advice);
    const target = (advice && sourceView.querySelector("[aria-expanded=true]")) ?? kernelChooser;
    target.focus({ preventScroll: true });
    (target.closest("tr") ?? target).scrollIntoView();
  }
  return index < 0 ? text : html("button", { class: "link", click }, text);
}

/** @type {() => Child} */
function adviceSection() {
  const most = 5;
  /** @type {(list: Fields[], start: number) => HTMLElement} */
  const listed = (list, start) => html("ol", { class: "advice", start }, list.map((advice) =>
    html("li", {}, sourceLink(place(advice), kernelIndex(advice.kernel), advice),
         ` ${advice.explanation} `, html("b", {}, advice.cure),
         html("span", { class: "faint" }, ` (${advice.kernel})`))));
  return record.advice.length > 0 && [
    listed(record.advice.slice(0, most), 1),
    record.advice.length > most &&
      html("details", {}, html("summary", {}, `${record.advice.length - most} more`),
           listed(record.advice.slice(most), most + 1)),
    omission(record, "advice", "line"),
  ];
}

/** @type {() => Child} */
function kernelsSection() {
  const { kernels } = record;
  const counters = [metrics.GLOBAL_LOAD_SECTORS, metrics.GLOBAL_STORE_SECTORS, metrics.BANK_CONFLICTS,
                    metrics.CONSTANT_REPLAYS, metrics.ATOMIC_COLLISIONS, metrics.OCCUPANCY]
    .filter((metric) => kernels.some((kernel) => perLaunch(kernel, metric)));
  const repeated = kernels.some((kernel) => kernel.launches > 1);
  const longest = Math.max(...kernels.map((kernel) => perLaunch(kernel, metrics.DURATION)));
  return kernels.length > 0 && [
    table(["kernel", ">launches", ">~time", ...counters.map((metric) => `>${metricLabel(metric)}`),
           "~bound by"],
      kernels.map((kernel, index) => [
        sourceLink(kernel.kernel, index), repeated && count(kernel.launches),
        longest > 0 && [time(perLaunch(kernel, metrics.DURATION)),
                        bar(perLaunch(kernel, metrics.DURATION) / longest)],
        ...counters.map((metric) => inUnit(perLaunch(kernel, metric), metric.unit)),
        kernel.bound,
      ])),
    html("p", { class: "faint" }, "Figures are per launch."),
    omission(record, "kernels", "kernel"),
  ];
}

/** @type {() => Child} */
function sourceSection() {
  if (record.kernels.length === 0) return false;
  showKernel(Math.max(0, kernelIndex(record.advice[0]?.kernel)));
  return [
    html("p", {}, html("label", {}, "Kernel ", kernelChooser)),
    html("p", { class: "faint" },
         "Cost is a line’s share of the kernel’s modelled cycles. ▲ marks waste. " +
         "Choose an access to see its lanes."),
    sourceView,
  ];
}
