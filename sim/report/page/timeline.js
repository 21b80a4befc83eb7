// The streams, and the NVTX ranges, over modelled time.

/** @typedef {{name: string, entries: Fields[]}} Track */

const TRACK_HEIGHT = 42, AXIS_HEIGHT = 28, GREATEST_ZOOM = 1024;

/** @type {Record<string, [style: string, meaning: string]>} */
const workKinds = {
  kernel: ["served", "kernel"], copy: ["copy", "copy or fill"], set: ["copy", "copy or fill"],
  migration: ["late", "managed pages moving"], host: ["box", "host function or NVTX range"],
};

/** @type {(entry: Fields) => [string, string]} */
const workKind = (entry) => workKinds[entry.kind] ?? workKinds.host;

/** @type {() => Track[]} */
function tracksOf() {
  /** @type {(entries: Fields[], field: string, title: (key: number) => string) => Track[]} */
  const split = (entries, field, title) =>
    [...new Set(entries.map((entry) => entry[field] ?? 0))].sort((a, b) => a - b).map((key) =>
      ({ name: title(key), entries: entries.filter((entry) => (entry[field] ?? 0) === key) }));
  return [
    ...split(record.timeline, "stream", (stream) => (stream ? `stream ${stream}` : "default stream")),
    ...split(record.ranges.filter((range) => range.start !== undefined), "depth",
             (depth) => `NVTX level ${depth}`),
  ];
}

/** A tick about every 150 pixels, at a round time. @type {(span: number, width: number) => number} */
function tickStep(span, width) {
  const rough = (span * 150) / width, power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
}

/** @type {(tracks: Track[], span: number, zoom: number) => SVGElement} */
function drawTracks(tracks, span, zoom) {
  const width = 1200 * zoom, height = AXIS_HEIGHT + tracks.length * TRACK_HEIGHT;
  const shapes = [], scale = (width - 2) / span, step = tickStep(span, width);
  const [unit, name] = [[1e6, "ms"], [1e3, "µs"]].find(([each]) => step >= each) ?? [1, "ns"];
  /** @type {(x: number) => string} */
  const across = (x) => `${(100 * x) / width}%`;
  for (let tick = 0; tick * step < span; tick++) {
    const x = 1 + tick * step * scale;
    shapes.push(segment(across(x), 0, across(x), height, "grid"),
                label(across(x + 5), 12, `${count((tick * step) / unit)} ${name}`, "left"));
  }
  tracks.forEach((track, row) => {
    const y = AXIS_HEIGHT + row * TRACK_HEIGHT;
    for (const entry of track.entries) {
      const duration = (entry.end ?? entry.start) - entry.start, title = entry.name ?? entry.kind;
      const x = 1 + entry.start * scale, length = Math.max(1, duration * scale);
      const text = shortened(title, Math.floor(length / 8.5));
      shapes.push(svg("g", {},
        svg("title", {}, `${title}: ${time(duration)}, from ${time(entry.start)}`),
        rectangle(across(x), y + 4, across(length), TRACK_HEIGHT - 8, workKind(entry)[0]),
        text && label(across(x + length / 2), y + TRACK_HEIGHT / 2, text, "halo")));
    }
  });
  return svg("svg", { style: `width: ${100 * zoom}%`, height, role: "img",
                      "aria-label": `${counted(tracks.length, "track")} over ${time(span)}` }, shapes);
}

/** The same as the picture, built only when it is opened. @type {(tracks: Track[]) => HTMLElement} */
function trackList(tracks) {
  const list = html("div", {});
  const toggle = () => refill(list, table(["where", "what", ">~start", ">~duration"],
    tracks.flatMap((track) => track.entries.map((entry) =>
      [track.name, entry.name ?? entry.kind, time(entry.start),
       time((entry.end ?? entry.start) - entry.start)]))));
  return html("details", { toggle }, html("summary", {}, "As a table"), list);
}

/** @type {() => Child} */
function timelineSection() {
  const tracks = tracksOf(), entries = tracks.flatMap((track) => track.entries);
  const span = Math.max(0, ...entries.map((entry) => entry.end ?? entry.start));
  if (!(span > 0)) return false;
  const view = html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": "Timeline" });
  const shown = html("span", { "aria-live": "polite" });
  let zoom = 1;
  /** Keeps the left edge of the view where it is. @type {(factor: number) => void} */
  function zoomBy(factor) {
    const edge = view.scrollLeft / zoom;
    zoom = Math.max(1, Math.min(GREATEST_ZOOM, zoom * factor));
    refill(view, drawTracks(tracks, span, zoom));
    view.scrollLeft = edge * zoom;
    shown.textContent = `${time(span / zoom)} of ${time(span)} in view`;
  }
  zoomBy(1);
  return [
    html("div", { class: "controls" },
      html("button", { click: () => zoomBy(2) }, "Zoom in"),
      html("button", { click: () => zoomBy(0.5) }, "Zoom out"), shown),
    html("div", { class: "timeline" },
      svg("svg", { height: AXIS_HEIGHT + tracks.length * TRACK_HEIGHT }, tracks.map((track, row) =>
        label(120, AXIS_HEIGHT + (row + 0.5) * TRACK_HEIGHT, track.name, "right"))),
      view),
    legend([...new Map(entries.map(workKind))]),
    omission(record, "timeline", "operation"), omission(record, "ranges", "range"),
    trackList(tracks),
  ];
}
