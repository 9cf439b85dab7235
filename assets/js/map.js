// The map is one stop for the Tab key, and the arrow keys move within it.

/** @type {Record<string, number>} */
const MAP_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

function startMap() {
  for (const map of /** @type {NodeListOf<SVGElement>} */ (document.querySelectorAll(".treemap"))) {
    const tiles = [...map.querySelectorAll("a")];
    map.addEventListener("keydown", (event) => {
      const step = MAP_STEPS[event.key];
      const next = tiles[tiles.findIndex((tile) => tile === event.target) + step];
      if (!next || event.altKey || event.metaKey) return;
      event.preventDefault();
      tiles.forEach((tile) => tile.setAttribute("tabindex", tile === next ? "0" : "-1"));
      next.focus();
    });
  }
}
