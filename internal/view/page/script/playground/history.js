// Undo and redo. A version is the script that was played, the text in the editor, and the reader's place.

/** @import { Version } from "../state.js" */
import { standAt } from "../control/moves.js";
import { pause } from "../control/playback.js";
import { say } from "../control/status.js";
import { state } from "../state.js";
import { adopt } from "./branch.js";
import { setEditorText, showEditor } from "./editor.js";
import { askEngine, inTurn } from "./engine.js";

/** @returns {Version} */
function present() {
  const { branch: { script }, editor: { text, fault, typed }, at, since, time } = state;
  return { script, text, fault, typed, at, since, time };
}

// remember comes before each change that is to take one undo. What was typed and then undone can still be redone.
export function remember() {
  state.history.earlier.push(present());
  state.history.later = state.history.later.filter((version) => version.typed);
}

// travel goes to the top version of one stack, and leaves the present one on the other.
/** @param {"earlier" | "later"} from @param {"earlier" | "later"} to @param {string} ifEmpty */
function travel(from, to, ifEmpty) {
  pause();
  inTurn(async () => {
    const [left, version] = [present(), state.history[from].at(-1)];
    if (!version) return say(ifEmpty);
    const answer = await askEngine({ script: version.script });
    if ("error" in answer) return say(answer.error, true);
    if (state.editor.text !== left.text) return; // the reader has typed since
    state.history[from].pop();
    state.history[to].push(left);
    say(to === "later" && left.typed ? "Redo brings back what you typed." : "");
    setEditorText(version.text, version.fault, version.typed);
    await adopt(answer, () => standAt(Math.min(version.at, state.run.lastMoment), version.since, version.time));
    if (version.fault) showEditor(true);
  });
}

export const undo = () => travel("earlier", "later", "There is nothing to undo.");

export const redo = () => travel("later", "earlier", "There is nothing to redo.");
