// Builds sites with the debug binary, or the one that COVSITE_BINARY names, and opens them in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const project = fileURLToPath(new URL("../..", import.meta.url));
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "covsite-"));

function compile() {
  const output = execFileSync("cargo", ["build", "--locked", "--message-format=json"], { cwd: project, encoding: "utf8", maxBuffer: 1 << 28 });
  return output.trim().split("\n").map((line) => JSON.parse(line).executable).findLast(Boolean);
}

export function findBrowser(variable, ...programs) {
  const candidates = process.env.PATH.split(path.delimiter).flatMap((folder) => programs.map((name) => path.join(folder, name)));
  return process.env[variable] ?? candidates.find((file) => fs.existsSync(file)) ?? assert.fail(`install ${programs[0]}, or set ${variable}`);
}

const covsite = process.env.COVSITE_BINARY ?? compile();
const browser = await chromium.launch({ executablePath: findBrowser("CHROMIUM", "chromium", "chromium-browser", "google-chrome") });
// Servers outlive the browser, so that a page's late request is never refused.
const servers = [];
after(async () => {
  await browser.close();
  for (const server of servers) server.close().closeAllConnections();
  fs.rmSync(scratch, { recursive: true });
});

/** The tests run once for each form of a site. */
export const form = process.env.COVSITE_FORM ?? "plain";
const formFlags = { plain: ["-o", "site"], packed: ["--packed", "-o", "site"], "single-file": ["--single-file", "-o", "site/index.html"] }[form];
/** For a test of what only a plain site has. */
export const plainOnly = { skip: form !== "plain" };

/** Builds a site in a folder of its own, after writing `files` there and running `prepare` in it. */
export function build(args, files = {}, { status = 0, prepare = "" } = {}) {
  const cwd = fs.mkdtempSync(path.join(scratch, "site-"));
  const run = (flags) => {
    const ended = spawnSync(covsite, ["build", "-q", ...flags, ...args], { cwd, encoding: "utf8" });
    assert.equal(ended.status, status, ended.stderr);
  };
  /** Builds it again in the same place, with these files changed. */
  const rebuild = (changed) => {
    for (const [name, text] of Object.entries(changed)) {
      fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
      fs.writeFileSync(path.join(cwd, name), text);
    }
    if (prepare && changed === files) execFileSync("sh", ["-ec", prepare], { cwd, stdio: "pipe", env: { ...process.env, COVSITE: covsite } });
    run(formFlags);
  };
  rebuild(files);
  // A packed site has the same pages, but does not show their names.
  if (form !== "plain") run(["-o", "plain"]);
  const folder = path.join(cwd, "site");
  const pages = fs.readdirSync(form === "plain" ? folder : path.join(cwd, "plain"), { recursive: true }).map((name) => name.replaceAll("\\", "/"));
  /** The address, from the site's root, of the page whose path starts so, and then has only its hash. */
  const page = (start) => {
    const found = pages.find((name) => name === start || (name.startsWith(start) && /^-\w{8}\.html$/.test(name.slice(start.length))));
    return (form === "plain" ? "" : "index.html?p=") + (found ?? assert.fail(`no page ${start}`));
  };
  return { folder, page, rebuild, root: `${pathToFileURL(folder).href}/` };
}

/** A tracefile's section with these counts, from line 1, and any more records. */
export const section = (file, counts, more = "") => `SF:${file}\n${more}${counts.map((count, at) => `DA:${at + 1},${count}\n`).join("")}end_of_record\n`;

export const buildSample = (...args) => build([path.join(project, "sample-reports"), ...args]);

/** In `put`, `full` was never true, and three functions lie behind it. Nothing refers to `legacy`. The diff changes `merge`. */
export function buildStore() {
  const one = (name, body) => `static int ${name}(int n) {\n  return ${body};\n}\n`;
  const put = "int put(int full, int n) {\n  if (full)\n    n = compact(n);\n  return n;\n}\n";
  const source = one("merge", "n * 2") + one("pick", "merge(n)") + one("compact", "pick(n)") + put + one("legacy", "0");
  const functions = Object.entries({ merge: 1, pick: 4, compact: 7, put: 10, legacy: 15 });
  const report = (ran) => [
    "SF:store.c",
    ...functions.map(([name, line]) => `FN:${line},${name}\nFNDA:${Number(ran.includes(line))},${name}`),
    ...[1, 2, 4, 5, 7, 8, 10, 11, 12, 13, 15, 16].map((line) => `DA:${line},${Number(ran.includes(line))}`),
    "end_of_record\n",
  ].join("\n");
  const diff = "--- a/store.c\n+++ b/store.c\n@@ -2 +2 @@\n-  return n;\n+  return n * 2;\n";
  return build(["puts.info", "idle.info", "--diff", "a.diff"], { "store.c": source, "puts.info": report([10, 11, 13]), "idle.info": report([]), "a.diff": diff });
}

/** The policy that Jenkins sends with archived files, in its present form and in its stricter, older one. */
export const JENKINS_POLICIES = ["sandbox allow-same-origin", "sandbox"].map((sandbox) => `${sandbox}; default-src 'none'; img-src 'self'; style-src 'self';`);

export function buildChanges() {
  const commit = (name) => path.join(project, "tests/fixtures/two-commits", name);
  const earlier = { label: "first", date: "2026-01-05T00:00:00Z", totals: { lines: { hit: 8, total: 9 } } };
  const history = ["--history", "history.json", "--label", "second", "--date", "2026-01-06"];
  const changes = ["--diff", commit("change.diff"), "--baseline", commit("first.info"), "--source-root", commit("")];
  return build([commit("second.info"), ...changes, ...history], { "history.json": JSON.stringify({ schema: 1, runs: [earlier] }) });
}

/** Opens a page for one test, which fails on any console error or request outside the site. */
export async function open(test, site, start, { hash = "", allowsErrors = false, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && !allowsErrors && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(site.root) || faults.push(`requested ${request.url()}`));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(site.root + site.page(start) + hash);
  if (form !== "plain" && options.javaScriptEnabled !== false) await started(page);
  return page;
}

/** A packed page is drawn after it has loaded. */
export const started = (page) => page.locator(".tools").waitFor({ state: "attached" });

/** The text that CSS draws in each line's margin, which the DOM does not have. */
export async function drawnBefore(page) {
  const session = await page.context().newCDPSession(page);
  const { documents: [{ nodes, layout }], strings } = await session.send("DOMSnapshot.captureSnapshot", { computedStyles: [] });
  const isBeforeLine = (node) => strings[nodes.nodeName[node]] === "::before" && strings[nodes.nodeName[nodes.parentIndex[node]]] === "LI";
  const texts = new Map();
  layout.nodeIndex.forEach((node, at) => isBeforeLine(node) && texts.set(node, (texts.get(node) ?? "") + (strings[layout.text[at]] ?? "")));
  return [...texts.values()];
}

/** Serves a site on the loopback address, under a sub-path. The end of each file's page waits for `arrival`. */
export async function serve(site, headers = {}, arrival = undefined) {
  const types = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
  const server = http.createServer(async (request, response) => {
    const file = path.join(site.folder, new URL(request.url, "http://localhost").pathname.replace(/^\/team\/repo\//, ""));
    if (!request.url.startsWith("/team/repo/") || !fs.existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": types[path.extname(file)], ...headers }).write(fs.readFileSync(file));
    if (request.url.includes("/file/")) await arrival;
    response.end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  servers.push(server);
  return { ...site, root: `http://127.0.0.1:${server.address().port}/team/repo/` };
}

/** Waits until `read` gives `expected`. */
export async function eventually(read, expected) {
  for (let tries = 0; tries < 200; tries++) {
    if (JSON.stringify(await read()) === JSON.stringify(expected)) return;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  assert.deepEqual(await read(), expected);
}

/** The names in the rows of a table, without its group headings. */
export const names = (page, section = "main") => page.locator(`${section} tbody td:first-child > :is(a, b):first-of-type:not(.s)`).allTextContents();
