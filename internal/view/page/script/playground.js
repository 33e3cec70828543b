// The playground's keys and buttons, and its start.

const PLAYGROUND_KEYS = {
  r: runTime,
  u: undo,
  m: openMessages,
  k: openClients,
  o: openDesign,
  s: () => showEditor($("editor").hidden),
  ":": () => $("what-if").focus(),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => [number, () => openLaneMenu(number - 1)])),
};

function furnishPlayground() {
  $("digest").textContent = run.digest;
  $("design").textContent = designOf(branch.script).filter((line) => line !== "with soft-expects").map((line) => line.replace(/^with /, "")).join(", ");
  $("branched").hidden = !branch.packed;
}

function openPlayground() {
  listenToMenu();
  listenToEditor();
  setEditorText(branch.script);
  furnishPlayground();
  $("download").onclick = download;
  $("share").onclick = share;
  $("start-over").onclick = startOver;
  $("what-if").onkeydown = async ({ key, target: input }) => {
    if (key === "Escape") input.blur();
    const line = input.value.trim();
    if (key === "Enter" && line && (await act(line)) && input.value.trim() === line) input.value = "";
  };
  if (recorded.playground.empty && innerWidth >= 80 * em()) showEditor(true);
  if (!recorded.playground.engine) return;
  // The recording is on show by now. Playing its script once leaves the engine ready for the first action.
  requestAnimationFrame(() => inTurn(async () => {
    const { error } = await askEngine({ script: branch.script });
    if (error) say(error, true);
    else document.body.dataset.loaded = "yes";
  }));
}

