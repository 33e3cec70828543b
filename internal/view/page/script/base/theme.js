// Light or dark, kept from page to page. Some browsers give each file a storage
// of its own, or none, so the site's links carry the choice too.

import { $, closest } from "./dom.js";

/** @param {string | null} theme */
function setTheme(theme) {
  if (theme !== "light" && theme !== "dark") return;
  document.documentElement.style.colorScheme = theme;
  try {
    localStorage.setItem("raftlab-theme", theme);
  } catch {
    // The links still carry it.
  }
}

function storedTheme() {
  try {
    return localStorage.getItem("raftlab-theme");
  } catch {
    return null;
  }
}

export function switchTheme() {
  const chosen = document.documentElement.style.colorScheme;
  const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  setTheme(dark ? "light" : "dark");
}

export function listenToTheme() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("theme");
  setTheme(linked ?? storedTheme());
  if (linked) history.replaceState(null, "", location.href.replace(/[#&]theme=\w*/, ""));
  $("theme").onclick = switchTheme;
  addEventListener("click", (event) => {
    const [link, chosen] = [closest(event, "a[href*='.html']"), document.documentElement.style.colorScheme];
    if (link instanceof HTMLAnchorElement && chosen) link.hash = `theme=${chosen}`;
  });
}
