// Lists the tests that reach a line or a function, beside it.

const TEST_SET_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/**
 * @param {HTMLElement} link
 * @param {string} set The first test, a dot, and six tests to a character, as `src/site/pages/file.rs` writes them.
 */
async function showTests(link, set) {
  const [lowest, bits] = set.split(".");
  /** @type {[string, string][]} */
  const tests = await loadData("tests.js");
  const members = tests.slice(Number(lowest)).filter((_, at) => Math.max(0, TEST_SET_DIGITS.indexOf(bits[Math.floor(at / 6)] ?? "A")) >> (at % 6) & 1);
  const what = link.closest(".lines") ? `line ${link.parentElement?.id.slice(1)}` : "this function";
  const title = `${grouped(members.length)} ${members.length === 1 ? "test runs" : "tests run"} ${what}`;
  const list = element("ul", {}, ...members.map(([name, url]) => element("li", {}, element("a", { href: siteRoot + url }, name))));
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
    showTests(link, set.dataset.set).catch(() => (link.title = set.textContent ?? ""));
  });
}
