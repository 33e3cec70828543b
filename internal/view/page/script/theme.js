// Light or dark, kept from page to page. Some browsers give each file a storage
// of its own, or none, so the site's links carry the choice too.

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

function switchTheme() {
  const chosen = document.documentElement.style.colorScheme;
  const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  setTheme(dark ? "light" : "dark");
}

const linkedTheme = new URLSearchParams(location.hash.slice(1)).get("theme");
setTheme(linkedTheme ?? storedTheme());
if (linkedTheme) history.replaceState(null, "", location.href.replace(/[#&]theme=\w*/, ""));
document.getElementById("theme").onclick = switchTheme;
addEventListener("click", ({ target }) => {
  const [link, chosen] = [target.closest("a[href*='.html']"), document.documentElement.style.colorScheme];
  if (link && chosen) link.hash = `theme=${chosen}`;
});

