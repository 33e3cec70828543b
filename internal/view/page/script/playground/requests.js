// What clients can ask for, and the forms in which the reader says it.

import { classes, html } from "../base/dom.js";
import { say } from "../control/status.js";
import { playground } from "../given.js";
import { standingAt } from "../run.js";
import { state } from "../state.js";
import { prepare } from "./branch.js";
import { choice } from "./menu.js";
import { whyNoClients } from "./own.js";

const SHARDS = 10; // as in shardapi
const CLIENT_NAMES = ["alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi"];

// OPERATIONS has a value to begin from, for each that takes one.
const OPERATIONS = new Map([["add", "10"], ["withdraw", "10"], ["put", "new"], ["append", "A"], ["get", ""], ["read", ""]]);
if (playground?.own?.sums === false) OPERATIONS.delete("withdraw");

// word quotes text where a script needs that.
/** @param {string} text */
const word = (text) => (/^[^\s"=|#'“”‘’][^\s"=|]*$/.test(text) ? text : JSON.stringify(text));

/** @type {(words: string, value: string) => HTMLInputElement} */
const textInput = (words, value) => html("input", { type: "text", "aria-label": words, value, autocapitalize: "off", spellcheck: false });

/** @type {(words: string, options: string[]) => HTMLSelectElement} */
const selectOf = (words, options) => html("select", { "aria-label": words }, options.map((option) => html("option", {}, option)));

// shardGroups names the groups of a sharded store, without its controller. Any other cluster has none.
export const shardGroups = () => state.run.groupNames.slice(1);

/** @param {number} lane */
export const isAdmin = (lane) => shardGroups().length > 0 && state.run.lanes[lane].name === "admin";

// keyHolders lists the servers that a client can ask.
const keyHolders = () => (shardGroups().length ? state.run.groups.slice(1).flat() : state.run.servers).map((i) => state.run.lanes[i]);

// usualRequest is the run's latest write, from which a form begins.
const usualRequest = () => state.run.operations.findLast((o) => OPERATIONS.get(o.kind)) ?? { kind: "add", key: "balance" };

// newClientChoice has the client ask the leader for a session. Where there is no leader, it asks a server that will refuse.
export function newClientChoice() {
  if (whyNoClients()) return html("p", { class: "fields" }, whyNoClients());
  const { run, at } = state;
  const taken = run.lanesAt(at).map((i) => run.lanes[i].name);
  const name = CLIENT_NAMES.find((one) => !taken.includes(one)) ?? `client${taken.length - run.servers.length + 1}`;
  const asked = keyHolders().find((lane) => standingAt(lane, at).role !== "down") ?? keyHolders()[0];
  return choice("Add a client", classes("register", name, shardGroups().length && `for ${word(usualRequest().key)}`), async (line, mode) => {
    if (await prepare([line, `${line} at ${asked.name}`], mode)) say(`Click ${name} to send a request.`);
  });
}

/** @param {string} name */
export function requestChoices(name) {
  const usual = usualRequest();
  const operation = selectOf("Operation", [...OPERATIONS.keys()]);
  operation.value = usual.key === "balance" ? "add" : usual.kind;
  const [key, value] = [textInput("Key", usual.key), textInput("Value", OPERATIONS.get(operation.value) ?? "")];
  operation.oninput = () => Object.assign(value, { value: OPERATIONS.get(operation.value), disabled: !OPERATIONS.get(operation.value) });
  const server = selectOf("Server", keyHolders().map((lane) => `at ${lane.name}`));
  server.prepend(html("option", { value: "" }, "at the leader"));
  server.value = "";
  return [
    html("div", { class: "request" }, operation, key, value, server),
    choice("Send", () => classes(name, operation.value, word(key.value), !value.disabled && word(value.value), server.value)),
    choice("Retry", () => classes("retry", name, server.value)),
  ];
}

export function adminChoices() {
  if (whyNoClients()) return html("p", { class: "fields" }, whyNoClients());
  const shard = selectOf("Shard", Array.from({ length: SHARDS }, (_, i) => `shard ${i}`));
  const to = selectOf("Group", shardGroups().map((group) => `to ${group}`));
  return [
    html("div", { class: "request" }, shard, to),
    choice("Move", () => `move ${shard.value} ${to.value}`),
    shardGroups().map((group) => [choice(`${group} joins`, `join ${group}`), choice(`${group} leaves`, `leave ${group}`)]),
  ];
}
