// The state at the cursor. What differs from the moment view.since is marked.

const MAX_EVENTS = 8;
const MAX_FLYING = 8;
const SLOT_WIDTH = 48;
const NO_LOG = { entries: [], commit: 0, snapshot: 0 };

const marked = (changed, text, attributes = {}) => html(changed ? "mark" : "span", attributes, text);

function factsOf(lane, { at, since }) {
  const before = valueAt(lane.facts, since) ?? [];
  return (valueAt(lane.facts, at) ?? []).map((fact) => marked(!before.includes(fact), fact, { class: classes(fact.includes("(differs now") && "unsaved") }));
}

function standingOf(lane, { at, since }) {
  const words = (moment) => {
    const { role = "", term = 0, frozen } = valueAt(lane.standing, moment) ?? {};
    return role === "down" ? role : [frozen && "frozen", role, `term ${term}`].filter(Boolean).join(", ");
  };
  const { role, votedFor } = valueAt(lane.standing, at) ?? {};
  return html("span", { title: votedFor ? `voted for ${votedFor}` : "" },
    marked(since !== NONE && words(at) !== words(since), words(at), { class: classes(["leader", "down"].includes(role) && role) }));
}

const logAt = (lane, moment) => ({ ...NO_LOG, ...valueAt(lane.log, moment) });

// slotsOf draws a log from index start on, so that the servers' slots line up.
function slotsOf(lane, { at, since }, start) {
  const [log, before] = [logAt(lane, at), logAt(lane, since)];
  const recent = log.entries.filter((entry) => entry.index >= start);
  const entries = recent.length ? recent : log.entries.slice(-1);
  const slots = entries.map(({ index, term, command = "" }) => {
    const known = before.entries.some((old) => old.index === index && old.term === term && (old.command ?? "") === command);
    const text = run.opaque ? `${index}: ${shorten(command, 28)}` : `${index}@${term}${command.length === 1 ? ` ${command}` : ""}`;
    return marked(!known, text, { class: classes("slot", index <= log.commit && "committed"), title: command });
  });
  const blanks = run.opaque ? 0 : clamp((recent[0]?.index ?? start) - start, 0, 32);
  const notes = [!run.opaque && !run.inferred && `commit ${log.commit}`, log.snapshot > 0 && `snapshot ${log.snapshot}`];
  return [
    Array.from({ length: blanks }, () => html("span", { class: "slot blank" }, "·")), slots,
    notes.map((note, i) => note && marked(i ? log.snapshot !== before.snapshot : log.commit !== before.commit, note, { class: "faint" })),
  ].flat();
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

function drawServers(view) {
  const servers = lanes.filter((lane) => lane.server);
  const logs = servers.map((lane) => logAt(lane, view.at));
  const room = $("servers").clientWidth - (innerWidth > 896 ? 350 : 90) - (logs.some((log) => log.snapshot) ? 90 : 0);
  const end = Math.max(0, ...logs.map((log) => log.entries.at(-1)?.index ?? 0));
  const start = run.opaque ? -Infinity : Math.max(1, end + 1 - Math.max(3, Math.floor(room / SLOT_WIDTH)));
  $("servers").replaceChildren(...servers.map((lane) => {
    const facts = factsOf(lane, view);
    const aside = facts.length === 1 ? facts.splice(0) : []; // a lone fact needs no line of its own
    return html("div", { class: classes("server", valueAt(lane.standing, view.at)?.role === "down" && "down"), "data-node": lane.name },
      html("b", {}, lane.name), standingOf(lane, view),
      html("span", { class: "log" }, slotsOf(lane, view, start), html("span", { class: "aside" }, aside)),
      html("span", { class: "facts" }, facts, otherFieldsOf(lane, view)));
  }));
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
    html("li", { "data-moment": m.sent }, route(m), m.late && " (late)", m.copy && " (copy)", " ", html("span", { class: "fields" }, m.fields)));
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

