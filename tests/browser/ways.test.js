// The ways in, on the pages that show them.

import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";

import { JENKINS_POLICIES, buildStore, eventually, names, open, plainOnly, serve } from "./support.js";

const site = buildStore();

for (const width of [360, 1400]) {
  test(`at ${width} px, a way in has its condition, size and tests, and opens to its tree`, async (t) => {
    const page = await open(t, site, "next.html", { viewport: { width, height: 800 } });
    const [row, summary] = [page.locator("#ways > ol > li"), page.locator("#ways summary")];
    assert.match(await row.innerText(), /^full was never true in put, store\.c:11\s+7 lines, 3 functions\s+Nearest test: puts\s+What lies behind it$/);
    const before = await summary.boundingBox();
    await summary.click();
    const lefts = await row.locator("ul a").evaluateAll((all) => all.map((link) => link.getBoundingClientRect().left));
    assert.deepEqual(await row.locator("ul a").allInnerTexts(), ["compact", "pick", "merge"]);
    assert.ok(lefts[0] < lefts[1] && lefts[1] < lefts[2]);
    assert.deepEqual([await summary.boundingBox(), await page.evaluate(() => document.documentElement.scrollWidth)], [before, width]);
    assert.match(await page.locator("#dead ol").innerText(), /^Nothing refers to legacy store\.c:15\s+2 lines, 1 function$/);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run("#ways", { preload: false }));
    assert.deepEqual(violations.map(({ id }) => id), []);
  });
}

test("a function that never ran shows its path and its callers, which a filter passes over", async (t) => {
  const page = await open(t, site, "file/store-c", { hash: "#functions" });
  await page.locator("#f0 .way summary").click();
  assert.match(await page.locator("#f0 .way").innerText(), /full was never true in put, store\.c:11 → compact → pick → merge\s+Called by pick$/);
  assert.equal(await page.locator("#f4 summary").innerText(), "possibly dead");
  await page.locator('#functions [type="search"]').fill("pick");
  await eventually(() => names(page, "#functions"), ["pick"]);
});

test("a patch's misses have their way in", async (t) => {
  const page = await open(t, site, "changes.html");
  assert.match(await page.locator("#ways li").innerText(), /^full was never true in put, store\.c:11 → compact → pick → merge\s+Called by pick\s+1 line at store\.c:2$/);
});

for (const policy of JENKINS_POLICIES) {
  test(`served with \`${policy}\`, a way in leads to its code, and only the script is refused`, plainOnly, async (t) => {
    const page = await open(t, await serve(site, { "Content-Security-Policy": policy }), "index.html", { allowsErrors: true });
    const refused = [];
    // The script names the site's icon, so without it the browser asks the server for one.
    page.on("console", (message) => message.type() === "error" && !message.location().url.endsWith("/favicon.ico") && refused.push(message.text()));
    await page.locator("header").getByRole("link", { name: "Test next" }).click();
    await page.locator("#ways summary").click();
    assert.match(await page.locator("#ways .gain").evaluate((gain) => getComputedStyle(gain).backgroundImage), /gradient/);
    await page.locator("#ways").getByRole("link", { name: "merge" }).click();
    assert.match(await page.locator("li.m:target").innerText(), /int merge/);
    await page.locator("#f0 .way summary").click();
    await page.locator("#f0 .way").getByRole("link", { name: "store.c:11" }).click();
    assert.match(await page.locator("li.h:target").innerText(), /if \(full\)/);
    for (const name of ["Files", "Classes", "Tests", "Changes", "Reports", "Overview"]) {
      await page.locator("header").getByRole("link", { name, exact: true }).click();
      assert.equal((await page.locator("body > header").boundingBox()).height, 48, name);
    }
    assert.deepEqual([refused.length > 0, refused.filter((text) => !/script/i.test(text))], [true, []]);
  });
}
