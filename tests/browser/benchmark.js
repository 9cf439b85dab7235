// Times the search on a built site, and the loading of a long source. It is no test, and judges nothing.
//
// npm run --prefix tests/browser benchmark -- SITE [QUERY...]

import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { build, open } from "./support.js";

const RUNS = 7;
const LINES = 30_000;
const [folder, ...asked] = process.argv.slice(2);
const queries = asked.length ? asked : ["s", "shuffle", "operator", "gtest.cc", "lib0015::R", "lib0015::TestSuite::Run", "_ZN7lib00159TestSuite3RunEv"];

/** Prints the median of each time that `measure` gives, each run in a new browser context. */
async function report(t, measure) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) await t.test(`run ${run + 1}`, async (one) => void runs.push(await measure(one)));
  for (const name of Object.keys(runs[0])) {
    t.diagnostic(`${name}: ${Math.round(runs.map((run) => run[name]).sort((a, b) => a - b)[RUNS >> 1])} ms`);
  }
}

test("from a key until its first results are drawn", (t) => report(t, async (one) => {
  const site = { root: `${pathToFileURL(path.resolve(process.env.INIT_CWD ?? "", folder)).href}/`, page: (name) => name };
  const page = await open(one, site, "index.html");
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
    const page = await open(one, site, "files.html");
    // A new context keeps the browser's other processes busy for a moment, which is not the page's time.
    await page.waitForTimeout(1000);
    await page.addInitScript(() => {
      const drawn = (selector) => new Promise((resolve) => {
        const look = () => (document.querySelector(selector) ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look));
        requestAnimationFrame(look);
      });
      window.times = drawn(".lines li").then(async (first) => {
        document.dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
        return { "first lines drawn": first, "all loaded, and the gap that `n` asks for drawn": await drawn(".lines li[data-chosen]") };
      });
    });
    await page.goto(site.root + site.page("file/a-cc"));
    return page.evaluate(() => window.times);
  });
});
