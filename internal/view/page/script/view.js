// Where the reader stands, the ways to move, and the link that says it all.

const view = {
  at: 0,
  time: 0, // from that of the moment, up to that of the next
  since: NONE, // changes are marked from this moment
  filter: { level: 0, lane: NONE, prints: false },
  camera: null,
  ring: hall, // in place of the diagram
};

function draw() {
  const parts = [drawFailure, drawStory, drawShards, view.ring ? drawRing : drawDiagram, drawServers, drawPrints, drawEvents, drawFlying, drawClients, drawHistory];
  for (const part of hall ? [drawVerdict, ...parts, drawMarks, drawEditor] : parts) part(view);
  $("scrubber").value = view.at;
  $("scrubber").setAttribute("aria-valuetext", moments[view.at].text);
  $("level").value = LEVELS[view.filter.level];
  $("alone").setAttribute("aria-pressed", view.filter.prints);
  $("node").value = lanes[view.filter.lane]?.name ?? "";
  drawPlace();
  $("place").href = link();
}

function drawPlace() {
  const event = !hall && `event ${view.at + 1}/${moments.length} ·`;
  $("place").textContent = classes(`step ${stepAt(view.at) + 1}/${steps.length} ·`, event, seconds(view.time));
}

function standAt(at, since, time) {
  Object.assign(view, { at, since, time });
  view.camera.follow(at);
  draw();
}

function goTo(at, since = at === opening?.moment ? opening.since : at - 1) {
  if (at === NONE) return;
  pause();
  stopAsking();
  standAt(at, since, timeAt(at));
}

function goToStep(index) {
  const step = steps[clamp(index, 0, steps.length - 1)];
  goTo(step.last, step.first - 1);
}

const atEndOfStep = () => view.at === steps[stepAt(view.at)].last && view.time >= steps[stepAt(view.at)].until;

// stepForward first finishes a step that the reader is in the middle of.
function stepForward() {
  if (hall) say("");
  if (playback.mode === "step") goToStep(stepAt(view.at));
  const next = stepAt(view.at) + Number(atEndOfStep());
  if (next === steps.length) settleMessages();
  else if (!askAbout(next)) showStep(next, "step");
}

function setFilter(change) {
  Object.assign(view.filter, change);
  view.camera = new Camera(view.filter);
  standAt(view.at, view.since, view.time);
}

function showRing(ring) {
  view.ring = hall && ring;
  document.body.classList.toggle("ring", view.ring);
  $("switch-view")?.setAttribute("aria-pressed", !view.ring);
}

function zoomBy(factor) {
  const { camera } = view;
  const x = camera.x(view.at);
  camera.zoom = clamp(camera.zoom * factor, 0.3, 8);
  camera.pan(camera.x(view.at) - x);
  draw();
}

const openingLevel = LEVELS.indexOf(opening ? "evidence" : "folded");

// link gives "#line=12", or "#event=340&show=outline&node=n2".
function link() {
  const step = stepAt(view.at);
  const whole = view.at === steps[step].last && view.since === steps[step].first - 1;
  const parts = new URLSearchParams(!whole ? { event: view.at + 1 } : scripted ? { line: steps[step].line } : { step: step + 1 });
  if (hall && !view.ring) parts.set("view", "diagram");
  if (quiz.on) parts.set("predict", "on");
  if (view.filter.level !== openingLevel) parts.set("show", LEVELS[view.filter.level]);
  if (view.filter.lane !== NONE) parts.set("node", lanes[view.filter.lane].name);
  if (view.filter.prints) parts.set("only", "prints");
  if (branch.packed) parts.set("script", branch.packed);
  return `#${parts}`;
}

const levelsOffered = [...$("level").options].map((option) => option.value);

// stepOfLine returns the step that plays a line of the script, or the latest before it.
const stepOfLine = (line) => Math.max(0, countWhile(steps, (step) => step.line <= line) - 1);

function followLink(parts) {
  const [step, line, event] = ["step", "line", "event"].map((name) => Number.parseInt(parts.get(name), 10));
  const level = levelsOffered.indexOf(parts.get("show"));
  view.filter = { level: level < 0 ? openingLevel : level, lane: lanes.findIndex((lane) => lane.name === parts.get("node")) };
  view.filter.prints = parts.get("only") === "prints" && printed.length > 0;
  showRing(parts.get("view") !== "diagram");
  setPredicting(hall && parts.get("predict") === "on");
  view.camera = new Camera(view.filter);
  if (event) goTo(clamp(event - 1, 0, lastMoment));
  else if (line) goToStep(stepOfLine(line));
  else if (step && scripted) goToStep(stepOfLine(steps.flatMap((one) => one.lines ?? [])[step - 1]?.number ?? Infinity)); // it counts every line
  else if (step) goToStep(step - 1);
  else if (opening) goTo(opening.moment);
  else if (!scripted || run.goals) goToStep(steps.length - 1);
  else goToStep(0);
}

let writtenLink = "";

// keepAddress is for the end of a gesture, since browsers ration changes of address.
function keepAddress() {
  if (link() !== writtenLink && !branch.awaited) history.replaceState(null, "", (writtenLink = link()));
}

function followAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  followLink(parts);
  writtenLink = link();
  if (recorded.playground && (parts.get("script") ?? "") !== branch.packed) openShared(parts);
}

