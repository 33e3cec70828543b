// The lists of what happens around the cursor: events, messages, the clients' news, and prints.

/** @import { State } from "../state.js" */
import { $, classes, html, redraw } from "../base/dom.js";
import { countWhile } from "../base/numbers.js";
import { NONE } from "../run.js";
import { factsOf } from "./servers.js";

const MAX_EVENTS = 8;
const MAX_FLYING = 8;
const PRINTS_BEFORE = 150;
const PRINTS_AFTER = 50;

// drawEvents ends with the cursor's own event, in full, or else with the last that the step shows.
/** @param {State} state */
export function drawEvents({ run, at, since, filter }) {
  const current = since === at - 1 || at === run.opening?.moment ? at : Math.max(0, run.seek(filter, at + 1, -1));
  const recent = [];
  for (let i = current; i !== NONE && recent.length < MAX_EVENTS; i = run.seek(filter, i, -1)) recent.unshift(i);
  redraw($("events"), recent.map((index) => {
    const { kind, text, mark } = run.moments[index];
    const style = classes(index === current && "current", kind === "log" && "log-line", mark === "violation" && mark);
    return html("li", { "data-moment": index, class: style },
      html("time", {}, run.clock(index)), html("span", {}, text, " ", html("span", { class: "fields" }, run.messageAt(index)?.fields)));
  }));
}

/** @param {State} state */
export function drawFlying({ run, at, filter }) {
  const flying = run.underway(filter, at, at);
  const items = flying.slice(0, MAX_FLYING).map((m) => html("li", { "data-moment": m.sent },
    run.scripted && `#${m.id} `, run.route(m), m.late && " (late)", m.copy && " (copy)", " ", html("span", { class: "fields" }, m.fields)));
  const more = flying.length - items.length;
  redraw($("flying"), items, (more || !items.length) && html("li", { class: "faint" }, more ? `and ${more} more` : "nothing"));
}

/** @param {State} state */
export function drawClients(state) {
  const entries = state.run.clients.map((i) => state.run.lanes[i]).flatMap((lane) => {
    const seen = factsOf(state, lane).map((fact) => html("div", {}, fact));
    return seen.length ? [html("dt", {}, lane.name), html("dd", {}, seen)] : [];
  });
  $("clients-heading").hidden = !entries.length;
  redraw($("clients"), entries);
}

// drawPrints shows what the student's code printed, whatever else is hidden.
/** @param {State} state */
export function drawPrints({ run, at, filter }) {
  document.body.classList.toggle("prints-alone", filter.prints);
  if (!run.printed.length) return;
  const chosen = filter.lane === NONE ? run.printed : run.printed.filter((i) => run.moments[i].lane === filter.lane);
  const past = countWhile(chosen, (i) => i <= at);
  const list = $("prints");
  redraw(list, chosen.slice(Math.max(0, past - PRINTS_BEFORE), past + PRINTS_AFTER).map((i) =>
    html("li", { "data-moment": i, class: classes(i > at && "future", i === chosen[past - 1] && "current") },
      html("time", {}, run.clock(i)), html("b", {}, run.lanes[run.moments[i].lane]?.name ?? "-"), html("span", {}, run.moments[i].tag))));
  $("prints-key").textContent = `${past} of ${chosen.length} lines so far`;
  const current = [...list.querySelectorAll("li")].find((item) => item.matches(".current"));
  list.scrollTop = (current?.offsetTop ?? 0) - 0.7 * list.clientHeight;
}
