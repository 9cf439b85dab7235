// The Tests page: outcomes, and comparing two tests.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import axe from "axe-core";

import { build, eventually, names, open, project, section } from "./support.js";

const report = (name, counts, [yes, no]) => `TN:${name}\n${section("a.c", counts, `BRDA:1,0,0,${yes}\nBRDA:1,0,1,${no}\n`)}`;
const site = build(["a.info"], {
  "a.c": "if (a)\n b();\n c();\n d();\n e();\n",
  "a.info": report("wide", [1, 1, 1, 0, 1], [1, 0]) + report("<b>narrow", [1, 0, 0, 1, 0], [0, 1]) + report("part", [1, 0, 1, 0, 0], [1, 0]),
});
const sides = async (page) => (await page.locator(".sides > div").allInnerTexts()).map((text) => text.replace(/\s+/g, " "));

for (const width of [360, 1400]) {
  test(`at ${width} px, two tests are compared, and the address keeps them`, async (t) => {
    const page = await open(t, site, "tests.html", { viewport: { width, height: 800 } });
    await page.getByLabel("One test").fill("wide");
    await page.getByLabel("Another test").fill("<b>narrow");
    const both = [
      "Only wide 3 lines, and 1 branch on shared lines a.c Lines 2–3 5 Branches at 1",
      "Only <b>narrow 1 line, and 1 branch on shared lines a.c Lines 4 Branches at 1",
    ];
    await eventually(() => sides(page), both);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run("#compare", { preload: false }));
    assert.deepEqual(violations.map(({ id }) => id), []);

    await page.reload();
    await eventually(() => sides(page), both);
    await page.getByRole("link", { name: "2–3" }).click();
    await page.waitForURL(/file\/a-c.*#L2-L3$/);
  });
}

test("a test that runs nothing of its own says so, and so does a name that is no test's", async (t) => {
  const page = await open(t, site, "tests.html", { hash: "#a=part&b=wide" });
  await eventually(() => sides(page), ["Only part Nothing", "Only wide 2 lines a.c Lines 2 5"]);
  await page.getByLabel("One test").fill("other");
  await eventually(() => page.locator(".sides").innerText(), "No test with coverage is named “other”.");
});

test("failed, skipped and unmeasured tests come first, and the overview leads to them", async (t) => {
  const page = await open(t, build([path.join(project, "tests/fixtures/v2/run")]), "index.html");
  await page.locator(".alert", { hasText: "1 test failed: fails" }).getByRole("link").click();
  await eventually(() => names(page, "#troubled"), ["fails", "lint", "off"]);
  assert.deepEqual(await page.locator("#all td em").allInnerTexts(), ["failed"]);
});
