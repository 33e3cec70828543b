// The servers at the cursor. What differs from the moment state.since is marked.

/** @import { State } from "../state.js" */
/** @import { Lane } from "../types.js" */
/** @import { Size } from "./logs.js" */
import { $, classes, em, html, marked, redraw } from "../base/dom.js";
import { sideOf } from "../base/overflow.js";
import { shorten } from "../base/text.js";
import { hall } from "../given.js";
import { logAt, NONE, standingAt, valueAt } from "../run.js";
import { holds, LogTable, opens, SIZES, staysShort } from "./logs.js";

// drawServers takes the tallest cells that are of use, and with which all the servers fit.
/** @param {State} state */
export function drawServers(state) {
  const [{ run, at, since }, list] = [state, $("servers")];
  const { scrollTop } = list;
  const groups = run.groups.map((group) => group.map((i) => run.lanes[i]));
  /** @param {Size} size */
  const tablesOf = (size) => groups.map((servers) => (run.opaque ? null : new LogTable(state, servers, size)));
  const isFigure = hall && innerWidth > 896 && groups.length === 1 && staysShort(groups[0]);
  const needsTall = tablesOf(SIZES.usual).some((table) => table?.cutsCommands);
  for (const size of [...(isFigure ? [SIZES.large] : needsTall && hall ? [SIZES.tall] : []), SIZES.usual, SIZES.low, SIZES.lowest]) {
    const tables = tablesOf(size);
    list.dataset.size = size.name;
    redraw(list, groups.map((servers, i) => [tables[i]?.heading(), servers.map((lane) => serverRow(state, lane, tables[i]))]));
    if (list.scrollHeight <= list.clientHeight) break;
  }
  list.scrollTop = scrollTop;
  if (list.dataset.place !== `${since} ${at}`) showChanges(list, groups);
  list.dataset.place = `${since} ${at}`;
}

// showChanges scrolls to the group that has changed most, unless a server that has changed is in view.
/** @param {HTMLElement} list @param {Lane[][]} groups */
function showChanges(list, groups) {
  const rows = [...list.querySelectorAll(".server")];
  const changed = groups.map((servers) => rows.splice(0, servers.length).filter((row) => row.querySelector("mark")));
  if (changed.flat().some((row) => sideOf(row, list) === "in view")) return;
  const first = changed.toSorted((a, b) => b.length - a.length)[0]?.[0];
  if (first) list.scrollTop += first.getBoundingClientRect().top - list.getBoundingClientRect().top - 2.2 * em(); // below the sign and the indexes
}

/** @param {State} state @param {Lane} lane @param {LogTable | null} table */
function serverRow(state, lane, table) {
  const { run, at, since } = state;
  const facts = factsOf(state, lane);
  const aside = facts.length === 1 && !run.opaque && !run.inferred ? facts.splice(0) : []; // a lone a needs no line of its own
  const { members } = logAt(lane, at);
  if (members) facts.push(marked(members !== logAt(lane, since).members, members));
  return html("div", { class: "server", "data-node": lane.name },
    html("div", { class: "who" },
      html("div", {}, html("b", {}, lane.name), " ", standingOf(state, lane)),
      html("div", { class: "numbers" }, numbersOf(state, lane), aside)),
    html("div", { class: "what" }, table?.row(lane) ?? appliesOf(state, lane), html("div", { class: "facts" }, facts, otherFieldsOf(state, lane))));
}

/** @param {State} state @param {Lane} lane */
export function factsOf({ at, since }, lane) {
  const [before, saved] = [valueAt(lane.facts, since) ?? [], valueAt(lane.saved, at)];
  return (valueAt(lane.facts, at) ?? []).map((fact) => marked(!before.includes(fact), fact, { class: classes(saved?.stale && fact === saved.text && "unsaved") }));
}

/** @param {State} state @param {Lane} lane */
function standingOf({ at, since }, lane) {
  const [now, before] = [at, since].map((moment) => {
    const { role, term, frozen } = standingAt(lane, moment);
    return role === "down" ? role : [frozen && "frozen", role, `term ${term}`].filter(Boolean).join(", ");
  });
  const { role } = standingAt(lane, at);
  return marked(since !== NONE && now !== before, now, { class: classes(["leader", "down"].includes(role) && role) });
}

// numbersOf gives the vote and the indexes, where the servers show them.
/** @param {State} state @param {Lane} lane */
function numbersOf({ run, at, since }, lane) {
  if (run.opaque || run.inferred) return null;
  const [now, before] = [at, since].map((moment) => {
    const [{ role, votedFor }, progress] = [standingAt(lane, moment), valueAt(lane.progress, moment)];
    return [role !== "down" && `commit ${logAt(lane, moment).commit}`, votedFor && `voted ${votedFor}`, progress && `next ${progress.next} match ${progress.match}`];
  });
  return now.map((text) => text && marked(since !== NONE && !before.includes(text), text));
}

// appliesOf stands in for a log that the lab cannot see.
/** @param {State} state @param {Lane} lane */
function appliesOf(state, lane) {
  const { at, since } = state;
  const [log, before] = [logAt(lane, at), logAt(lane, since)];
  const slots = log.entries.map((entry) => {
    const { index, command = "" } = entry;
    return marked(!holds(before, entry), `${index}: ${shorten(command, 28)}`, { class: "slot", ...opens(state, lane, index, `${lane.name} applied index ${index}`, command) });
  });
  return html("div", { class: "applies" }, slots, log.snapshot > 0 && marked(log.snapshot !== before.snapshot, `snapshot ${log.snapshot}`));
}

/** @param {State} state @param {Lane} lane */
function otherFieldsOf({ run, at, since, openFields }, lane) {
  const fields = Object.entries(lane.fields ?? {})
    .map(([path, track]) => ({ path, value: valueAt(track, at), changed: valueAt(track, at) !== valueAt(track, since) }))
    .filter(({ value }) => value);
  if (!fields.length) return null;
  const [open, news] = [openFields.has(lane), fields.filter(({ changed }) => changed).length];
  const toggle = html("button", { "data-fields": run.lanes.indexOf(lane), "aria-expanded": open },
    `${open ? "▾" : "▸"} ${fields.length} other fields${news ? `, ${news} changed` : ""}`);
  return html("div", { class: "others" }, toggle, open && fields.map(({ path, value, changed }) => html("div", {}, marked(changed, `${path}=${value}`))));
}
