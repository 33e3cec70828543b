// What can be done to a server, a client, a link, a message and the design.

/** @import { Message, Playground } from "../types.js" */
import { $, fill, findTarget, html } from "../base/dom.js";
import { shorten } from "../base/text.js";
import { say } from "../control/status.js";
import { MAX_FLIGHTS } from "../ring/flights.js";
import { isHeld, isInNetwork, spansOf, standingAt, valueAt } from "../run.js";
import { state } from "../state.js";
import { act } from "./branch.js";
import { choice, closeMenu, item, openMenu } from "./menu.js";
import { isDeclared } from "./own.js";
import { adminChoices, isAdmin, newClientChoice, requestChoices, shardGroups } from "./requests.js";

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
  for (const { text } of state.run.code ? state.run.steps : []) used.add(text.split(" ")[1]); // a student's log has numbers in place of the names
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
    role !== "down" && [frozen ? choice("Resume", `resume ${name}`) : choice("Freeze", `freeze ${name}`), choice("Crash and restart", `restart ${name}`)],
    running && role === "leader" && shardGroups().includes(run.lanes[index].group) && [
      choice("Poll the controller", `poll ${name}`), choice("Hand over shards", `hand-over ${name}`),
    ],
    running && choice("Take a snapshot", `snapshot ${name}`),
    html("hr"),
    others.length > 1 && choice("Cut off", `cut ${name} and ${others.map(nameOf).join(" ")}`),
    others.map((other) => linkChoice(index, other)), healChoice(),
  ];
}

/** @param {number} index */
function clientChoices(index) {
  const { run, at } = state;
  const name = nameOf(index);
  if (!isDeclared(name)) return html("p", { class: "fields" }, "This client is the lab's own, and no line of a script can name it.");
  if (standingAt(run.lanes[index], at).role === "down") return [choice("Restart", `restart ${name}`)];
  return [
    isAdmin(index) ? adminChoices() : requestChoices(name),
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
  if (flying.length === 0) say("No message is on its way. Pause while one is, or press Event until one is sent.");
  else if (flying.length === 1) openMessageMenu(flying[0]);
  else openMenu("Messages", flying.map((m) => item(titleOf(m), () => openMessageMenu(m))), $("stage"));
}

export function openClients() {
  const { run, at } = state;
  const clients = run.lanesAt(at).filter((i) => !run.lanes[i].server && !isAdmin(i));
  openMenu("Clients", [
    clients.map((i) => item(nameOf(i), () => openLaneMenu(i))), newClientChoice(),
    shardGroups().length > 0 && item("Groups and shards", () => openMenu("Groups and shards", adminChoices(), $("open-clients"))),
  ], $("open-clients"));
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

/** @param {number} size */
function sizeChoice(size) {
  const button = choice(`${size} servers`, `cluster ${size}`);
  return button && fill(button, { "aria-pressed": size === state.run.servers.length });
}

/** @param {Playground} playground */
export function openDesign({ switches, empty }) {
  if (switches.length === 0) return say("A test or a search chooses its own options.");
  if (state.run.goals) return say("A challenge is to be met with the design that it has.");
  const sizes = empty && html("div", { class: "sizes" }, [3, 4, 5, 7].map(sizeChoice));
  const groups = [["Options", "with "], ["Flaws", "flaw "]].map(([title, verb]) => switches.some(({ line }) => line.startsWith(verb)) &&
    html("fieldset", {}, html("legend", {}, title), switches.filter(({ line }) => line.startsWith(verb)).map(switchBox)));
  openMenu("Play the same script with…", [sizes, groups], $("open-design"), "design");
}
