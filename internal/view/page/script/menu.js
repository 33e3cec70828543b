// The one menu. A film waits while it is open, so that an action applies to what the reader saw.

const menu = { mode: null, opener: null, pressed: false };

function openMenu(title, content, near, style = "") {
  if ($("menu").hidden) Object.assign(menu, { mode: playback.mode, opener: document.activeElement });
  pause();
  $("menu").replaceChildren(html("h2", {}, title), ...content.flat().filter(Boolean));
  Object.assign($("menu"), { hidden: false, className: style, ariaLabel: title });
  const [from, box] = [(near.querySelector(".shape") ?? near).getBoundingClientRect(), $("menu").getBoundingClientRect()];
  const left = from.width > 200 ? from.left + from.width / 2 : from.right + 8;
  $("menu").style.left = `${clamp(left, 4, innerWidth - box.width - 4)}px`;
  $("menu").style.top = `${clamp(from.top + from.height / 2 - box.height / 3, 4, innerHeight - box.height - 4)}px`;
  $("menu").querySelector("button, input, select")?.focus({ preventScroll: true });
}

// closeMenu returns the way in which the film was playing.
function closeMenu() {
  $("menu").hidden = true;
  const name = menu.opener?.dataset?.target;
  (name ? document.querySelector(`[data-target="${name}"]`) : menu.opener)?.focus({ preventScroll: true });
  if ($("menu").contains(document.activeElement)) document.activeElement.blur();
  return menu.mode;
}

function dismissMenu() {
  const mode = closeMenu();
  if (mode === "live") runTime();
  else if (mode) showStep(stepAt(view.at), mode);
}

// choice is an action, with the line of script that it is. A line that depends on a form is a function.
function choice(words, line) {
  const text = typeof line === "function" ? line : () => line;
  const button = html("button", { type: "button", class: "choice" }, html("span", {}, words), html("code", {}, text()));
  button.onclick = () => act(text(), closeMenu());
  button.refresh = () => (button.lastChild.textContent = text());
  return button;
}

function listenToMenu() {
  $("menu").onkeydown = (event) => {
    const stops = [...$("menu").querySelectorAll("button, input:enabled, select")];
    const by = event.key === "Tab" ? (event.shiftKey ? -1 : 1) : event.target.matches("select") ? 0 : { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) stops.at((stops.indexOf(event.target) + by) % stops.length)?.focus();
    else if (event.key === "Escape") dismissMenu();
    else if (event.key === "Enter" && event.target.matches("input[type=text], select")) $("menu").querySelector(".choice").click();
    else return;
    event.preventDefault();
  };
  $("menu").oninput = () => $("menu").querySelectorAll(".choice").forEach((button) => button.refresh());

  // The ring is drawn anew while a finger is down, so no click would come.
  addEventListener("pointerdown", (event) => {
    menu.pressed = Boolean(event.target.closest("#menu"));
    const picked = event.target.closest("[data-target]");
    if (picked && event.button === 0) {
      event.preventDefault();
      openMenuOf(picked);
    } else if (!$("menu").hidden && !menu.pressed) dismissMenu();
  });
  // The finger that opened the menu may be over an item when it lifts.
  $("menu").addEventListener("click", (event) => event.detail > 0 && !menu.pressed && event.stopPropagation(), true);
  $("ring").onkeydown = (event) => {
    if (!["Enter", " "].includes(event.key) || !event.target.dataset.target) return;
    event.preventDefault();
    openMenuOf(event.target);
  };
}

