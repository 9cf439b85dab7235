import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { build, buildSample, eventually, names, open, plainOnly, project, serve } from "./support.js";

const site = buildSample("--source-url", "https://example.org/blob/{path}#L{line}");
const marked = (page) => page.evaluate(() => document.querySelector("li[data-chosen]") && location.hash.slice(1));

test("n and p go from gap to gap", async (t) => {
  const page = await open(t, site, "file/stats-cpp");
  for (const [key, line] of [["n", "L9"], ["n", "L10"], ["n", "L15"], ["p", "L10"]]) {
    await page.keyboard.press(key);
    await eventually(() => marked(page), line);
  }
});

/** Types `keys` on a source whose end has not arrived, and then lets it arrive. */
async function typeWhileLoading(t, keys) {
  let arrive;
  const served = await serve(site, {}, new Promise((resolve) => (arrive = resolve)));
  const page = await open(t, served, "files.html");
  await page.goto(served.root + site.page("file/stats-cpp"), { waitUntil: "commit" });
  await page.locator("#L9").waitFor();
  await page.keyboard.type(keys);
  assert.equal(await page.evaluate(() => document.readyState), "loading");
  arrive();
  await page.waitForLoadState();
  return page;
}

test("each step to a gap that is asked for while the page loads is taken", plainOnly, async (t) => {
  const page = await typeWhileLoading(t, "nnn");
  await eventually(() => marked(page), "L15");
});

test("a search can be typed while the page loads", plainOnly, async (t) => {
  const page = await typeWhileLoading(t, "/pantry");
  await page.getByRole("option").first().waitFor();
  assert.equal(await page.locator(":focus").inputValue(), "pantry");
  assert.equal(await marked(page), null);
});

test("text for a filter that is still loading is no shortcut, and the filter gets the focus", plainOnly, async (t) => {
  const page = await typeWhileLoading(t, "fnt");
  await page.locator(".toolbar :focus").waitFor();
  assert.deepEqual(await page.evaluate(() => [location.hash, document.documentElement.dataset.theme]), ["#functions", undefined]);
});

test("the table behind a source can be filtered and sorted, and the outline has all its functions", async (t) => {
  const numbers = Array.from({ length: 70 }, (_, at) => at + 1);
  const report = `SF:a.c\n${numbers.map((n) => `FN:${n},f${n}\nFNDA:${n},f${n}\nDA:${n},1\n`).join("")}end_of_record\n`;
  const page = await open(t, build(["a.info"], { "a.info": report }), "file/a-c");
  assert.deepEqual(await page.locator(".outline ul a").allTextContents(), numbers.map((n) => `f${n}`));
  await page.keyboard.press("f");
  await page.keyboard.type("f7");
  await page.getByRole("button", { name: "Calls" }).click();
  await eventually(() => names(page), ["f70", "f7"]);
  for (const tab of ["#source", "#functions"]) await page.locator(`.tabs [href="${tab}"]`).click();
  await page.keyboard.press("f");
  assert.deepEqual([await page.locator(":focus").inputValue(), await names(page)], ["f7", ["f70", "f7"]]);
});

test("any line can be linked to, and leads on to the repository", async (t) => {
  const page = await open(t, site, "file/size-cpp", { hash: "#L10" });
  await eventually(() => marked(page), "L10");
  await page.locator("#L12").click({ position: { x: 20, y: 10 } });
  await eventually(() => page.locator("[data-chosen]#L12 .repository").getAttribute("href"), "https://example.org/blob/pantry/src/size.cpp#L12");
});

test("copying code copies only code", async (t) => {
  const page = await open(t, site, "file/size-cpp", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.locator("#L31 button").click();
  await page.evaluate(() => getSelection().selectAllChildren(document.querySelector(".lines")));
  await page.keyboard.press("ControlOrMeta+c");
  const source = fs.readFileSync(path.join(project, "sample-reports/pantry/src/size.cpp"), "utf8");
  assert.equal((await page.evaluate(() => navigator.clipboard.readText())).trimEnd(), source.trimEnd());
});

test("a line's branches and tests each take one click", async (t) => {
  const page = await open(t, site, "file/cache-h");
  await page.locator("#L19 button").click();
  assert.match(await page.locator(":popover-open").innerText(), /never/);
  await page.locator("#L19 > a").click();
  await eventually(() => page.locator(".popup a").allTextContents(), ["Cache.Erases", "Cache.KeepsWhatWasUsedLast", "Cache.ReplacesAValue"]);
});

test("the outline, the strip and the tabs lead to their places", async (t) => {
  const page = await open(t, site, "file/policy-cpp");
  await page.getByRole("link", { name: /^Functions/ }).click();
  assert.ok(await page.locator("#source").isHidden());
  await page.locator(".outline").getByRole("link", { name: "used" }).click();
  await eventually(() => marked(page), "L24");
  const { height } = await page.locator(".strip").boundingBox();
  await page.locator(".strip").click({ position: { x: 5, y: height * 0.9 } });
  await eventually(() => marked(page).then((line) => Number(line.slice(1)) > 40), true);
});

test("in a long source, a comment keeps its colour when it is linked to", async (t) => {
  const files = { "a.info": "SF:a.c\nFN:1,f\nDA:1,1\nend_of_record\n", "a.c": `int f(); // a\n${"// b\n".repeat(1500)}` };
  const page = await open(t, build(["a.info"], files), "file/a-c", { hash: "#L1210" });
  await eventually(() => marked(page), "L1210");
  assert.deepEqual(await page.locator(".outline a").filter({ hasText: /^f$/ }).innerText(), "f");
  const colours = await page.locator("#L1 i, [data-chosen], [data-chosen] + li").evaluateAll((all) => all.map((one) => getComputedStyle(one).color));
  assert.deepEqual(colours, Array(3).fill(colours[0]));
  await page.locator("[data-chosen] + li").click({ position: { x: 20, y: 10 } });
  await eventually(() => marked(page), "L1211");
});

test("a line names its tests among many", async (t) => {
  const section = (at) => `TN:t${100 + at}\nSF:a.c\nDA:1,${Number(at === 70 || at === 149)}\nDA:2,1\nend_of_record\n`;
  const page = await open(t, build(["a.info"], { "a.info": Array.from({ length: 150 }, (_, at) => section(at)).join("") }), "file/a-c");
  await page.locator("#L1 > a").click();
  await eventually(() => page.locator(".popup a").allTextContents(), ["t170", "t249"]);
});
