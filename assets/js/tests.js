// Lists the tests that reach a line or a function, beside it.

/**
 * @param {HTMLElement} link
 * @param {string} set The numbers of its tests, from 1, as `3,5-9`.
 * @param {string} script The data script with the name and the page of each test.
 */
async function showTests(link, set, script) {
  /** @type {[string, string][] | null} */
  const tests = await loadData(script).catch(() => null);
  const ranges = set.split(",").map((range) => range.split("-").map(Number));
  const members = ranges.flatMap(([first, last = first]) => tests?.slice(first - 1, last) ?? []);
  const what = link.closest(".lines") ? `line ${link.parentElement?.id.slice(1)}` : "this function";
  const title = !tests ? `The tests could not be loaded. ${RELOAD_REQUEST}` : `${grouped(members.length)} ${members.length === 1 ? "test runs" : "tests run"} ${what}`;
  const list = element("ul", {}, ...members.map(([name, url]) => element("li", {}, element("a", { href: pageUrl(url) }, name))));
  const popup = element("div", { class: "popup", popover: "auto", role: "dialog", "aria-label": title }, element("h2", {}, title), list);
  popup.addEventListener("toggle", () => popup.matches(":popover-open") || popup.remove());
  document.body.append(popup);
  popup.showPopover();

  const place = link.getBoundingClientRect();
  const fitsBelow = place.bottom + popup.offsetHeight < innerHeight;
  popup.style.top = `${fitsBelow ? place.bottom : Math.max(0, place.top - popup.offsetHeight)}px`;
  popup.style.left = `${Math.max(8, Math.min(place.left, innerWidth - popup.offsetWidth - 8))}px`;
  popup.querySelector("a")?.focus({ preventScroll: true });
  addEventListener("scroll", () => popup.remove(), { once: true });
}

function startTests() {
  document.addEventListener("click", (event) => {
    const link = eventElement(event, 'a[href^="#t"]');
    const set = link && document.getElementById(link.getAttribute("href")?.slice(1) ?? "");
    if (!link || !set?.dataset.set) return;
    event.preventDefault();
    void showTests(link, set.dataset.set, set.closest("section")?.dataset.script ?? "");
  });
}
