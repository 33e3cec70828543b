// Keys, buttons and the pointer, and the start of it all.

const MARKS = { e: "election", f: "fault", a: "apply", v: "violation" };

const KEYS = {
  ArrowRight: stepForward,
  ArrowLeft: () => goToStep(stepAt(view.at) - 1),
  ArrowDown: () => goTo(seek(view.filter, view.at, +1)),
  ArrowUp: () => goTo(seek(view.filter, view.at, -1)),
  Home: () => goToStep(0),
  End: () => goToStep(steps.length - 1),
  n: () => setFilter({ lane: view.filter.lane + 1 < lanes.length ? view.filter.lane + 1 : NONE }),
  h: () => setFilter({ level: (view.filter.level + 1) % levelsOffered.length }),
  c: () => goTo(clues.find((clue) => clue.moment > view.at)?.moment ?? clues[0]?.moment ?? NONE),
  C: () => goTo(clues.findLast((clue) => clue.moment < view.at)?.moment ?? clues.at(-1)?.moment ?? NONE),
  w: () => goTo(failure?.opening.moment ?? NONE),
  p: () => printed.length && setFilter({ prints: !view.filter.prints }),
  t: switchTheme,
  "+": () => zoomBy(1.3),
  "=": () => zoomBy(1.3),
  "-": () => zoomBy(1 / 1.3),
};
if (hall) Object.assign(KEYS, { " ": playOrPause, d: switchView, "?": switchPredicting, PageDown: KEYS.ArrowRight, PageUp: KEYS.ArrowLeft });
if (recorded.playground) Object.assign(KEYS, PLAYGROUND_KEYS);
for (const [key, mark] of Object.entries(MARKS)) {
  KEYS[key] = () => jump(mark, +1);
  KEYS[key.toUpperCase()] = () => jump(mark, -1);
}

// jump reaches beyond the evidence if it has to.
function jump(mark, direction) {
  const filter = { ...view.filter, prints: false, level: Math.min(view.filter.level, EVIDENCE - 1) };
  const found = seek(filter, view.at, direction, mark);
  if (found !== NONE && !shows(view.filter, found)) setFilter(filter);
  goTo(found);
}

function switchView() {
  showRing(!view.ring);
  setFilter({});
}

// ownsKey is true of a key that the focused element has a use for.
function ownsKey({ target, key }) {
  if (target.closest("textarea, input[type=text], #menu, #quiz")) return true;
  if (key === " ") return target.matches("button, [data-target]");
  return target.matches("select, #seen, #prose, #checks, #servers") && ["ArrowUp", "ArrowDown"].includes(key);
}

function listenToKeys() {
  addEventListener("keydown", (event) => {
    const followed = event.key === "Enter" && event.target.dataset?.moment;
    const action = followed ? () => goTo(Number(followed)) : KEYS[event.key];
    if (!action || event.defaultPrevented || ownsKey(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

function listenToControls() {
  addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && document.activeElement === target.closest("[data-key]")) document.activeElement.blur(); // or else Space would press it again
    if (target.closest("main") && !getSelection().isCollapsed && !target.closest("button")) return; // the reader is copying text
    const { key, step, moment, fields } = target.closest("[data-key], [data-step], [data-moment], [data-fields]")?.dataset ?? {};
    if (fields) toggleFields(fields);
    if (key) KEYS[key]();
    if (step) goToStep(Number(step));
    if (moment) goTo(Number(moment));
  });
  $("prose").onscroll = markLongProse;
  $("more").onclick = () => $("prose").scrollBy(0, 0.8 * $("prose").clientHeight);
  $("level").onchange = ({ target }) => setFilter({ level: target.selectedIndex });
  $("node").onchange = ({ target }) => setFilter({ lane: target.selectedIndex - 1 });
  $("scrubber").oninput = ({ target }) => {
    const at = target.valueAsNumber;
    if (view.filter.level === EVIDENCE) setFilter({ level: LEVELS.indexOf("folded") });
    goTo(at);
  };
}

// listenToPointer takes a drag as a look around, and a click as a move.
function listenToPointer() {
  const diagram = $("diagram");
  let drag = null;
  const pan = (pixels) => {
    view.camera.pan(pixels / view.camera.scale);
    drawDiagram(view);
  };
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
    const { left, top } = diagram.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top].map((pixels) => pixels / view.camera.scale);
    if (drag?.distance < 5) goTo(view.camera.targets.at(x, y) ?? view.camera.nearest(x));
  };
  diagram.onlostpointercapture = () => (drag = null);
  diagram.addEventListener("wheel", (event) => {
    if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    pan(event.deltaX);
  }, { passive: false });
}

// furnish draws what stays the same all through a run.
function furnish() {
  $("story").classList.toggle("bare", !hall && !steps.some((step) => step.prose));
  $("checks").hidden = !run.goals && !steps.some((step) => step.questions);
  $("story").classList.toggle("short", hall && $("checks").hidden && steps.every((step) => step.prose.length < 200));
  $("history-panel").hidden = !operations.length;
  $("prints-panel").hidden = !printed.length;
  $("scrubber").max = lastMoment;
  $("node").replaceChildren($("node").options[0], ...lanes.map((lane) => html("option", { value: lane.name }, lane.name)));
  $("state-key").textContent = run.opaque
    ? "the latest applies, as index: command · changes are underlined"
    : `term and command, dashed until committed${run.inferred ? "" : " · ● match · ▲ next"}`;
  if (run.inferred) $("state-key").prepend("as read from your structs · ");
  for (const [key, mark] of Object.entries(MARKS)) {
    document.querySelector(`[data-key="${key}"]`).disabled = !moments.some((moment) => moment.mark === mark);
  }
  furnishFailure();
  if (hall) paceRun();
  else drawMarks(view);
}

furnish();
drawLegend();
followAddress();
listenToKeys();
listenToControls();
listenToPointer();
if (hall) listenToQuiz();
if (recorded.playground) openPlayground();
for (const type of ["keyup", "click", "pointerup", "change"]) addEventListener(type, keepAddress);
addEventListener("hashchange", followAddress);

const sizeOfStage = () => `${$("stage").clientWidth} ${hall && $("stage").clientHeight}`;
let drawnSize = sizeOfStage();
new ResizeObserver(() => {
  if (drawnSize === sizeOfStage()) return;
  drawnSize = sizeOfStage();
  requestAnimationFrame(() => setFilter({}));
}).observe($("stage"));
document.body.dataset.ready = "yes";
