import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";

import { buildChanges, buildSample, eventually, names, open, plainOnly, serve, started } from "./support.js";

const JENKINS = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';";
const [sample, changes] = [buildSample(), buildChanges()];
const everyKind = [
  ...["index.html", "files.html", "folders.html", "classes.html", "namespaces.html", "next.html", "tests.html", "reports.html"].map((page) => [sample, page]),
  ...["component/pantry-library", "folder/pantry", "file/cache-h", "file/amdkernelcodetinfo-h", "scope/cache", "scope/opencl", "test/size-parses"].map((page) => [sample, page]),
  ...["index.html", "changes.html", "file/cart-cpp"].map((page) => [changes, page]),
];

async function seriousViolations(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

for (const [site, start] of everyKind) {
  test(`${start} passes axe in both themes, and fits a phone`, async (t) => {
    const page = await open(t, site, start);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      assert.deepEqual(await seriousViolations(page), [], colorScheme);
    }
    await page.setViewportSize({ width: 390, height: 800 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  });
}

test("search, help and a table of functions pass axe", async (t) => {
  const page = await open(t, sample, "file/cache-h", { hash: "#f1" });
  assert.deepEqual(await seriousViolations(page), []);
  await page.keyboard.press("?");
  assert.match(await page.getByRole("dialog").innerText(), /Next gap/);
  assert.deepEqual(await seriousViolations(page), []);
  await page.keyboard.press("Escape");
  await page.keyboard.press("/");
  await page.keyboard.type("policy");
  await page.getByRole("option").first().waitFor();
  assert.deepEqual(await seriousViolations(page), []);
});

test("the theme follows the system until it is switched, and prints light", async (t) => {
  const page = await open(t, sample, "index.html", { colorScheme: "dark" });
  assert.match(await page.locator(".cards div").first().evaluate((card) => getComputedStyle(card).backgroundImage), /45%/);
  const isLight = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor === "rgb(255, 255, 255)");
  assert.equal(await isLight(), false);
  await page.keyboard.press("t");
  await page.getByRole("link", { name: "Files", exact: true }).click();
  await page.waitForURL(/files\.html$/);
  await started(page);
  assert.equal(await isLight(), true);
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  assert.equal(await isLight(), false);
  await page.emulateMedia({ media: "print" });
  assert.equal(await isLight(), true);
});

test("the main questions take at most two clicks from the overview", async (t) => {
  const page = await open(t, sample, "index.html");
  await page.locator("#classes").getByRole("link", { name: "RandomPolicy" }).click();
  await eventually(() => names(page, "#functions"), ["RandomPolicy", "added", "removed", "{lambda#1}", "victim"]);
  await page.goBack();
  await page.locator("#ways li", { hasText: 'name == "random" was never true' }).waitFor();
  await page.locator("header").getByRole("link", { name: "Test next" }).click();
  await page.locator("#hottest tbody a").first().click();
  await page.locator("tr:target", { hasText: "19,331,078,621" }).waitFor();
  await page.goto(`${sample.root}index.html`);
  await page.locator(".treemap.wide a", { hasText: "semantics.cc" }).click();
  await page.waitForURL(/semantics-cc/);
});

const scriptless = [
  ["with scripts off", (t) => open(t, sample, "index.html", { javaScriptEnabled: false })],
  // The policy itself reports the script that it blocks.
  ["under Jenkins' policy", async (t) => open(t, await serve(sample, { "Content-Security-Policy": JENKINS }), "index.html", { allowsErrors: true })],
];
for (const [how, start] of scriptless) {
  test(`pages are whole and styled ${how}`, plainOnly, async (t) => {
    const page = await start(t);
    await page.getByRole("link", { name: "Pantry library" }).click();
    await page.locator("#files").getByRole("link", { name: "cache.h" }).click();
    await page.locator("#functions summary").first().click();
    assert.ok(await page.locator("#functions q").first().isVisible());
    await page.locator("#L19 button").click();
    assert.match(await page.locator("#L19 :popover-open").innerText(), /never/);
    await page.locator("#L19 > a").click();
    assert.equal(await page.locator("li:target").innerText(), "Cache.Erases, Cache.KeepsWhatWasUsedLast, Cache.ReplacesAValue");
    assert.equal(await page.locator(".tools").count(), 0);
    assert.equal((await page.locator("#L1").boundingBox()).height, 20);
  });
}

test("the Changes page leads to a changed line that never ran", async (t) => {
  const page = await open(t, changes, "index.html");
  await page.getByRole("link", { name: "See the changes" }).first().click();
  await page.getByText("3 never ran", { exact: true }).waitFor();
  assert.deepEqual([await names(page, "#missed"), await names(page, "#lost-functions")], [["discount", "postage"], ["clear"]]);
  await page.locator("#missed").getByRole("link", { name: "5", exact: true }).click();
  assert.match(await page.locator("li.m[data-new][data-chosen]").innerText(), /percent = 100/);
});

test("the trend falls from the first run to the second", async (t) => {
  const page = await open(t, changes, "index.html");
  const points = page.locator(".trend .lines-trend circle");
  await page.locator(".trend li").first().hover();
  assert.match(await page.locator(".trend").innerText(), /first · 2026-01-05\nLines 88.9% \(8\/9\)/);
  await page.locator(".trend li").last().click();
  await page.mouse.move(0, 0);
  assert.match(await page.locator(".trend").innerText(), /second · 2026-01-06\nLines 62.5% \(10\/16\)\nFunctions/);
  await page.emulateMedia({ media: "print" });
  assert.ok(await page.locator(".runs td", { hasText: "88.9%" }).isVisible());
  const [first, second] = [await points.first().boundingBox(), await points.last().boundingBox()];
  assert.ok(first.x < second.x && first.y < second.y);
});
