// The clients' operations: in an order that explains them, or the few that no order can.

/** @import { State } from "../state.js" */
/** @import { History, Operation } from "../types.js" */
import { $, classes, html, item, redraw } from "../base/dom.js";
import { clamp } from "../base/numbers.js";
import { NONE } from "../run.js";

const MAX_OPERATIONS = 16;

// soFar gives the operations as their clients know them at a moment.
/** @type {(operations: Operation[], at: number) => Operation[]} */
const soFar = (operations, at) => operations.filter((o) => o.call <= at).map((o) => {
  const answered = o.return !== NONE && o.return <= at;
  return { ...o, order: 0, culprit: false, ...(!answered && { text: o.request, return: NONE }) };
});

/** @type {(history: History, ...remarks: (string | false)[]) => HTMLElement} */
function verdictOf({ verdict, summary, reason, rejected }, ...remarks) {
  const sign = rejected ? "✕" : verdict === "linearizable" ? "✓" : "?";
  return html("p", {}, html("b", {}, `${sign} ${verdict}: `), `${summary}. `, reason && `${reason} `, html("span", { class: "faint" }, classes(...remarks)));
}

// drawHistory spaces calls and returns evenly, since only their order has meaning.
/** @param {State} state */
export function drawHistory({ run, at }) {
  const { operations, history } = run;
  if (!operations.length) return;
  const judged = run.reached(history.knownAt, at);
  const counterexample = judged ? operations.filter((o) => o.inCounterexample) : [];
  const ordered = () => operations.toSorted((a, b) => (a.order || Infinity) - (b.order || Infinity) || a.call - b.call);
  const listed = counterexample.length ? counterexample : judged ? ordered() : soFar(operations, at);
  const latest = listed.findLastIndex((o) => (o.order > 0 || counterexample.length || !judged) && o.call <= at);
  const start = clamp(latest + 4 - MAX_OPERATIONS, 0, listed.length - MAX_OPERATIONS);
  const shown = listed.slice(start, start + MAX_OPERATIONS);
  const stamps = shown.flatMap((o) => (o.return === NONE ? [o.call] : [o.call, o.return])).sort((a, b) => a - b);

  const rows = shown.map((o) => {
    const [from, to] = [o.call, o.return].map((moment) => (moment === NONE ? 100 : (100 * stamps.indexOf(moment)) / stamps.length));
    const moment = o.return === NONE ? o.call : o.return;
    return html("tr", { "data-moment": moment, ...item(moment), class: classes(o.culprit && "culprit", o.call > at && "future") },
      html("td", {}, String(counterexample.length ? operations.indexOf(o) + 1 : o.order || "–")),
      html("td", {}, run.shortNames[o.lane]),
      html("td", {}, o.text, o.culprit && " (impossible)"),
      html("td", {}, html("div", { class: classes("span", o.return === NONE && "unknown"), style: `margin-left: ${from}%; width: ${to - from}%` })));
  });
  const heading = judged
    ? verdictOf(history, counterexample.length > 0 && "No order of these operations gives these answers.", shown.length < listed.length && `Showing ${shown.length} of ${listed.length}.`)
    : html("p", { class: "faint" }, "The requests so far. The verdict comes later.");
  const heads = [counterexample.length ? "No." : "Order", "Client", "Operation", "Call to return"].map((head) => html("th", {}, head));
  redraw($("history"), heading, html("table", {}, html("tr", {}, heads), rows));
}
