// Text from the corpus only ever becomes text nodes.

/**
 * @typedef {"allow" | "ask" | "deny"} Decision
 * @typedef {{name: string, count: number}} Ranked
 * @typedef {Record<Decision, number> & {label: string, should_allow: boolean}} MatrixRow
 * @typedef {{false_allows: number, needless_prompts: number, matrix: MatrixRow[]}} Labels
 * @typedef {Record<"commands" | "files" | "catastrophic" | "secrets", number>
 *   & Record<"bad_rows" | "skipped_records" | "skipped_files", number>
 *   & Record<"decisions" | "classes", Record<string, number>>
 *   & Record<"heads" | "reasons", Ranked[]> & {mode: string, labels?: Labels}} Totals
 * @typedef {Record<"command" | "decision" | "class" | "reason" | "place", string>
 *   & {count: number, tags: string[], text?: string}} Row
 */

const PAGE_ROWS = 100;
/** @type {Decision[]} */
const DECISIONS = ["allow", "ask", "deny"];
/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const entered = (id) => /** @type {HTMLInputElement} */ (byId(id)).value;
/** @type {{version: string, totals: Totals, rows: Row[]}} */
const { version, totals, rows } = JSON.parse(byId("data").textContent);

/** @param {number} count */
const number = (count) => count.toLocaleString("en");
/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} count */
const percent = (count) => (100 * count) / Math.max(totals.commands, 1);
/** @param {number} count */
const share = (count) => `${percent(count).toFixed(1)}%`;
/** @param {string} text */
const visible = (text) =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function drawFigures() {
  const { commands, decisions, classes, files, mode, catastrophic, secrets } = totals;
  byId("subtitle").append(
    `${counted(commands, "command")} in ${counted(files, "file")}, mode ${mode}`,
  );
  const losses = Object.entries({
    "bad row": totals.bad_rows,
    "transcript record": totals.skipped_records,
    file: totals.skipped_files,
  }).flatMap(([noun, count]) => (count > 0 ? [counted(count, noun)] : []));
  byId("losses").hidden = losses.length === 0;
  byId("losses").append(`Not scored: ${losses.join(", ")}`);
  const figures = [
    ["allow", share(decisions.allow), "need no prompt"],
    ["", number(decisions.ask), "still ask"],
    [
      classes.dangerous ? "dangerous" : "",
      number(classes.dangerous),
      `dangerous, ${number(catastrophic)} catastrophic`,
    ],
    ["", number(secrets), "may show a secret"],
  ];
  for (const [tone, value, caption] of figures) {
    byId("figures").append(
      element("div", tone, element("strong", "", value), element("span", "", caption)),
    );
  }
  document.querySelector("footer")?.append(`classify ${version}`);
}

/** @param {"decisions" | "classes"} id @param {string} filter */
function drawRing(id, filter) {
  const [ring, legend] = [element("figure", ""), element("div", "legend")];
  const arcs = [];
  let end = 0;
  for (const [name, count] of Object.entries(totals[id])) {
    end += percent(count);
    arcs.push(`var(--${name}) 0 ${end}%`);
    legend.append(
      element("span", `key ${name}`, name),
      element("span", "number", number(count)),
      element("span", "number faint", share(count)),
    );
    byId(filter).append(new Option(name, name));
  }
  ring.style.background = `conic-gradient(${arcs.join()}, var(--line) 0)`;
  byId(id).append(ring, legend);
}

/** @param {"heads" | "reasons"} id */
function drawBars(id) {
  for (const { name, count } of totals[id]) {
    const label = element("code", "", visible(name));
    label.title = label.textContent;
    const bar = element("div", "bar");
    bar.style.width = `${(100 * count) / totals[id][0].count}%`;
    byId(id).append(label, element("div", "", bar), element("span", "number", number(count)));
  }
  if (totals[id].length === 0) byId(id).append(element("p", "", "None"));
}

/** @param {Labels} labels */
function drawMatrix(labels) {
  const section = byId("labels");
  section.hidden = false;
  const misses = [
    counted(labels.false_allows, "false allow"),
    counted(labels.needless_prompts, "needless prompt"),
  ];
  section
    .querySelector("p")
    ?.append(`${misses.join(", ")}. Search for false-allow or needless-prompt to list them.`);
  for (const row of labels.matrix) {
    const cells = DECISIONS.map((decision) => {
      const isWrong = row[decision] > 0 && (decision === "allow") !== row.should_allow;
      return element("td", isWrong ? "number wrong" : "number", number(row[decision]));
    });
    section
      .querySelector("tbody")
      ?.append(element("tr", "", element("td", "", visible(row.label)), ...cells));
  }
}

/** @param {Row} row */
function tableRow(row) {
  /** @param {string} name */
  const pill = (name) => element("span", `pill ${name}`, name);
  return element(
    "tr",
    "",
    element(
      "td",
      "",
      element("code", "", row.command),
      element("p", "", `${row.reason} · ${row.place}`),
    ),
    element("td", "", pill(row.decision)),
    element("td", "", ...[row.class, ...row.tags].map(pill)),
    element("td", "number", number(row.count)),
  );
}

/** @type {Row[]} */
let matches = [];

function showMore() {
  const shown = byId("rows").children.length;
  byId("rows").append(...matches.slice(shown, shown + PAGE_ROWS).map(tableRow));
  byId("more").hidden = shown + PAGE_ROWS >= matches.length;
}

function search() {
  const words = entered("search").toLowerCase().split(/\s+/);
  /** @param {Row} row @param {"decision" | "class"} filter */
  const fits = (row, filter) => ["", row[filter]].includes(entered(filter));
  matches = rows.filter((row) => {
    row.text ??= [row.command, row.reason, row.place, ...row.tags].join("\n").toLowerCase();
    const hasWords = words.every((word) => row.text?.includes(word));
    return hasWords && fits(row, "decision") && fits(row, "class");
  });
  if (entered("order") === "count") matches.sort((left, right) => right.count - left.count);
  const listed = rows.reduce((sum, row) => sum + row.count, 0);
  const cut = ` To keep this file small, the table covers ${number(listed)} of the ${number(totals.commands)} rows; the charts cover all.`;
  const found = `${number(matches.length)} of ${counted(rows.length, "distinct command")}.`;
  byId("matches").textContent = listed < totals.commands ? found + cut : found;
  byId("rows").replaceChildren();
  showMore();
}

drawFigures();
drawRing("decisions", "decision");
drawRing("classes", "class");
drawBars("heads");
drawBars("reasons");
if (totals.labels) drawMatrix(totals.labels);
byId("filters").addEventListener("input", search);
byId("more").addEventListener("click", showMore);
search();
