// The remaining tables, and the page as a whole.

/** @type {() => Child} */
function hostSection() {
  const { copies, managed } = record;
  return copies.length + managed.length > 0 && [
    record.host_advice.map((advice) => html("article", { class: "card" },
      html("p", {}, `▲ ${place(advice) || "The program"} ${advice.explanation}`),
      quotation(advice), remark("Cure", advice.cure))),
    table(["copy", "memory", ">size", ">count", ">~time in all", "line"], copies.map((copy) =>
      [copy.direction, copy.memory, size(copy.bytes), count(copy.count),
       time(copy.count * copy.nanoseconds || 0), place(copy.location)])),
    omission(record, "copies", "row"),
    table(["managed memory", ">size", ">count", ">~device faults", ">~host faults", ">to device",
           ">to host", ">prefetched"], managed.map((each) =>
      [each.name ?? place(each.location), size(each.bytes), each.count > 1 && count(each.count),
       count(each.device_faults), count(each.host_faults), size(each.bytes_to_device),
       size(each.bytes_to_host), size(each.bytes_prefetched)])),
    omission(record, "managed", "allocation"),
  ];
}

/** @type {(row: Fields) => Child[]} */
function comparisonRow(row) {
  const gap = row.verdict === "equal" ? 0 : row.cusim - row.hardware;
  const verdicts = { equal: "✓ equal", close: "≈ close", shown: "~ does not decide",
                     differs: html("span", { class: "bad" }, "✗ differs") };
  const percent = gap && row.hardware ? ` (${count((100 * gap) / row.hardware)}\u00a0%)` : "";
  return [html("span", { title: row.name }, row.label, row.statistic && `, ${row.statistic}`),
          inUnit(row.cusim, row.unit), inUnit(row.hardware, row.unit),
          `${gap > 0 ? "+" : ""}${inUnit(gap, row.unit)}${percent}`, verdicts[row.verdict]];
}

/** @type {() => Child} */
function comparisonSection() {
  const { comparison } = record;
  return comparison && [
    html("p", {},
      comparison.verdict === "agree"
        ? html("b", {}, `✓ The counters agree (${count(comparison.counters)} compared).`)
        : html("span", { class: "bad" },
               `✗ Counters that differ: ${count(comparison.differences)} of ${count(comparison.counters)}.`),
      ` Measured by ${comparison.tool}`, comparison.hardware && ` on ${comparison.hardware}`,
      `, in ${comparison.export}.`,
      comparison.tolerance > 0 && ` The tolerance is ${comparison.tolerance}\u00a0%.`),
    (comparison.notes ?? []).map((note) => remark("Note", note)),
    comparison.kernels.map((entry) => [
      html("h3", {}, entry.kernel, html("span", { class: "faint" },
        entry.averaged ? `, averaged over ${counted(entry.averaged, "launch", "launches")}`
                       : `, launch ${entry.launch}`,
        entry.repeats > 0 && ` and ${count(entry.repeats)} more with the same counters`)),
      table(["counter", ">cusim", ">hardware", ">difference", "verdict"], entry.rows.map(comparisonRow)),
    ]),
    omission(comparison, "kernels", "table"),
  ];
}

/** @type {() => Child} */
function summary() {
  const errors = record.findings.filter((finding) => finding.severity !== "warning").length;
  const warnings = record.findings.length - errors;
  const tally = [errors && counted(errors, "error"), warnings && counted(warnings, "warning")];
  const rules = { measured: "were checked on hardware",
                  documented: "come from the vendor’s documents and were not checked on hardware" };
  return [
    html("p", {},
      html("b", { class: errors ? "bad" : undefined },
           record.omitted?.findings ? "At least " : "",
           `${tally.filter(Boolean).join(" and ") || "No findings"}. `),
      record.suppressed > 0 && `${count(record.suppressed)} suppressed. `,
      record.checks && record.checks !== "all" && "Races and uninitialised data went unchecked. ",
      record.failure && html("span", { class: "bad" },
        `cusim could not run it: ${[place(record.failure.location), record.failure.message].filter(Boolean).join(": ")}. `),
      !record.failure && record.program_status && `The program ended with status ${record.program_status}. `,
      record.device && `Simulated on the ${record.device}`,
      record.device && (record.rules in rules ? `, whose counting rules ${rules[record.rules]}. ` : ". "),
      record.kernels.length > 0 && "~ marks an estimate; all times are modelled."),
    (record.notes ?? []).map((note) => remark("Note", note)),
    (record.unchecked ?? []).map((entry) => remark("Not checked", `${entry.what}, since ${entry.why}.`)),
    (record.suppressions ?? []).map((entry) => remark(entry.default ? "Suppressed by default" : "Suppressed",
      `${counted(entry.count, "occurrence")}, by the rule ${entry.rule}`)),
  ];
}

function drawPage() {
  const sections = [
    ["findings", "Findings", findingsSection()], ["outcomes", "Outcomes", outcomesSection()],
    ["worst", "Worst lines", adviceSection()], ["kernels", "Kernels", kernelsSection()],
    ["source", "Source", sourceSection()], ["streams", "Streams", timelineSection()],
    ["host", "Copies and managed memory", hostSection()],
    ["hardware", "Hardware", comparisonSection()],
  ].filter(([, , content]) => content);
  document.title = record.program ? `${record.program}: cusim report` : "cusim report";
  fill(document.body, {}, [
    definitions(),
    html("header", {}, html("h1", {}, document.title), summary()),
    html("nav", { "aria-label": "Sections" },
         sections.map(([id, title]) => html("a", { href: `#${id}` }, title))),
    html("main", {}, sections.map(([id, title, content]) =>
      html("section", { id }, html("h2", {}, title), content))),
    html("footer", { class: "faint" }, html("p", {},
      [record.cusim && `cusim ${record.cusim}`, record.clang && `clang ${record.clang}`,
       record.seed !== undefined && `seed ${record.seed}`].filter(Boolean).join(" · "))),
  ]);
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

drawPage();
