// Light and dark. Pages follow the system until the reader chooses.

const THEME_KEY = "covsite-theme";

/** Runs before the page is drawn, so that it does not flash. */
function restoreTheme() {
  try {
    const theme = localStorage.getItem(THEME_KEY);
    if (theme) document.documentElement.dataset.theme = theme;
  } catch {
    // Browsers may refuse storage to a page from a file.
  }
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  try {
    // Choosing the system's theme is the way back to following it.
    if (theme === system) localStorage.removeItem(THEME_KEY);
    else localStorage.setItem(THEME_KEY, theme);
  } catch {
    // The choice then lasts for this page.
  }
}
