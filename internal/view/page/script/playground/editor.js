// The script's editor: a text area over a copy of its rows, which has the numbers, the cursor and the error.

/** @import { State } from "../state.js" */
/** @import { Refusal } from "../types.js" */
import { $, classes, element, html, redraw } from "../base/dom.js";
import { goToStep, setFilter } from "../control/moves.js";
import { pause } from "../control/playback.js";
import { playground } from "../given.js";
import { state } from "../state.js";
import { adopt, remember } from "./branch.js";
import { askEngine, inTurn } from "./engine.js";

const TYPING_PAUSE = 450;
const MAX_ROWS = 6000;

export const source = () => element("source", HTMLTextAreaElement);

/** @param {string} script @param {Refusal | null} fault */
export function setEditorText(script, fault = null) {
  clearTimeout(state.timers.typing);
  source().value = script;
  state.editor = { fault, edited: false };
  drawEditor(state);
}

/** @param {boolean} open */
export function showEditor(open) {
  $("editor").hidden = !open;
  $("switch-editor").ariaPressed = String(open);
  document.body.classList.toggle("editing", open);
  state.written.editor = "";
  setFilter({});
}

/** @param {State} state */
export function drawEditor({ run, at, branch, editor, written }) {
  if (!playground || $("editor").hidden) return;
  const area = source();
  // The fault is a line that cannot be read, or else the one at which the run stopped.
  const fault = editor.fault ? { line: editor.fault.errorLine || 1, why: editor.fault.error } : run.failure?.stop;
  const current = area.value === branch.script ? (run.steps[run.stepAt(at)].lines ?? []).filter((line) => line.text).map((line) => line.number) : [];
  const content = JSON.stringify([area.value, current, fault]);
  if (content === written.editor) return;
  written.editor = content;

  const texts = area.value.split("\n");
  const rows = texts.slice(0, MAX_ROWS).map((text, i) => {
    const why = fault?.line === i + 1 && fault.why;
    const style = classes(current.includes(i + 1) && "current", why && "faulty", text.trimStart().startsWith("#") && "faint");
    return html("div", { "data-number": i + 1, class: style }, text || " ", why && html("span", { class: "fault" }, why));
  });
  redraw($("rows"), rows, html("div", {}, texts.slice(MAX_ROWS).join("\n")));
  area.setAttribute("aria-description", fault?.why ?? "");
  area.ariaInvalid = String(editor.fault !== null);
  $("editor-fault").textContent = fault ? `Line ${fault.line} ${editor.fault ? "cannot be read" : "stops the run"}.` : "";

  const number = (editor.fault ? fault?.line : current[0]) ?? 0;
  const row = rows[number - 1];
  if (!row || document.activeElement === area) return;
  $("sheet").scrollTop = row.offsetTop - $("sheet").clientHeight / 2;
  area.selectionStart = area.selectionEnd = texts.slice(0, number).join("\n").length;
}

// playDraft plays what has been typed, and shows the step of the line with the caret.
function playDraft() {
  inTurn(async () => {
    const { value: script, selectionStart } = source();
    const answer = await askEngine({ script });
    if (script !== source().value) return; // more has been typed
    state.editor.fault = "error" in answer ? answer : null;
    if ("error" in answer || script === state.branch.script) return drawEditor(state);
    if (!state.editor.edited) remember();
    state.editor.edited = true;
    await adopt(answer, () => goToStep(state.run.stepOfLine(script.slice(0, selectionStart).split("\n").length)));
  });
}

export function listenToEditor() {
  const area = source();
  area.oninput = () => {
    pause();
    clearTimeout(state.timers.typing);
    state.timers.typing = setTimeout(playDraft, TYPING_PAUSE);
    state.editor.fault = null;
    drawEditor(state);
  };
  area.onblur = () => {
    if (area.value !== state.branch.script && !state.editor.fault) playDraft();
  };
  area.onkeydown = ({ key }) => {
    if (key === "Escape") area.blur();
  };
}
