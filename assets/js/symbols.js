// Buttons that copy a function's full and mangled names.

/**
 * @param {string} label
 * @param {Node} source
 * @returns {HTMLButtonElement}
 */
function copyButton(label, source) {
  const made = button({}, async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      made.textContent = "Copied";
    } catch {
      // Only secure pages have a clipboard; elsewhere the reader copies the selection.
      getSelection()?.setBaseAndExtent(source, 0, source, source instanceof Text ? source.length : 1);
      made.textContent = "Selected";
    }
    setTimeout(() => (made.textContent = label), 1500);
  }, label);
  return made;
}

/**
 * Links a function on a class's page to its row on its file's page, which has its symbols and tests.
 * @param {HTMLTableRowElement} row
 */
function linkToSymbols(row) {
  const page = row.dataset.f && !row.querySelector(".s") && row.querySelector("a")?.href.split("#")[0];
  if (page) row.cells[0].append(" ", element("a", { class: "s", href: `${page}#f${row.dataset.f}` }, "symbols"));
}

function startSymbols() {
  /** @type {NodeListOf<HTMLTableRowElement>} */ (document.querySelectorAll("tr[data-f]")).forEach(linkToSymbols);
  const addButtons = (/** @type {Event} */ event) => {
    const details = eventElement(event, ".table details");
    if (!details || details.querySelector("button")) return;
    for (const raw of details.querySelectorAll("q")) {
      const demangled = raw.previousSibling;
      raw.parentElement?.append(...(demangled ? [copyButton("Copy name", demangled)] : []), copyButton("Copy symbol", raw));
    }
  };
  document.addEventListener("toggle", addButtons, true);
}
