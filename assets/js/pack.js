// The loader of a packed site; `src/output/pack.rs` describes the format.
//
// The address is `?p=PATH#HASH`. Each step to another page is a real one, so Back, reload and the hash work as in a
// plain site.

/** @typedef {{ units: string[], places: Record<number, [number, number][]> }} Chunk */

const isPacked = document.documentElement.dataset.chunks !== undefined;

/** A page that comes sooner needs no sign that it is loading, which would only flicker. */
const PATIENCE_MS = 250;

/** @type {Chunk[]} */
const embeddedChunks = [];

/** @returns {(() => Promise<Chunk>)[]} */
function chunkLoaders() {
  const paths = document.documentElement.dataset.chunks?.split(" ").filter(Boolean) ?? [];
  if (paths.length) return paths.map((path) => () => loadScript(path));
  const elements = document.querySelectorAll('head > script[type="application/json"]');
  return Array.from(elements, (script, at) => async () => (embeddedChunks[at] ??= JSON.parse(script.textContent ?? "")));
}

/**
 * @param {string} base64
 * @returns {Promise<Map<string, Uint8Array>>}
 */
async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let end = bytes.indexOf("\n".charCodeAt(0)) + 1;
  const listing = /** @type {[string, number][]} */ (JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))));
  return new Map(listing.map(([path, length]) => [path, bytes.subarray(end, (end += length))]));
}

/**
 * @param {string} path
 * @returns {Promise<string | undefined>} Nothing if the site has no such file.
 */
async function readPacked(path) {
  const hash = Array.from(path).reduce((sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 0x01000193), 0x811c9dc5) >>> 0;
  const loaders = chunkLoaders();
  for (const [chunk, unit] of (await loaders[hash % loaders.length]()).places[hash] ?? []) {
    const files = await unpack((await loaders[chunk]()).units[unit]);
    if (files.has(path)) return new TextDecoder().decode(files.get(path));
  }
  return undefined;
}

/**
 * Makes the relative links of a packed page lead to the loader.
 * @param {ParentNode} part
 */
function adoptLinks(part) {
  if (!isPacked) return;
  const folder = currentPage().replace(/[^/]*$/, "");
  for (const link of part.querySelectorAll("a[href]")) {
    const href = link.getAttribute("href") ?? "";
    if (!/^#|^\w+:/.test(href)) link.setAttribute("href", pageUrl(href.startsWith("../") ? href.slice(3) : folder + href));
  }
}

/** @returns {Promise<boolean>} Whether the page that the address names is now shown. */
async function showPackedPage() {
  const sign = element("p", { class: "loading", role: "status" }, "Loading…");
  const timer = setTimeout(() => document.body.append(sign), PATIENCE_MS);
  const html = await readPacked(currentPage()).catch(() => null);
  clearTimeout(timer);
  sign.remove();
  if (!html) {
    const fault = html === null ? `This page could not be unpacked. ${RELOAD_REQUEST} ` : "This report has no such page. ";
    document.getElementById("packed")?.replaceChildren(fault, element("a", { href: pageUrl("index.html") }, "Go to the overview"));
    document.querySelector(".shell")?.classList.remove("shell");
    return false;
  }
  const page = new DOMParser().parseFromString(html, "text/html");
  adoptLinks(page);
  document.title = page.title;
  document.body = page.body;
  // The browser looked for the anchor before it was there.
  if (location.hash) {
    const { state } = history;
    location.replace(location.hash);
    history.replaceState(state, "");
  } else if (!isRevisit() && !document.hidden) {
    await drawFirstRows();
  }
  return true;
}

/** A plain page shows its top while the rest is read. Here all rows arrive at once, and take long to lay out. */
async function drawFirstRows() {
  document.body.classList.add("opening");
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  document.body.classList.remove("opening");
}

/** @returns {boolean} Whether the reader came by Back, Forward or a reload. */
function isRevisit() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return arrival?.type !== "navigate";
}

/** The browser tried to bring back the scroll position before the page was there, too. */
function keepScrollPosition() {
  const key = () => `covsite-scroll ${location.href}`;
  try {
    const top = sessionStorage.getItem(key());
    if (top && isRevisit()) scrollTo(0, Number(top));
    // Asking for the position only while leaving would make the browser style the whole page again.
    let last = scrollY;
    addEventListener("scroll", () => (last = scrollY), { passive: true });
    addEventListener("pagehide", () => sessionStorage.setItem(key(), String(last)));
  } catch {
    // Browsers may refuse storage to a page from a file.
  }
}
