// Keys, buttons and the pointer.

import { closest, element, styled } from "../base/dom.js";
import { switchTheme } from "../base/theme.js";
import { drawDiagram } from "../diagram/diagram.js";
import { MARKS } from "../draw.js";
import { hall, playground } from "../given.js";
import { playgroundKeys } from "../playground/playground.js";
import { EVIDENCE, LEVELS, NONE } from "../run.js";
import { state } from "../state.js";
import { levelsOffered } from "./address.js";
import { goTo, goToStep, jump, setFilter, switchView, toggleFields, zoomBy } from "./moves.js";
import { playOrPause, stepForward } from "./playback.js";
import { switchPredicting } from "./quiz.js";

/** @typedef {Record<string, (() => void) | undefined>} Keys */

// keys gives what each key does now. A button names its key in data-key.
/** @returns {Keys} */
function keys() {
  const { run, at, filter } = state;
  const stepBack = () => goToStep(run.stepAt(at) - 1);
  const jumps = Object.entries(MARKS).flatMap(([key, mark]) => [[key, () => jump(mark, +1)], [key.toUpperCase(), () => jump(mark, -1)]]);
  return {
    ArrowRight: stepForward,
    ArrowLeft: stepBack,
    ArrowDown: () => goTo(run.seek(filter, at, +1)),
    ArrowUp: () => goTo(run.seek(filter, at, -1)),
    Home: () => goToStep(0),
    End: () => goToStep(run.steps.length - 1),
    n: () => setFilter({ lane: filter.lane + 1 < run.lanes.length ? filter.lane + 1 : NONE }),
    h: () => setFilter({ level: (filter.level + 1) % levelsOffered.length }),
    c: () => goTo((run.clues.find((clue) => clue.moment > at) ?? run.clues.at(0))?.moment ?? NONE),
    C: () => goTo((run.clues.findLast((clue) => clue.moment < at) ?? run.clues.at(-1))?.moment ?? NONE),
    w: () => goTo(run.failure?.opening.moment ?? NONE),
    p: () => run.printed.length && setFilter({ prints: !filter.prints }),
    t: switchTheme,
    "+": () => zoomBy(1.3),
    "=": () => zoomBy(1.3),
    "-": () => zoomBy(1 / 1.3),
    ...Object.fromEntries(jumps),
    ...(hall && { " ": playOrPause, d: switchView, "?": switchPredicting, PageDown: stepForward, PageUp: stepBack }),
    ...(playground && playgroundKeys(playground)),
  };
}

// ownsKey is true of a key that the focused element has a use for.
/** @param {KeyboardEvent} event */
function ownsKey(event) {
  if (closest(event, "#quiz") && event.key.startsWith("Page")) return false; // a presenter's remote has no other keys
  if (closest(event, "textarea, input[type=text], #menu, #quiz")) return true;
  if (event.key === " ") return styled(event.target)?.matches("button, [data-target]");
  return styled(event.target)?.matches("select, #seen, #prose, #checks, #servers") && ["ArrowUp", "ArrowDown"].includes(event.key);
}

// keyOf gives the usual shortcuts for undo and redo as the page's own keys. Any other shortcut is the browser's.
/** @param {KeyboardEvent} event */
function keyOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  if (!ctrlKey && !metaKey && !altKey) return key;
  if (altKey) return "";
  return { z: shiftKey ? "U" : "u", y: ctrlKey ? "U" : "" }[key.toLowerCase()] ?? "";
}

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const followed = event.key === "Enter" && styled(event.target)?.dataset.moment;
    const action = followed ? () => goTo(Number(followed)) : keys()[keyOf(event)];
    if (!action || event.defaultPrevented || ownsKey(event)) return;
    event.preventDefault();
    action();
  });
}

export function listenToControls() {
  addEventListener("click", (event) => {
    if (event.detail > 0) closest(event, "[data-key]")?.blur(); // or else Space would press it again
    if (closest(event, "main") && !getSelection()?.isCollapsed && !closest(event, "button")) return; // the reader is copying text
    const { key, step, moment, fields } = closest(event, "[data-key], [data-step], [data-moment], [data-fields]")?.dataset ?? {};
    if (fields) toggleFields(Number(fields));
    if (key) keys()[key]?.();
    if (step) goToStep(Number(step));
    if (moment) goTo(Number(moment));
  });
  const [level, node, scrubber] = [element("level", HTMLSelectElement), element("node", HTMLSelectElement), element("scrubber", HTMLInputElement)];
  level.onchange = () => setFilter({ level: level.selectedIndex });
  node.onchange = () => setFilter({ lane: node.selectedIndex - 1 });
  scrubber.oninput = () => {
    const at = scrubber.valueAsNumber;
    if (state.filter.level === EVIDENCE) setFilter({ level: LEVELS.indexOf("folded") });
    goTo(at);
  };
}

/** @param {number} pixels */
function pan(pixels) {
  state.camera.pan(pixels / state.camera.scale);
  drawDiagram(state);
}

// listenToPointer takes a drag as a look around, and a click as a move.
export function listenToPointer() {
  const diagram = element("diagram", SVGElement);
  /** @type {{x: number, distance: number} | null} */
  let drag = null;
  diagram.onpointerdown = (event) => {
    drag = { x: event.clientX, distance: 0 };
    diagram.setPointerCapture(event.pointerId);
  };
  diagram.onpointermove = ({ clientX }) => {
    if (!drag) return;
    pan(drag.x - clientX);
    drag = { x: clientX, distance: drag.distance + Math.abs(drag.x - clientX) };
  };
  diagram.onpointerup = ({ clientX, clientY }) => {
    const [{ camera }, { left, top }] = [state, diagram.getBoundingClientRect()];
    const [x, y] = [clientX - left, clientY - top].map((pixels) => pixels / camera.scale);
    if (drag && drag.distance < 5) goTo(camera.targets.at(x, y) ?? camera.nearest(x));
  };
  diagram.onlostpointercapture = () => (drag = null);
  diagram.addEventListener("wheel", (event) => {
    if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    pan(event.deltaX);
  }, { passive: false });
}
