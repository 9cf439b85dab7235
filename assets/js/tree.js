// The page of a tree. The URL's hash lists the branches that the reader has opened or closed, so Back finds them so.

function startTree() {
  const branches = Array.from(/** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll(".tree details")), (details) => {
    // A page's name ends in a hash that stays the same from build to build.
    const key = /(\w+)\.html$/.exec(details.parentElement?.querySelector("a")?.href ?? "")?.[1] ?? "";
    return { details, key, startsOpen: details.open };
  });
  if (!branches.length) return;
  const follow = () => {
    const [opened, closed] = ["open", "closed"].map((list) => new Set(hashState().get(list)?.split(".")));
    for (const { details, key, startsOpen } of branches) details.open = startsOpen ? !closed.has(key) : opened.has(key);
  };
  const record = () => {
    const changed = branches.filter(({ details, startsOpen }) => details.open !== startsOpen);
    const list = (/** @type {boolean} */ isOpen) => changed.filter(({ details }) => details.open === isOpen).map(({ key }) => key).join(".");
    const state = String(new URLSearchParams([["open", list(true)], ["closed", list(false)]].filter(([, keys]) => keys)));
    if (state !== String(hashState())) history.replaceState(history.state, "", state ? `#${state}` : location.href.split("#")[0]);
  };
  follow();
  addEventListener("hashchange", follow);
  document.querySelector(".tree")?.addEventListener("toggle", record, true);
}
