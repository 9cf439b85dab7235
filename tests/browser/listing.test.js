// What a source's lines show, and the ways to move among them.

import assert from "node:assert/strict";
import { test } from "node:test";

import { build, drawnBefore, eventually, names, open, plainOnly, section } from "./support.js";

const counts = Array.from({ length: 1500 }, (_, at) => Number(at % 300 !== 299));
const long = build(["a.info"], { "a.info": section("a.c", counts, "FN:1,f\nFN:9,k\n"), "a.c": `f();\n${"x;\n".repeat(7)}k();\n${"x;\n".repeat(1491)}` });
const chosen = (page) => page.locator("[data-chosen]").evaluateAll((lines) => lines.map((line) => line.id));
const narrow = { viewport: { width: 1000, height: 800 } };

async function isInView(locator) {
  const { y } = await locator.boundingBox();
  return y >= 48 && y < 780;
}

test("lines without their source are drawn with their real numbers", async (t) => {
  const numbers = [44, 45, 62, 64, 65, 66];
  const site = build(["a.info"], { "a.info": `SF:a.c\n${numbers.map((line) => `DA:${line},1\n`).join("")}end_of_record\n` });
  assert.deepEqual(await drawnBefore(await open(t, site, "file/a-c", narrow)), numbers.map(String));
});

test("the gaps' bar stays in view, goes on from the last gap, and shows a wrap", async (t) => {
  const page = await open(t, long, "file/a-c");
  for (const [line, status] of [[300, "1 of 5"], [600, "2 of 5"], [900, "3 of 5"], [1200, "4 of 5"], [1500, "5 of 5"], [300, "Back at the first: 1 of 5"]]) {
    await page.getByRole("button", { name: "Next gap" }).click();
    await eventually(() => chosen(page), [`L${line}`]);
    assert.equal(await page.locator(".gaps output").innerText(), status);
    assert.ok(await isInView(page.locator(".gaps b", { hasText: "a.c" })));
    if (line === 600) await page.evaluate(() => scrollTo(0, 0));
  }
});

test("a range of lines can be linked to, and made with Shift", async (t) => {
  const page = await open(t, long, "file/a-c", { hash: "#L899-L902" });
  await eventually(() => chosen(page), ["L899", "L900", "L901", "L902"]);
  assert.ok(await isInView(page.locator("#L899")));
  await page.locator("#L898").click({ position: { x: 20, y: 10 }, modifiers: ["Shift"] });
  await eventually(async () => [await chosen(page), new URL(page.url()).hash], [["L898", "L899"], "#L898-L899"]);
});

test("each tab keeps its state", async (t) => {
  const page = await open(t, long, "file/a-c", { hash: "#L1200" });
  await page.keyboard.press("f");
  await page.keyboard.type("k");
  await page.getByRole("link", { name: "Source" }).click();
  await eventually(async () => [new URL(page.url()).hash, await isInView(page.locator("#L1200"))], ["#L1200", true]);
  await page.keyboard.press("f");
  await eventually(async () => [new URL(page.url()).hash, await names(page)], ["#filter=k", ["k"]]);
});

test("without scripts, a count names all its tests", plainOnly, async (t) => {
  const tests = Array.from({ length: 18 }, (_, at) => `t${10 + at}`);
  const site = build(["a.info"], { "a.info": tests.map((name) => `TN:${name}\n${section("a.c", [1])}`).join("") });
  const page = await open(t, site, "file/a-c", { javaScriptEnabled: false });
  await page.locator("#L1 > a").click();
  assert.equal(await page.locator("li:target").innerText(), tests.join(", "));
});

test("a line from clang marks what never ran, quotes its conditions and lists its instantiations", async (t) => {
  const source = "template <class T> T f(T k) {\n  if (k < 1) k = 1;\n  return k;\n}\n";
  const instance = (name, calls) => ({
    name, count: calls, filenames: ["a.cpp"],
    regions: [[1, 29, 4, 2, calls, 0, 0, 0], [2, 7, 2, 12, calls, 0, 0, 0], [2, 14, 2, 19, 0, 0, 0, 0]],
    branches: [[2, 7, 2, 12, 0, calls, 0, 0, 4]],
  });
  const segments = [[1, 29, 5, true, true, false], [2, 14, 0, true, true, false], [2, 19, 5, true, false, false], [4, 2, 0, false, false, false]];
  const data = [{ files: [{ filename: "a.cpp", segments }], functions: [instance("_Z1fIiET_S0_", 5), instance("_Z1fIlET_S0_", 0)] }];
  const site = build(["a.json"], { "a.cpp": source, "a.json": JSON.stringify({ type: "llvm.coverage.json.export", version: "2.0.1", data }) });
  const page = await open(t, site, "file/a-cpp");
  assert.deepEqual(await page.locator("#L2 mark").allInnerTexts(), ["k < 1", "k = 1"]);
  await page.locator("#L2 button").click();
  assert.match(await page.locator(":popover-open").innerText(), /^k < 1 was never true\nk < 1 false: 5×\nIn each instantiation\n.*f<long>\(long\): never\n.*f<int>\(int\): 5×; outcomes 0, 5$/);
  assert.equal(await page.locator("#L3").getAttribute("class"), "p");
});

test("what was left out is grey, with the reason", async (t) => {
  const files = { "a.info": section("a.c", [1, 0], "BRDA:1,0,0,1\nBRDA:1,0,1,0\n"), "a.c": "assert(x);\nabort();\n" };
  const page = await open(t, build(["a.info", "--denoise", "--exclude-lines", "abort"], files), "file/a-c");
  assert.match(await page.locator("#L2").evaluate((line) => getComputedStyle(line, "::after").content), /left out: .*pattern/);
  await page.locator("#L1 button").click();
  assert.equal(await page.locator(":popover-open").innerText(), "2 left out: an assertion");
});
