// What can be done to a server, a client, a link, a message and the design.

const CLIENT_NAMES = ["alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi"];
const OPERATIONS = { add: "10", withdraw: "10", put: "new", append: "A", get: null, read: null }; // with a value to begin from

// word quotes text where a script needs that.
const word = (text) => (/^[^\s"=|#'“”‘’][^\s"=|]*$/.test(text) ? text : JSON.stringify(text));

function linkChoice(from, to) {
  const [a, b] = [lanes[from].name, lanes[to].name];
  return isCut(from, to, view.at) || isCut(to, from, view.at) ? choice(`Mend the link to ${b}`, `mend ${a} and ${b}`) : choice(`Cut the link to ${b}`, `cut ${a} and ${b}`);
}

const healChoice = () => valueAt(run.network, view.at)?.text && choice("Mend every link", "heal");

function unusedEntryName() {
  const used = new Set(lanes.flatMap((lane) => spansOf(lane.log, 0, view.at).flatMap(({ value }) => value.entries?.map((entry) => entry.command) ?? [])));
  return [..."xyzabcdefghijklmnopqrstuvw"].find((name) => !used.has(name)) ?? `e${used.size}`;
}

function serverChoices(index) {
  const { name } = lanes[index];
  const { role, frozen } = standingAt(lanes[index], view.at);
  const others = presentLanes().filter((i) => i !== index && lanes[i].server && groupOf(i) === groupOf(index));
  const running = role !== "down" && !frozen;
  return [
    role === "down" ? choice("Restart", `restart ${name}`) : choice("Crash", `crash ${name}`),
    running && (role === "leader" ? choice("Add an entry", `propose ${unusedEntryName()} at ${name}`) : choice("Time out", `campaign ${name}`)),
    role !== "down" && [frozen ? choice("Resume", `resume ${name}`) : choice("Pause", `freeze ${name}`), choice("Crash and restart", `restart ${name}`)],
    running && choice("Take a snapshot", `snapshot ${name}`),
    html("hr"),
    others.length > 1 && choice("Cut off", `cut ${name} and ${others.map((i) => lanes[i].name).join(" ")}`),
    others.map((other) => linkChoice(index, other)), healChoice(),
  ].flat();
}

function clientChoices(index) {
  const { name } = lanes[index];
  if (standingAt(lanes[index], view.at).role === "down") return [choice("Restart", `restart ${name}`)];
  const servers = presentLanes().filter((i) => lanes[i].server);
  const [, usual = "add", usedKey = "balance"] = [...branch.script.matchAll(/^[^#\n]*\b(add|withdraw|put|append) ([^\s"]+) /gm)].at(-1) ?? [];
  const select = (words, options) => html("select", { "aria-label": words }, options.map(([value, text = value]) => html("option", { value }, text)));
  const input = (words, value) => html("input", { type: "text", "aria-label": words, value, autocapitalize: "off", spellcheck: false });
  const operation = select("Operation", Object.keys(OPERATIONS).map((op) => [op]));
  operation.value = usedKey === "balance" ? "add" : usual;
  const [key, value] = [input("Key", usedKey), input("Value", OPERATIONS[operation.value])];
  const server = select("Server", [["", "at the leader"], ...servers.map((i) => [` at ${lanes[i].name}`, `at ${lanes[i].name}`])]);
  operation.oninput = () => Object.assign(value, { value: OPERATIONS[operation.value] ?? "", disabled: OPERATIONS[operation.value] === null });
  return [
    html("div", { class: "request" }, operation, key, value, server),
    choice("Send", () => classes(name, operation.value, word(key.value), !value.disabled && word(value.value)) + server.value),
    choice("Retry", () => `retry ${name}${server.value}`),
    html("hr"),
    choice("Lose the next reply", `lose next reply to ${name}`), choice("Hold the next request", `hold next request from ${name}`),
    choice("Crash", `crash ${name}`), ...servers.map((other) => linkChoice(index, other)),
  ];
}

function linkChoices(from, to) {
  const [a, b] = [lanes[from].name, lanes[to].name];
  const oneWay = (i, j, x, y) => (isCut(i, j, view.at) ? choice(`Mend ${x} → ${y}`, `mend ${x} to ${y}`) : choice(`Cut ${x} → ${y}`, `cut ${x} to ${y}`));
  const cut = isCut(from, to, view.at) || isCut(to, from, view.at);
  return [cut ? choice("Mend", `mend ${a} and ${b}`) : choice("Cut", `cut ${a} and ${b}`), oneWay(from, to, a, b), oneWay(to, from, b, a), healChoice()];
}

const messageChoices = (m) => [
  html("p", { class: "fields" }, shorten(m.fields, 200)),
  choice("Drop", `lose ${m.id}`), !isHeld(m, view.at) && choice("Hold", `hold ${m.id}`), choice("Duplicate", `duplicate ${m.id}`), choice("Deliver now", `deliver ${m.id}`),
];

function openMenuOf(element) {
  const [kind, ...numbers] = element.dataset.target.split(" ");
  const [i, j] = numbers.map(Number);
  if (kind === "node") openLaneMenu(i, element);
  else if (kind === "link") openMenu(`${lanes[i].name} and ${lanes[j].name}`, linkChoices(i, j), element);
  else openMenu(`#${messages[i].id} ${route(messages[i])}`, messageChoices(messages[i]), element);
}

// drawn returns what a menu should stand beside.
const drawn = (name) => (view.ring && document.querySelector(`[data-target="${name}"]`)) || $("stage");

function openLaneMenu(index, near = drawn(`node ${index}`)) {
  if (index in lanes && hasAppeared(index, view.at)) openMenu(lanes[index].name, (lanes[index].server ? serverChoices : clientChoices)(index), near);
}

// openList offers things that each have a menu of their own. A lone one opens at once.
function openList(title, items, none) {
  const buttons = items.map(([words, open]) => Object.assign(html("button", { type: "button", class: "item" }, words), { onclick: open }));
  if (items.length === 0) say(none);
  else if (items.length === 1) items[0][1]();
  else openMenu(title, buttons, $("stage"));
}

function openMessages() {
  const open = (m) => () => openMenu(`#${m.id} ${route(m)}`, messageChoices(m), drawn(`message ${messages.indexOf(m)}`));
  const items = messages.filter((m) => isInNetwork(m, view.at)).slice(-MAX_FLIGHTS).map((m) => [`#${m.id} ${route(m)}`, open(m)]);
  openList("Messages", items, "No message is on its way. Pause amid a step, or go by events with ↓.");
}

function openClients() {
  const clients = presentLanes().filter((i) => !lanes[i].server);
  const name = CLIENT_NAMES.find((one) => !clients.some((i) => lanes[i].name === one)) ?? `client${clients.length + 1}`;
  const buttons = clients.map((i) => Object.assign(html("button", { type: "button", class: "item" }, lanes[i].name), { onclick: () => openLaneMenu(i) }));
  openMenu("Clients", [buttons, choice("Add a client", `register ${name}`)], $("open-clients"));
}

function openDesign() {
  if (run.goals) return say("A challenge is to be met with the design that it has.");
  const nameOf = (line) => line.split(" ", 2).join(" ");
  const boxes = recorded.playground.switches.map(({ line, about }) => {
    const present = designOf(branch.script).find((other) => nameOf(other) === nameOf(line));
    const box = Object.assign(html("input", { type: "checkbox", value: present ?? line }), { checked: Boolean(present) });
    box.onchange = () => act(box.value, closeMenu());
    return html("label", { "data-verb": line.split(" ")[0] }, box, html("code", {}, box.value.replace(/^\S+ /, "")), html("span", { class: "faint" }, about));
  });
  const group = (title, verb) => html("fieldset", {}, html("legend", {}, title), boxes.filter((box) => box.dataset.verb === verb));
  const sizes = recorded.playground.empty && html("div", { class: "sizes" }, [3, 4, 5, 7].map((size) => choice(`${size} servers`, `cluster ${size}`)));
  openMenu("Play the same script with…", [sizes, group("Options", "with"), group("Flaws", "flaw")], $("open-design"), "design");
}

