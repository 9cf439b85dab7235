// What the other scripts share. They are joined into one classic script, because a page that is
// opened from a file can neither import modules nor fetch.
"use strict";

/** The address of the site's top folder, with its final slash. A single file has none. */
const siteRoot = /** @type {HTMLScriptElement} */ (document.currentScript).src.replace(/[^/]*$/, "");

/** @type {Map<string, Promise<any>>} */
const dataLoads = new Map();
/** @type {Map<string, (data: unknown) => void>} */
const dataReceivers = new Map();

/**
 * Called by each data script.
 * @param {string} path
 * @param {unknown} data
 */
function covsiteData(path, data) {
  dataReceivers.get(path)?.(data);
}

/**
 * Loads a data script, once.
 * @template T
 * @param {string} path Its path in the site. With a new `?query` it is loaded again, past any cache.
 * @returns {Promise<T>}
 */
function loadData(path) {
  if (!isPacked) return loadScript(path);
  const name = path.split("?")[0];
  const load = dataLoads.get(name) ?? readPacked(name).then((json) => JSON.parse(json ?? ""));
  dataLoads.set(name, load);
  load.catch(() => dataLoads.delete(name));
  return load;
}

/**
 * The same, for one that is a file of its own.
 * @template T
 * @param {string} path
 * @returns {Promise<T>}
 */
function loadScript(path) {
  const load = dataLoads.get(path) ?? new Promise((resolve, reject) => {
    dataReceivers.set(path.split("?")[0], resolve);
    const script = element("script", { src: siteRoot + path });
    // A script that is cut short loads, but gives no data.
    script.onload = script.onerror = () => reject(new Error(`Cannot load ${path}`));
    document.head.append(script);
  });
  dataLoads.set(path, load);
  load.catch(() => dataLoads.delete(path));
  return load;
}

/**
 * @param {string} path A page's path in the site, with any hash.
 * @returns {string} Its address.
 */
function pageUrl(path) {
  return isPacked ? `?p=${path}` : siteRoot + path;
}

/** @returns {string} The end of this page's path in the site. */
function currentPage() {
  if (isPacked) return new URLSearchParams(location.search).get("p") ?? "index.html";
  return location.pathname.split("/").slice(-2).join("/");
}

/** A data script is named after its content, so it is gone once the site has been built again. */
const RELOAD_REQUEST = "The site may have been built again; reload the page.";

/** @type {(() => void)[] | undefined} What waits for the page. */
let waitingActions = [];

/** @param {() => void} action Runs at once if the whole page is there, and its scripts have started. */
function whenLoaded(action) {
  if (waitingActions) waitingActions.push(action);
  else action();
}

function runWaitingActions() {
  const actions = waitingActions;
  waitingActions = undefined;
  actions?.forEach((action) => action());
}

/**
 * Makes an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * @param {Record<string, string>} attributes
 * @param {() => void} action
 * @param {...(Node | string)} children
 * @returns {HTMLButtonElement}
 */
function button(attributes, action, ...children) {
  const made = element("button", { type: "button", class: "button", ...attributes }, ...children);
  made.addEventListener("click", action);
  return made;
}

/**
 * A modal dialog that a click outside it closes.
 * @param {string} className
 * @param {string} label
 * @param {...Node} children
 * @returns {HTMLDialogElement}
 */
function dialog(className, label, ...children) {
  const made = element("dialog", { class: className, "aria-label": label }, ...children);
  made.addEventListener("click", (event) => event.target === made && made.close());
  document.body.append(made);
  return made;
}

/**
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null} The nearest match around the event's target.
 */
function eventElement(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/** @returns {URLSearchParams} The `key=value` pairs of the URL's hash; none if it is an anchor. */
function hashState() {
  return new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
}

/**
 * @param {number} number
 * @returns {string}
 */
function grouped(number) {
  return number.toLocaleString("en-US");
}
