import { $ } from "../base/dom.js";
import { state } from "../state.js";

// say tells the reader something over the ring, for as long as it takes to read.
/** @param {string} text */
export function say(text, bad = false) {
  clearTimeout(state.timers.status);
  $("status").textContent = text;
  $("status").classList.toggle("bad", bad);
  if (text) state.timers.status = setTimeout(() => say(""), 4000 + 60 * text.length);
}
