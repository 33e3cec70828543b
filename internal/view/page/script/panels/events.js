// The lists of what happens around the cursor: events, messages, and the clients' news.

/** @import { State } from "../state.js" */
import { $, classes, html, item, redraw } from "../base/dom.js";
import { NONE } from "../run.js";
import { factsOf } from "./servers.js";

const MAX_EVENTS = 8;
const MAX_FLYING = 8;

// drawEvents ends with the cursor's own event, in full, or else with the last that the step shows.
/** @param {State} state */
export function drawEvents({ run, at, since, filter }) {
  const current = since === at - 1 || at === run.opening?.moment ? at : Math.max(0, run.seek(filter, at + 1, -1));
  const recent = [];
  for (let i = current; i !== NONE && recent.length < MAX_EVENTS; i = run.seek(filter, i, -1)) recent.unshift(i);
  redraw($("events"), recent.map((index) => {
    const { kind, text, mark } = run.moments[index];
    const style = classes(index === current && "current", kind === "log" && "log-line", mark === "violation" && mark);
    return html("li", { "data-moment": index, ...item(index), class: style },
      html("time", {}, run.clock(index)), html("span", {}, text, " ", html("span", { class: "fields" }, run.messageAt(index)?.fields)));
  }));
}

/** @param {State} state */
export function drawFlying({ run, at, filter }) {
  const flying = run.underway(filter, at, at);
  const items = flying.slice(0, MAX_FLYING).map((m) => html("li", { "data-moment": m.sent, ...item(m.sent) },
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
  $("clients-heading").hidden = $("clients").hidden = !entries.length;
  redraw($("clients"), entries);
}
