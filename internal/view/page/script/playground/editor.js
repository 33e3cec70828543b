// The script's editor: a text area over a copy of its rows, which has the numbers, the cursor and the error.

/** @import { State } from "../state.js" */
/** @import { Line, Refusal } from "../types.js" */
import { $, classes, element, html, redraw } from "../base/dom.js";
import { goToStep, setFilter } from "../control/moves.js";
import { pause } from "../control/playback.js";
import { playground } from "../given.js";
import { state } from "../state.js";
import { adopt } from "./branch.js";
import { askEngine, inTurn } from "./engine.js";
import { remember } from "./history.js";
import { putTextInAddress } from "./share.js";

const TYPING_PAUSE = 450;
const MAX_ROWS = 6000;

const source = () => element("source", HTMLTextAreaElement);

// setEditorText leaves the drawing to its caller, who has a run to show with it.
/** @param {string} text @param {Refusal | null} fault */
export function setEditorText(text, fault = null, typed = false) {
  clearTimeout(state.timers.typing);
  state.editor = { text, fault, typed, remembered: false };
}

/** @param {boolean} open */
export function showEditor(open) {
  $("editor").hidden = !open;
  $("switch-editor").ariaPressed = String(open);
  document.body.classList.toggle("editing", open);
  state.written.editor = "";
  setFilter({});
}

// withoutAnswers gives the script with its prose and its later expectations left out, or null if it has no answer to keep back.
/** @param {State} state */
function withoutAnswers({ run, at, quiz, branch }) {
  if (!quiz.on) return null;
  const lines = new Map(run.steps.flatMap((step) => step.lines ?? []).filter((line) => line.text).map((line) => [line.number, line]));
  /** @param {Line} line */
  const isSecret = (line) => line.kind === "expect" && line.first > at;
  if (![...lines.values()].some(isSecret)) return null;
  return branch.script.split("\n").map((row, i) => {
    const line = lines.get(i + 1);
    return line ? (isSecret(line) ? "expect ?" : line.text) : row.trim() && "# …";
  }).join("\n");
}

/** @param {State} state */
export function drawEditor(state) {
  if (!playground) return;
  const { run, at, branch, editor, written } = state;
  const [area, masked] = [source(), withoutAnswers(state)];
  if (area.value !== (masked ?? editor.text)) area.value = masked ?? editor.text;
  area.readOnly = masked !== null;
  $("editor-masked").hidden = masked === null;
  if ($("editor").hidden) return;

  // The fault is a line that cannot be read, or else the one at which the run stopped.
  const fault = editor.fault ? { line: editor.fault.errorLine || 1, why: editor.fault.error } : run.failure?.stop;
  const current = editor.text === branch.script ? (run.steps[run.stepAt(at)].lines ?? []).filter((line) => line.text).map((line) => line.number) : [];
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
    const [script, caret] = [state.editor.text, source().selectionStart];
    const answer = await askEngine({ script });
    if (script !== state.editor.text) return; // more has been typed
    state.editor.fault = "error" in answer ? answer : null;
    if ("error" in answer || script === state.branch.script) {
      drawEditor(state);
      return putTextInAddress();
    }
    await adopt(answer, () => goToStep(state.run.stepOfLine(script.slice(0, caret).split("\n").length)));
  });
}

// All that is typed in one visit to the editor takes one undo.
export function listenToEditor() {
  const area = source();
  area.oninput = () => {
    pause();
    if (!state.editor.remembered) remember();
    setEditorText(area.value, null, true);
    state.editor.remembered = true;
    state.timers.typing = setTimeout(playDraft, TYPING_PAUSE);
    drawEditor(state);
  };
  area.onblur = () => {
    state.editor.remembered = false;
    if (state.editor.text === state.branch.script || state.editor.fault) return;
    clearTimeout(state.timers.typing);
    playDraft();
  };
  area.onkeydown = ({ key }) => {
    if (key === "Escape") area.blur();
  };
}
