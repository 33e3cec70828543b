// The state at the cursor. What differs from the moment view.since is marked.

const MAX_EVENTS = 8;
const MAX_FLYING = 8;
const NO_LOG = { entries: [], commit: 0, snapshot: 0 };

const marked = (changed, text, attributes = {}) => html(changed ? "mark" : "span", attributes, text);

function factsOf(lane, { at, since }) {
  const before = valueAt(lane.facts, since) ?? [];
  return (valueAt(lane.facts, at) ?? []).map((fact) => marked(!before.includes(fact), fact, { class: classes(fact.includes("(differs now") && "unsaved") }));
}

function standingOf(lane, { at, since }) {
  const words = (moment) => {
    const { role, term, frozen } = standingAt(lane, moment);
    return role === "down" ? role : [frozen && "frozen", role, `term ${term}`].filter(Boolean).join(", ");
  };
  const { role } = standingAt(lane, at);
  return marked(since !== NONE && words(at) !== words(since), words(at), { class: classes(["leader", "down"].includes(role) && role) });
}

const logAt = (lane, moment) => ({ ...NO_LOG, ...valueAt(lane.log, moment) });

// numbersOf gives the vote and the indexes, where the servers show them.
function numbersOf(lane, { at, since }) {
  const numbers = (moment) => {
    const [{ role, votedFor }, progress] = [standingAt(lane, moment), progressAt(lane, moment)];
    return [
      role !== "down" && `commit ${logAt(lane, moment).commit}`, votedFor && `voted ${votedFor}`,
      progress && `next ${progress.next} match ${progress.match}`,
    ].filter(Boolean);
  };
  const before = numbers(since);
  return run.opaque || run.inferred ? [] : numbers(at).map((text) => marked(since !== NONE && !before.includes(text), text));
}

// appliesOf stands in for a log that the lab cannot see.
function appliesOf(lane, { at, since }) {
  const [log, before] = [logAt(lane, at), logAt(lane, since)];
  const slots = log.entries.map((entry) => marked(!holds(before, entry), `${entry.index}: ${shorten(entry.command ?? "", 28)}`, { class: "slot", title: entry.command }));
  return html("div", { class: "applies" }, slots, log.snapshot > 0 && marked(log.snapshot !== before.snapshot, `snapshot ${log.snapshot}`));
}

const opened = new Set(); // the servers whose other fields are on show

function otherFieldsOf(lane, { at, since }) {
  if (!lane.fields) return null;
  const changed = (track) => valueAt(track, at) !== valueAt(track, since);
  const present = Object.entries(lane.fields).filter(([, track]) => valueAt(track, at));
  const news = present.filter(([, track]) => changed(track)).length;
  const rows = opened.has(lane) ? present.map(([path, track]) => html("div", {}, marked(changed(track), `${path}=${valueAt(track, at)}`))) : [];
  const toggle = html("button", { "data-fields": lanes.indexOf(lane), "aria-expanded": opened.has(lane) },
    `${opened.has(lane) ? "▾" : "▸"} ${present.length} other fields${news ? `, ${news} changed` : ""}`);
  return present.length ? html("div", { class: "others" }, toggle, rows) : null;
}

function toggleFields(index) {
  if (!opened.delete(lanes[index])) opened.add(lanes[index]);
  drawServers(view);
  document.querySelector(`[data-fields="${index}"]`).focus();
}

function serverRow(lane, table, view) {
  const facts = factsOf(lane, view);
  const aside = facts.length === 1 && !run.opaque && !run.inferred ? facts.splice(0) : []; // a lone a needs no line of its own
  const { members } = logAt(lane, view.at);
  if (members) facts.push(marked(members !== logAt(lane, view.since).members, members));
  return html("div", { class: "server", "data-node": lane.name },
    html("div", { class: "who" }, html("div", {}, html("b", {}, lane.name), " ", standingOf(lane, view)), html("div", { class: "numbers" }, numbersOf(lane, view), aside)),
    html("div", { class: "what" }, table?.row(lane) ?? appliesOf(lane, view), html("div", { class: "facts" }, facts, otherFieldsOf(lane, view))));
}

function drawServers(view) {
  const groups = serverGroups().map((group) => group.map((i) => lanes[i]));
  const tables = groups.map((servers) => (run.opaque ? null : new LogTable(servers, view)));
  redraw($("servers"), groups.map((servers, i) => [tables[i]?.heading(), servers.map((lane) => serverRow(lane, tables[i], view))]));
  if (hall) fitCells(tables.some((table) => table?.large));
}

// drawEvents ends with the cursor's own event, in full, or else with the last that the step shows.
function drawEvents({ at, since, filter }) {
  const recent = [since === at - 1 || at === opening?.moment ? at : Math.max(0, seek(filter, at + 1, -1))];
  while (recent.length < MAX_EVENTS && seek(filter, recent[0], -1) !== NONE) recent.unshift(seek(filter, recent[0], -1));
  $("events").replaceChildren(...recent.map((index) => {
    const { kind, text, mark } = moments[index];
    const style = classes(index === recent.at(-1) && "current", kind === "log" && "log-line", mark === "violation" && mark);
    return html("li", { "data-moment": index, class: style },
      html("time", {}, clock(index)), html("span", {}, text, " ", html("span", { class: "fields" }, fieldsAt(index))));
  }));
}

function drawFlying({ at, filter }) {
  const flying = underway(filter, at, at);
  const items = flying.slice(0, MAX_FLYING).map((m) =>
    html("li", { "data-moment": m.sent }, scripted && `#${m.id} `, route(m), m.late && " (late)", m.copy && " (copy)", " ", html("span", { class: "fields" }, m.fields)));
  const more = flying.length - items.length;
  if (more || !items.length) items.push(html("li", { class: "faint" }, more ? `and ${more} more` : "nothing"));
  $("flying").replaceChildren(...items);
}

function drawClients(view) {
  const entries = lanes.filter((lane) => !lane.server).flatMap((lane) => {
    const seen = factsOf(lane, view).map((fact) => html("div", {}, fact));
    return seen.length ? [html("dt", {}, lane.name), html("dd", {}, seen)] : [];
  });
  $("clients-heading").hidden = !entries.length;
  $("clients").replaceChildren(...entries);
}

