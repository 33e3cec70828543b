// The script's editor: a text area over a copy of its rows, which has the numbers, the cursor and the error.

const TYPING_PAUSE = 450;
const MAX_ROWS = 6000;

const editor = { fault: null, typing: 0, edited: false, drawn: "" };

const editorFault = () => editor.fault && `The script in the editor has a fault: ${editor.fault.error}. Mend it, or undo.`;

function setEditorText(script, answer = {}) {
  clearTimeout(editor.typing);
  $("source").value = script;
  Object.assign(editor, { fault: answer.error ? answer : null, edited: false });
  drawEditor(view);
}

function showEditor(open) {
  $("editor").hidden = !open;
  $("switch-editor").setAttribute("aria-pressed", open);
  document.body.classList.toggle("editing", open);
  editor.drawn = "";
  setFilter({});
}

// faultInPlace is a line that cannot be read, or else the one at which the run stopped.
function faultInPlace() {
  if (editor.fault) return { line: editor.fault.errorLine || 1, text: editor.fault.error };
  const [, line, text] = failure?.summary.match(/^(?:Expectation|Impossible Step): line (\d+): (.*)/) ?? [];
  return { line: Number(line), text };
}

function drawEditor({ at }) {
  if (!recorded.playground || $("editor").hidden) return;
  const [fault, source] = [faultInPlace(), $("source").value];
  const current = source === branch.script ? (steps[stepAt(at)].lines ?? []).filter((line) => line.text).map((line) => line.number) : [];
  const state = JSON.stringify([source, current, fault]);
  if (state === editor.drawn) return;
  editor.drawn = state;
  const rows = source.split("\n");
  $("rows").replaceChildren(
    ...rows.slice(0, MAX_ROWS).map((text, i) =>
      html("div", { "data-number": i + 1, class: classes(current.includes(i + 1) && "current", fault.line === i + 1 && "faulty", /^\s*#/.test(text) && "faint") },
        text || " ", fault.line === i + 1 && html("span", { class: "fault" }, fault.text))),
    html("div", {}, rows.slice(MAX_ROWS).join("\n")));
  $("source").setAttribute("aria-description", fault.text ?? "");
  $("source").setAttribute("aria-invalid", Boolean(editor.fault));
  $("editor-fault").textContent = fault.text ? `Line ${fault.line} ${editor.fault ? "cannot be read" : "stops the run"}.` : "";
  const row = $("rows").querySelector(editor.fault ? ".faulty" : ".current");
  if (!row || document.activeElement === $("source")) return;
  $("sheet").scrollTop = row.offsetTop - $("sheet").clientHeight / 2;
  $("source").selectionStart = $("source").selectionEnd = rows.slice(0, row.dataset.number).join("\n").length;
}

// playDraft plays what has been typed, and shows the step of the line with the caret.
function playDraft() {
  inTurn(async () => {
    const { value: script, selectionStart } = $("source");
    const answer = await askEngine({ script });
    if (script !== $("source").value) return; // more has been typed
    editor.fault = answer.error ? answer : null;
    if (answer.error || script === branch.script) return drawEditor(view);
    if (!editor.edited) remember();
    editor.edited = true;
    await adopt(answer, () => goToStep(stepOfLine(script.slice(0, selectionStart).split("\n").length)));
  });
}

function listenToEditor() {
  $("source").oninput = () => {
    pause();
    clearTimeout(editor.typing);
    editor.typing = setTimeout(playDraft, TYPING_PAUSE);
    editor.fault = null;
    drawEditor(view);
  };
  $("source").onblur = () => $("source").value !== branch.script && !editor.fault && playDraft();
  $("source").onkeydown = ({ key }) => {
    if (key === "Escape") $("source").blur();
  };
}

