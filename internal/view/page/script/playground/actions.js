// What can be done to a server, a client, a link, a message and the design.

/** @import { Message, Playground } from "../types.js" */
import { $, classes, findTarget, html } from "../base/dom.js";
import { shorten } from "../base/text.js";
import { say } from "../control/status.js";
import { MAX_FLIGHTS } from "../ring/flights.js";
import { isHeld, isInNetwork, spansOf, standingAt, valueAt } from "../run.js";
import { state } from "../state.js";
import { act } from "./branch.js";
import { choice, closeMenu, item, openMenu } from "./menu.js";

const CLIENT_NAMES = ["alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi"];

// OPERATIONS has a value to begin from, for each that takes one.
const OPERATIONS = new Map([["add", "10"], ["withdraw", "10"], ["put", "new"], ["append", "A"], ["get", ""], ["read", ""]]);

// word quotes text where a script needs that.
/** @param {string} text */
const word = (text) => (/^[^\s"=|#'“”‘’][^\s"=|]*$/.test(text) ? text : JSON.stringify(text));

/** @param {number} lane */
const nameOf = (lane) => state.run.lanes[lane].name;

/** @type {(from: number, to: number) => boolean} */
const isCut = (from, to) => state.run.isCut(from, to, state.at);

/** @param {number} from @param {number} to */
function linkChoice(from, to, which = ` the link to ${nameOf(to)}`) {
  const ends = `${nameOf(from)} and ${nameOf(to)}`;
  return isCut(from, to) || isCut(to, from) ? choice(`Mend${which}`, `mend ${ends}`) : choice(`Cut${which}`, `cut ${ends}`);
}

/** @param {number} from @param {number} to */
function oneWayChoice(from, to) {
  const verb = isCut(from, to) ? "Mend" : "Cut";
  return choice(`${verb} ${nameOf(from)} → ${nameOf(to)}`, `${verb.toLowerCase()} ${nameOf(from)} to ${nameOf(to)}`);
}

const healChoice = () => valueAt(state.run.network, state.at)?.text && choice("Mend every link", "heal");

function unusedEntryName() {
  const logs = state.run.lanes.flatMap((lane) => spansOf(lane.log, 0, state.at));
  const used = new Set(logs.flatMap(({ value }) => value.entries ?? []).map((entry) => entry.command));
  return [..."xyzabcdefghijklmnopqrstuvw"].find((name) => !used.has(name)) ?? `e${used.size}`;
}

/** @param {number} index */
function serverChoices(index) {
  const { run, at } = state;
  const name = nameOf(index);
  const { role, frozen } = standingAt(run.lanes[index], at);
  const others = run.peersOf(index).filter((i) => i !== index);
  const running = role !== "down" && !frozen;
  return [
    role === "down" ? choice("Restart", `restart ${name}`) : choice("Crash", `crash ${name}`),
    running && (role === "leader" ? choice("Add an entry", `propose ${unusedEntryName()} at ${name}`) : choice("Time out", `campaign ${name}`)),
    role !== "down" && [frozen ? choice("Resume", `resume ${name}`) : choice("Pause", `freeze ${name}`), choice("Crash and restart", `restart ${name}`)],
    running && choice("Take a snapshot", `snapshot ${name}`),
    html("hr"),
    others.length > 1 && choice("Cut off", `cut ${name} and ${others.map(nameOf).join(" ")}`),
    others.map((other) => linkChoice(index, other)), healChoice(),
  ];
}

/** @type {(words: string, value: string) => HTMLInputElement} */
const textInput = (words, value) => html("input", { type: "text", "aria-label": words, value, autocapitalize: "off", spellcheck: false });

// clientChoices has a form that begins as the run's latest write.
/** @param {number} index */
function clientChoices(index) {
  const { run, at } = state;
  const name = nameOf(index);
  if (standingAt(run.lanes[index], at).role === "down") return [choice("Restart", `restart ${name}`)];
  const usual = run.operations.findLast((o) => OPERATIONS.get(o.kind)) ?? { kind: "add", key: "balance" };
  const operation = html("select", { "aria-label": "Operation" }, [...OPERATIONS.keys()].map((kind) => html("option", {}, kind)));
  operation.value = usual.key === "balance" ? "add" : usual.kind;
  const [key, value] = [textInput("Key", usual.key), textInput("Value", OPERATIONS.get(operation.value) ?? "")];
  operation.oninput = () => Object.assign(value, { value: OPERATIONS.get(operation.value), disabled: !OPERATIONS.get(operation.value) });
  const server = html("select", { "aria-label": "Server" },
    html("option", { value: "" }, "at the leader"), run.servers.map((i) => html("option", {}, `at ${nameOf(i)}`)));
  return [
    html("div", { class: "request" }, operation, key, value, server),
    choice("Send", () => classes(name, operation.value, word(key.value), !value.disabled && word(value.value), server.value)),
    choice("Retry", () => classes("retry", name, server.value)),
    html("hr"),
    choice("Lose the next reply", `lose next reply to ${name}`), choice("Hold the next request", `hold next request from ${name}`),
    choice("Crash", `crash ${name}`), run.servers.map((other) => linkChoice(index, other)),
  ];
}

// drawn returns what a menu should stand beside.
/** @param {string} name */
const drawn = (name) => (state.showsRing && findTarget(name)) || $("stage");

/** @param {number} index */
export function openLaneMenu(index) {
  const { run, at } = state;
  if (run.lanesAt(at).includes(index)) openMenu(nameOf(index), (run.lanes[index].server ? serverChoices : clientChoices)(index), drawn(`node ${index}`));
}

/** @param {Message} m */
const titleOf = (m) => `#${m.id} ${state.run.route(m)}`;

/** @param {Message} m */
function openMessageMenu(m) {
  openMenu(titleOf(m), [
    html("p", { class: "fields" }, shorten(m.fields, 200)),
    choice("Drop", `lose ${m.id}`), !isHeld(m, state.at) && choice("Hold", `hold ${m.id}`),
    choice("Duplicate", `duplicate ${m.id}`), choice("Deliver now", `deliver ${m.id}`),
  ], drawn(`message ${state.run.messages.indexOf(m)}`));
}

/** @param {HTMLElement | SVGElement} target */
export function openMenuOf(target) {
  const [kind, ...numbers] = (target.dataset.target ?? "").split(" ");
  const [i, j] = numbers.map(Number);
  if (kind === "node") openLaneMenu(i);
  else if (kind === "link") openMenu(`${nameOf(i)} and ${nameOf(j)}`, [linkChoice(i, j, ""), oneWayChoice(i, j), oneWayChoice(j, i), healChoice()], target);
  else openMessageMenu(state.run.messages[i]);
}

// openMessages opens a lone message's menu at once.
export function openMessages() {
  const flying = state.run.messages.filter((m) => isInNetwork(m, state.at)).slice(-MAX_FLIGHTS);
  if (flying.length === 0) say("No message is on its way. Pause amid a step, or go by events with ↓.");
  else if (flying.length === 1) openMessageMenu(flying[0]);
  else openMenu("Messages", flying.map((m) => item(titleOf(m), () => openMessageMenu(m))), $("stage"));
}

export function openClients() {
  const { run, at } = state;
  const clients = run.lanesAt(at).filter((i) => !run.lanes[i].server);
  const name = CLIENT_NAMES.find((one) => !clients.map(nameOf).includes(one)) ?? `client${clients.length + 1}`;
  openMenu("Clients", [clients.map((i) => item(nameOf(i), () => openLaneMenu(i))), choice("Add a client", `register ${name}`)], $("open-clients"));
}

// switchBox shows a flaw or an option, with the value that the script gives it, if any.
/** @param {Playground["switches"][number]} offered */
function switchBox({ line, about }) {
  const present = state.run.design.find((other) => other.split(" ")[1] === line.split(" ")[1]);
  const box = Object.assign(html("input", { type: "checkbox", value: present ?? line }), { checked: Boolean(present) });
  box.onchange = () => act(box.value, closeMenu());
  const [, ...words] = box.value.split(" ");
  return html("label", {}, box, html("code", {}, words.join(" ")), html("span", { class: "faint" }, about));
}

/** @param {Playground} playground */
export function openDesign({ switches, empty }) {
  if (state.run.goals) return say("A challenge is to be met with the design that it has.");
  const sizes = empty && html("div", { class: "sizes" }, [3, 4, 5, 7].map((size) => choice(`${size} servers`, `cluster ${size}`)));
  const groups = [["Options", "with "], ["Flaws", "flaw "]].map(([title, verb]) =>
    html("fieldset", {}, html("legend", {}, title), switches.filter(({ line }) => line.startsWith(verb)).map(switchBox)));
  openMenu("Play the same script with…", [sizes, groups], $("open-design"), "design");
}
