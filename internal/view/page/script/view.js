// Where the reader stands, the ways to move, and the link that says it all.

const view = {
  at: 0,
  since: NONE, // changes are marked from this moment
  filter: { level: 0, lane: NONE, prints: false },
  camera: null,
};

function draw() {
  for (const part of [drawFailure, drawStory, drawDiagram, drawServers, drawPrints, drawEvents, drawFlying, drawClients, drawHistory]) part(view);
  $("scrubber").value = view.at;
  $("scrubber").setAttribute("aria-valuetext", moments[view.at].text);
  $("level").value = LEVELS[view.filter.level];
  $("alone").setAttribute("aria-pressed", view.filter.prints);
  $("node").value = lanes[view.filter.lane]?.name ?? "";
  $("place").textContent = `step ${stepAt(view.at) + 1}/${steps.length} · event ${view.at + 1}/${moments.length} · ${clock(view.at)}`;
  $("place").href = link();
}

function goTo(at, since = at === opening?.moment ? opening.since : at - 1) {
  if (at === NONE) return;
  Object.assign(view, { at, since });
  view.camera.follow(at);
  draw();
}

function goToStep(index) {
  const step = steps[clamp(index, 0, steps.length - 1)];
  goTo(step.last, step.first - 1);
}

// stepForward first finishes a step that the reader is in the middle of.
function stepForward() {
  const current = stepAt(view.at);
  goToStep(view.at < steps[current].last ? current : current + 1);
}

function setFilter(change) {
  Object.assign(view.filter, change);
  view.camera = new Camera(view.filter);
  goTo(view.at, view.since);
}

function zoomBy(factor) {
  const { camera } = view;
  const x = camera.x(view.at);
  camera.zoom = clamp(camera.zoom * factor, 0.3, 8);
  camera.pan(camera.x(view.at) - x);
  draw();
}

const openingLevel = LEVELS.indexOf(opening ? "evidence" : "folded");

// link gives "#step=12", or "#event=340&show=outline&node=n2".
function link() {
  const step = stepAt(view.at);
  const whole = view.at === steps[step].last && view.since === steps[step].first - 1;
  const parts = new URLSearchParams(whole ? { step: step + 1 } : { event: view.at + 1 });
  if (view.filter.level !== openingLevel) parts.set("show", LEVELS[view.filter.level]);
  if (view.filter.lane !== NONE) parts.set("node", lanes[view.filter.lane].name);
  if (view.filter.prints) parts.set("only", "prints");
  return `#${parts}`;
}

const levelsOffered = [...$("level").options].map((option) => option.value);

function followLink() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const [step, event] = ["step", "event"].map((name) => Number.parseInt(parts.get(name), 10));
  const level = levelsOffered.indexOf(parts.get("show"));
  view.filter = { level: level < 0 ? openingLevel : level, lane: lanes.findIndex((lane) => lane.name === parts.get("node")) };
  view.filter.prints = parts.get("only") === "prints" && printed.length > 0;
  view.camera = new Camera(view.filter);
  if (event) goTo(clamp(event - 1, 0, lastMoment));
  else if (step) goToStep(step - 1);
  else if (opening) goTo(opening.moment);
  else if (!scripted) goToStep(steps.length - 1);
  else goToStep(0);
}

