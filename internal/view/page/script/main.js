// The program of a run's page.
//
// state.js has all that changes. The folders diagram, ring and panels draw that
// state and never move the reader. The folders control and playground change it.

import { $ } from "./base/dom.js";
import { listenToTheme } from "./base/theme.js";
import { followAddress, keepAddress } from "./control/address.js";
import { listenToControls, listenToKeys, listenToPointer } from "./control/input.js";
import { setFilter } from "./control/moves.js";
import { listenToPanels } from "./control/panels.js";
import { listenToQuiz } from "./control/quiz.js";
import { drawLegend } from "./diagram/legend.js";
import { furnish } from "./draw.js";
import { hall, playground, recorded } from "./given.js";
import { listenToDebug } from "./panels/debug.js";
import { replayCommand } from "./playground/own.js";
import { openPlayground } from "./playground/playground.js";
import { state } from "./state.js";

function listenToSize() {
  const sizeOfStage = () => `${$("stage").clientWidth} ${hall && $("stage").clientHeight}`;
  let drawnSize = sizeOfStage();
  new ResizeObserver(() => {
    if (drawnSize === sizeOfStage()) return;
    drawnSize = sizeOfStage();
    requestAnimationFrame(() => setFilter({}));
  }).observe($("stage"));
}

listenToTheme();
furnish(state);
drawLegend(recorded);
followAddress();
listenToKeys();
listenToControls();
listenToPointer();
listenToPanels();
if (hall) listenToQuiz();
if (playground) openPlayground(playground);
listenToDebug(playground ? replayCommand : async () => $("replay").textContent);
for (const type of ["keyup", "click", "pointerup", "change"]) addEventListener(type, keepAddress);
addEventListener("hashchange", followAddress);
listenToSize();
document.body.dataset.ready = "yes";
