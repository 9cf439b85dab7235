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

function startSymbols() {
  const addButtons = (/** @type {Event} */ event) => {
    const details = eventElement(event, ".data details");
    if (!details || details.querySelector("button")) return;
    for (const raw of details.querySelectorAll("code")) {
      const demangled = raw.previousSibling;
      raw.parentElement?.append(...(demangled ? [copyButton("Copy name", demangled)] : []), copyButton("Copy symbol", raw));
    }
  };
  document.addEventListener("toggle", addButtons, true);
}
