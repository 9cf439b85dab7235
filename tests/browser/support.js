// Builds sites with the debug binary, and opens them in Chromium.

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

function findChromium() {
  const candidates = process.env.PATH.split(path.delimiter).flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => path.join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file)) ?? assert.fail("install Chromium, or set CHROMIUM");
}

const covsite = compile();
const browser = await chromium.launch({ executablePath: findChromium() });
// Servers outlive the browser, so that a page's late request is never refused.
const servers = [];
after(async () => {
  await browser.close();
  for (const server of servers) server.close().closeAllConnections();
  fs.rmSync(scratch, { recursive: true });
});

/** Builds a site in a folder of its own, after writing `files` there. */
export function build(args, files = {}) {
  const cwd = fs.mkdtempSync(path.join(scratch, "site-"));
  const again = (more = {}) => {
    for (const [name, text] of Object.entries({ ...files, ...more })) {
      fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
      fs.writeFileSync(path.join(cwd, name), text);
    }
    const { status: actual, stderr } = spawnSync(covsite, ["build", "-q", "-o", "site", ...args], { cwd, encoding: "utf8" });
    assert.equal(actual, status, stderr);
  };
  again();
  const folder = path.join(cwd, "site");
  const pages = fs.readdirSync(folder, { recursive: true }).map((name) => name.replaceAll("\\", "/"));
  /** The page whose path starts so, and then has only its hash. */
  const page = (start) => pages.find((name) => name === start || (name.startsWith(start) && /^-\w{8}\.html$/.test(name.slice(start.length)))) ?? assert.fail(`no page ${start}`);
  return { folder, page, root: `${pathToFileURL(folder).href}/` };
}

export const buildSample = (...args) => build([path.join(project, "sample-reports"), ...args]);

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
  return page;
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
