// The student's own code: the lines that one server ran in this step, what it has printed, and the wrong step.

/** @import { Child } from "../base/dom.js" */
/** @import { Run } from "../run.js" */
/** @import { State } from "../state.js" */
/** @import { Code, Statement } from "../types.js" */
import { $, classes, html, redraw } from "../base/dom.js";
import { countWhile } from "../base/numbers.js";
import { NONE } from "../run.js";

const LONGEST_GAP = 3; // so many lines that did not run are shown between two that did
const MAX_PRINTS = 100;

// ranByLane gives each lane's statements in the step so far, or in the instant of one event. The latest lane to run comes last.
/** @param {State} state @param {Code} code */
function ranByLane({ run, at, since, time }, { work, statements }) {
  const from = run.moments[Math.min(since + 1, at)].at;
  const to = since === at - 1 ? from : time;
  /** @type {Map<number, Set<Statement>>} */
  const ran = new Map();
  for (const { lane, statements: indexes } of work.slice(countWhile(work, (w) => w.at < from), countWhile(work, (w) => w.at <= to))) {
    const set = ran.get(lane) ?? new Set();
    for (const index of indexes) set.add(statements[index]);
    ran.set(lane, set);
  }
  return ran;
}

// actingLane is that of the server which the event set to work, or else of the one that ran most.
/** @param {State} state @param {Map<number, Set<Statement>>} ran */
function actingLane({ run, at, since }, ran) {
  const { kind, lane } = run.moments[at];
  const acting = kind === "delivered" ? (run.messageAt(at)?.to ?? lane) : lane;
  if (since === at - 1 && ran.has(acting)) return acting;
  return [...ran].toSorted(([, a], [, b]) => b.size - a.size)[0]?.[0] ?? run.servers[0] ?? NONE;
}

// excerpt shows a function's lines that ran, and faintly the few between them.
/** @param {Code} code @param {Statement[]} statements @param {(file: string, line: number) => boolean} isBlamed */
function excerpt(code, statements, isBlamed) {
  const { name, lines } = code.files[statements[0].file];
  const ran = [...new Set(statements.map(({ line }) => line))].toSorted((a, b) => a - b);
  /** @type {(number: number, style: string) => Child} */
  const row = (number, style) => html("div", { class: classes("row", style), "data-number": number }, lines[number - 1] || " ");
  return html("div", { class: "excerpt" }, html("h3", {}, statements[0].function, " ", html("span", { class: "faint" }, name)), ran.map((number, i) => {
    const gap = i === 0 ? 0 : number - ran[i - 1] - 1;
    const between = gap > LONGEST_GAP ? html("div", { class: "row faint", "data-number": "⋮" }, " ") : Array.from({ length: gap }, (_, n) => row(number - gap + n, "faint"));
    return [between, row(number, classes("ran", isBlamed(name, number) && "blamed"))];
  }));
}

/** @param {State} state @param {Code} code @param {number} lane @param {Set<Statement>} ran */
function drawListing({ run, at, written }, code, lane, ran) {
  const finding = run.failure?.finding;
  const blamed = finding?.moment === at ? (finding.where ?? []) : [];
  const content = `${run.digest} ${lane} ${ran.size} ${[...ran].map(({ line }) => line)} ${blamed.length}`;
  if (written.listing === content && written.code === code) return; // so it stays where the reader has scrolled to
  Object.assign(written, { listing: content, code });

  /** @type {(file: string, line: number) => boolean} */
  const isBlamed = (file, line) => blamed.some((place) => place.file === file && place.line === line);
  /** @type {Map<string, Statement[]>} */
  const functions = new Map();
  for (const statement of ran) {
    const key = `${statement.file} ${statement.function}`;
    functions.set(key, [...(functions.get(key) ?? []), statement]);
  }
  const listing = $("listing");
  redraw(listing, [...functions.values()].map((statements) => excerpt(code, statements, isBlamed)),
    ran.size === 0 && html("p", { class: "faint" }, `${run.lanes[lane]?.name ?? "Your code"} ran none of your lines here.`));
  const rows = [...listing.querySelectorAll("div")].filter((row) => row.matches(".blamed"));
  const first = rows.find((row) => row.dataset.number === String(blamed[0].line)) ?? rows[0];
  listing.scrollTop = first ? first.offsetTop - listing.clientHeight / 2 : 0;
}

/** @param {State} state @param {number} lane */
function drawPrintsOf({ run, at, since }, lane) {
  const list = $("code-prints");
  list.hidden = run.printed.length === 0;
  const { at: now } = run.moments[at];
  const printed = run.printed.filter((i) => run.moments[i].lane === lane && run.moments[i].at <= now);
  const earlier = printed.length - MAX_PRINTS;
  redraw(list, earlier > 0 && html("li", { class: "faint" }, `${earlier} earlier lines are in the panel Prints, below`),
    printed.length === 0 && html("li", { class: "faint" }, `${run.lanes[lane]?.name} has printed nothing so far.`),
    printed.slice(-MAX_PRINTS).map((i) =>
      html("li", { "data-moment": i, class: classes(i <= since && "faint") }, html("time", {}, run.clock(i)), " ", run.moments[i].tag)));
  list.scrollTop = list.scrollHeight;
}

/** @param {State} state */
export function drawCode(state) {
  const { code, lanes } = state.run;
  if (!code) return;
  const ran = ranByLane(state, code);
  const lane = lanes[state.codeLane] ? state.codeLane : actingLane(state, ran);
  const shown = state.run.lanesAt(state.at);
  // The buttons outlive a frame of the film, so that a click on one can end.
  if ($("code-lanes").dataset.lanes !== String(shown.map((i) => lanes[i].name))) {
    $("code-lanes").dataset.lanes = String(shown.map((i) => lanes[i].name));
    redraw($("code-lanes"), shown.map((i) => html("button", { value: i, title: "Keep to this one, or let go of it" }, lanes[i].name)));
  }
  for (const button of $("code-lanes").querySelectorAll("button")) {
    button.ariaPressed = String(Number(button.value) === lane);
    button.classList.toggle("faint", !ran.has(Number(button.value)));
  }
  drawListing(state, code, lane, ran.get(lane) ?? new Set());
  drawPrintsOf(state, lane);
}

// furnishCode names the wrong step, wherever the reader stands.
/** @param {Run} run */
export function furnishCode({ code, failure }) {
  if (!code) return;
  const finding = failure?.finding;
  $("wrong-step").hidden = !finding;
  if (!finding) return;
  const link = finding.moment === NONE ? {} : { "data-moment": finding.moment, tabindex: 0, role: "link" };
  redraw($("wrong-step"), html("p", /** @type {{}} */ (link), finding.headline),
    finding.where?.slice(0, 1).map(({ file, line, source }) => html("p", { class: "where" }, html("b", {}, `${file}:${line}`), " ", source)));
}
