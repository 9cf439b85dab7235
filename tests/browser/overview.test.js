// The overview's first screen and its map, and the code that does not count.

import assert from "node:assert/strict";
import { test } from "node:test";

import { build, buildStore, eventually, open, section } from "./support.js";

const sizes = Array.from({ length: 200 }, (_, at) => Math.ceil(900 / (at + 1)));
const report = sizes.map((size, at) => section(`src/${"ab"[at % 2]}/a_longer_name_${at}.cc`, Array.from({ length: size }, (_, line) => line % 3)));
const large = build(["a.info"], { "a.info": report.join("") + section("tests/name_test.cc", [1]), "tests/name_test.cc": "check();\n" });

test("what to test next is on the first screen", async (t) => {
  const page = await open(t, buildStore(), "index.html", { viewport: { width: 1280, height: 800 } });
  const row = page.locator("#ways li").first();
  const { y, height } = await row.boundingBox();
  assert.ok(y + height < 500, `${y}`);
  assert.match(await row.innerText(), /^full was never true in put/);
});

for (const width of [360, 1280]) {
  test(`at ${width} px, each file and folder on the map has its whole name`, async (t) => {
    const page = await open(t, large, "index.html", { viewport: { width, height: 800 } });
    const tiles = await page.locator(".treemap:visible a").evaluateAll((all) => all.map((tile) => {
      const [text, box] = [tile.querySelector("text"), tile.querySelector("rect").getBoundingClientRect()];
      return { title: tile.querySelector("title").textContent, label: text?.textContent, fits: text?.getBoundingClientRect().right <= box.right };
    }));
    assert.ok(tiles.length >= 4 && tiles.length <= 40, `${tiles.length} tiles`);
    assert.deepEqual(tiles.filter(({ title, label, fits }) => !title.includes("smallest") && !(fits && title.includes(label))), []);
  });
}

test("the map is one stop for the Tab key, and the arrows move within it", async (t) => {
  const page = await open(t, large, "index.html");
  const focused = () => page.evaluate(() => [...document.querySelectorAll(".treemap.wide a")].indexOf(document.activeElement));
  await page.locator(".treemap.wide a").first().focus();
  for (const [key, tile] of [["ArrowRight", 1], ["ArrowDown", 2], ["ArrowLeft", 1], ["Tab", -1]]) {
    await page.keyboard.press(key);
    assert.equal(await focused(), tile, key);
  }
});

test("a test's file is found after the product's, is marked, and opens to its source", async (t) => {
  const page = await open(t, large, "index.html");
  await page.keyboard.press("/");
  await page.keyboard.type("name_");
  await eventually(async () => /201 found/.test(await page.locator("dialog [role=status]").innerText()), true);
  assert.doesNotMatch(await page.getByRole("listbox").innerText(), /name_test/);
  await page.keyboard.type("test.cc:1");
  await eventually(async () => (await page.getByRole("option").last().innerText()).replace(/\s+/g, " "), "tests/name_test.cc:1 test code not counted");
  await page.getByRole("option").last().click();
  assert.match(await page.locator("[data-chosen]").innerText(), /check\(\);/);
});
