// Times the search, the pages and a sort on a built site, plain or packed, and the loading of a long source. It is no
// test, and judges nothing.
//
// npm run --prefix tests/browser benchmark -- SITE [QUERY...]

import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { build, open, started } from "./support.js";

const RUNS = 7;
const LINES = 30_000;
const [folder, ...asked] = process.argv.slice(2);
const queries = asked.length ? asked : ["s", "shuffle", "operator", "gtest.cc", "lib0015::R", "lib0015::TestSuite::Run", "_ZN7lib00159TestSuite3RunEv"];

const siteFolder = path.resolve(process.env.INIT_CWD ?? "", folder);
const isPacked = fs.existsSync(path.join(siteFolder, "pack"));
const given = { root: `${pathToFileURL(siteFolder).href}/`, page: (name) => (isPacked ? `index.html?p=${name}` : name) };

/** A new context keeps the browser's other processes busy for a moment, which is not the page's time. */
async function openSettled(t, site, name) {
  const page = await open(t, site, name);
  await started(page);
  await page.waitForTimeout(1000);
  await page.addInitScript(() => {
    window.drawn = (selector) => new Promise((resolve) => {
      const look = () => (document.querySelector(selector) ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look));
      requestAnimationFrame(look);
    });
  });
  return page;
}

/** Prints the median of each time that `measure` gives, each run in a new browser context. */
async function report(t, measure) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) await t.test(`run ${run + 1}`, async (one) => void runs.push(await measure(one)));
  for (const name of Object.keys(runs[0])) {
    t.diagnostic(`${name}: ${Math.round(runs.map((run) => run[name]).sort((a, b) => a - b)[RUNS >> 1])} ms`);
  }
}

test("from a key until its first results are drawn", (t) => report(t, async (one) => {
  const page = await openSettled(one, given, "index.html");
  await page.keyboard.press("/");
  const times = {};
  for (const query of queries) {
    times[query] = await page.getByRole("combobox").evaluate(async (input, value) => {
      const started = performance.now();
      const list = document.querySelector("[role=listbox]");
      const listed = new Promise((resolve) => new MutationObserver(() => list.children.length && resolve()).observe(list, { childList: true }));
      input.value = value;
      input.dispatchEvent(new Event("input"));
      await listed;
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      return performance.now() - started;
    }, query);
    await page.getByRole("status").filter({ hasText: "to choose" }).waitFor();
  }
  return times;
}));

test("from a link until its page is drawn", (t) => report(t, async (one) => {
  const page = await openSettled(one, given, "reports.html");
  await page.addInitScript(() => void (window.time = window.drawn("main:not(.shell) h1")));
  const times = {};
  const visit = async (name, address) => {
    await page.goto(address);
    times[name] = await page.evaluate(() => window.time);
    await page.waitForTimeout(1000);
  };
  const worstOf = async (list) => {
    await page.goto(given.root + given.page(list));
    await started(page);
    await page.locator("table[data-values] th button").last().click();
    await page.locator("th[aria-sort]").waitFor();
    await page.waitForTimeout(1000);
    return page.locator("table[data-values] tbody a").first().evaluate((link) => link.href);
  };
  for (const name of ["index.html", "files.html", "classes.html", "next.html"]) await visit(name, given.root + given.page(name));
  await visit("the file that misses most", await worstOf("files.html"));
  await visit("the class that misses most", await worstOf("classes.html"));
  return times;
}));

test("from a click until the list of classes is sorted", (t) => report(t, async (one) => {
  const page = await openSettled(one, given, "classes.html");
  const times = {};
  for (const heading of await page.locator("table[data-values] th").all()) {
    times[await heading.textContent()] = await heading.evaluate(async (cell) => {
      const clicked = performance.now();
      const sorted = new Promise((resolve) => new MutationObserver(resolve).observe(cell, { attributeFilter: ["aria-sort"] }));
      cell.querySelector("button").click();
      await sorted;
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      return performance.now() - clicked;
    });
  }
  return times;
}));

/** googletest's main source over and over, with a function every 40 lines, counts on all code, and branches on a third of that. */
function longSource() {
  const text = fs.readFileSync(path.join(process.env.GOOGLETEST_SRC ?? "/usr/src/googletest", "googletest/src/gtest.cc"), "utf8").split("\n");
  const lines = Array.from({ length: LINES }, (_, at) => text[at % text.length]);
  const records = lines.map((line, at) => [
    at % 40 === 0 ? `FN:${at + 1},_ZN5Class11method${String(at).padStart(5, "0")}Ev\n` : "",
    /^\s*(\/\/|$)/.test(line) ? "" : `DA:${at + 1},${at % 4}\n${at % 3 ? "" : `BRDA:${at + 1},0,0,${at % 4}\nBRDA:${at + 1},0,1,0\n`}`,
  ].join(""));
  return build(["a.info"], { "a.info": `SF:a.cc\n${records.join("")}end_of_record\n`, "a.cc": lines.join("\n") });
}

test(`a source of ${LINES} lines`, (t) => {
  const site = longSource();
  return report(t, async (one) => {
    const page = await openSettled(one, site, "files.html");
    await page.addInitScript(() => {
      const { drawn } = window;
      window.times = drawn(".lines li").then(async (first) => {
        document.dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
        return { "first lines drawn": first, "all loaded, and the gap that `n` asks for drawn": await drawn(".lines li[data-chosen]") };
      });
    });
    await page.goto(site.root + site.page("file/a-cc"));
    return page.evaluate(() => window.times);
  });
});
