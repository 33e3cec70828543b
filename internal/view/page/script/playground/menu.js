// The one menu. A film waits while it is open, so that an action applies to what the reader saw.

/** @import { Child } from "../base/dom.js" */
/** @import { Mode } from "../state.js" */
import { $, blurWithin, closest, element, findTarget, html, redraw, styled } from "../base/dom.js";
import { clamp } from "../base/numbers.js";
import { pause, showStep } from "../control/playback.js";
import { state } from "../state.js";
import { act } from "./branch.js";
import { isOffered } from "./own.js";

const stops = () => [...$("menu").querySelectorAll("button, input:enabled, select")].map(styled);

/** @param {string} title @param {Child} content @param {Element} near */
export function openMenu(title, content, near, style = "") {
  const menu = $("menu");
  if (menu.hidden) state.menu = { mode: state.playback.mode, opener: document.activeElement };
  pause();
  redraw(menu, html("h2", {}, title), content);
  Object.assign(menu, { hidden: false, className: style, ariaLabel: title });
  const [from, box] = [(near.querySelector(".shape") ?? near).getBoundingClientRect(), menu.getBoundingClientRect()];
  const left = from.width > 200 ? from.left + from.width / 2 : from.right + 8;
  menu.style.left = `${clamp(left, 4, innerWidth - box.width - 4)}px`;
  menu.style.top = `${clamp(from.top + from.height / 2 - box.height / 3, 4, innerHeight - box.height - 4)}px`;
  (styled(menu.querySelector("[aria-pressed=true]")) ?? stops()[0])?.focus({ preventScroll: true });
}

// closeMenu returns the way in which the film was playing.
export function closeMenu() {
  $("menu").hidden = true;
  const opener = styled(state.menu.opener);
  (opener?.dataset.target ? findTarget(opener.dataset.target) : opener)?.focus({ preventScroll: true });
  blurWithin($("menu"));
  return state.menu.mode;
}

function dismissMenu() {
  const mode = closeMenu();
  if (mode) showStep(state.run.stepAt(state.at), mode);
}

// choice is an action, with the line of script that it is. A line that depends on a form is a function.
/** @param {string} words @param {string | (() => string)} line @param {(line: string, mode: Mode | null) => void} [play] */
export function choice(words, line, play = act) {
  const text = typeof line === "function" ? line : () => line;
  if (!isOffered(text())) return null;
  const code = html("code", {}, text());
  const button = html("button", { type: "button", class: "choice" }, html("span", {}, words), code);
  button.onclick = () => play(text(), closeMenu());
  button.addEventListener("refresh", () => (code.textContent = text()));
  return button;
}

// item leads to another menu.
/** @type {(words: string, open: () => void) => HTMLElement} */
export const item = (words, open) => Object.assign(html("button", { type: "button", class: "item" }, words), { onclick: open });

/** @param {KeyboardEvent} event */
function moveInMenu(event) {
  const focused = styled(event.target);
  const by = event.key === "Tab" ? (event.shiftKey ? -1 : 1) : !focused?.matches("select") && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (by) stops().at((stops().indexOf(focused) + by) % stops().length)?.focus();
  else if (event.key === "Escape") dismissMenu();
  else if (event.key === "Enter" && focused?.matches("input[type=text], select")) [...$("menu").querySelectorAll("button")][0].click();
  else return;
  event.preventDefault();
}

/** @param {(target: HTMLElement | SVGElement) => void} openMenuOf */
export function listenToMenu(openMenuOf) {
  const menu = $("menu");
  menu.onkeydown = moveInMenu;
  menu.oninput = () => menu.querySelectorAll(".choice").forEach((button) => button.dispatchEvent(new Event("refresh")));

  // The ring is drawn anew while a finger is down, so no click would come.
  let pressedInMenu = false;
  addEventListener("pointerdown", (event) => {
    pressedInMenu = closest(event, "#menu") !== null;
    const picked = closest(event, "[data-target]");
    if (picked && event.button === 0) {
      event.preventDefault();
      openMenuOf(picked);
    } else if (!menu.hidden && !pressedInMenu) dismissMenu();
  });
  // The finger that opened the menu may be over an item when it lifts.
  menu.addEventListener("click", (event) => event.detail > 0 && !pressedInMenu && event.stopPropagation(), true);
  element("ring", SVGElement).onkeydown = (event) => {
    const picked = closest(event, "[data-target]");
    if (!picked || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    openMenuOf(picked);
  };
}
