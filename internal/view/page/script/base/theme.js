// Light or dark, kept from page to page. Some browsers give each file a storage
// of its own, or none, so the site's links carry the choice too.

import { $, closest } from "./dom.js";
import { PAGE_LINKS, partsOf, withPart } from "./links.js";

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
  const linked = partsOf(location).get("theme");
  setTheme(linked ?? storedTheme());
  if (linked) history.replaceState(null, "", withPart(location.href, "theme", ""));
  $("theme").onclick = switchTheme;
  addEventListener("click", (event) => {
    const [link, chosen] = [closest(event, PAGE_LINKS), document.documentElement.style.colorScheme];
    if (link instanceof HTMLAnchorElement && chosen) link.href = withPart(link.href, "theme", chosen);
  });
}
