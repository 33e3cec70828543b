// The playground's keys and buttons, and its start.

/** @import { Keys } from "../control/input.js" */
/** @import { Playground } from "../types.js" */
import { $, element, em } from "../base/dom.js";
import { openClients, openDesign, openLaneMenu, openMenuOf, openMessages } from "./actions.js";
import { act, furnishBranch, startOver } from "./branch.js";
import { listenToEditor, showEditor } from "./editor.js";
import { redo, undo } from "./history.js";
import { listenToMenu } from "./menu.js";
import { openOwnCode } from "./own.js";
import { download, share } from "./share.js";
import { runTime } from "./time.js";
import { warmUp } from "./warmup.js";

/** @type {(playground: Playground) => Keys} */
export const playgroundKeys = (playground) => ({
  r: runTime,
  u: undo,
  U: redo,
  m: openMessages,
  k: openClients,
  o: () => openDesign(playground),
  s: () => showEditor(Boolean($("editor").hidden)),
  ":": () => document.getElementById("what-if")?.focus(),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => [number, () => openLaneMenu(number - 1)])),
});

function listenToWhatIf() {
  const input = element("what-if", HTMLInputElement);
  input.onkeydown = async ({ key }) => {
    if (key === "Escape") input.blur();
    const line = input.value.trim();
    if (key === "Enter" && line && (await act(line)) && input.value.trim() === line) input.value = "";
  };
}

/** @param {Playground} playground */
export function openPlayground(playground) {
  listenToMenu(openMenuOf);
  listenToEditor();
  furnishBranch();
  $("download").onclick = download;
  $("share").onclick = share;
  $("start-over").onclick = () => startOver(playground);
  if (playground.own) openOwnCode(playground.own.version);
  else if (playground.empty && innerWidth >= 80 * em()) showEditor(true);
  if (!playground.engine) return;
  listenToWhatIf();
  requestAnimationFrame(warmUp);
}
