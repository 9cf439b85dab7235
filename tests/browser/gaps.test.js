// The gaps in a source: where the steps stop, what is said of each, and what follows the reader.

import assert from "node:assert/strict";
import { test } from "node:test";

import { build, eventually, open, section } from "./support.js";

const chosen = (page) => page.locator("[data-chosen]").evaluateAll((lines) => lines.map((line) => line.id));
const classes = (page) => page.locator("#source li").evaluateAll((lines) => lines.map((line) => line.className || "-").join(""));
const popup = async (page, line) => {
  await page.locator(`#L${line} button`).click();
  return page.locator(":popover-open").innerText();
};

/** `pick<long>` never ran, and `pick<int>` missed a branch on lines 3 and 4. Three functions in a row never ran. */
const source = `template <class T> void pick() {\n  a();\n  if (b) c();\n  if (d) e();\n}\n${["x", "y", "z"].map((name) => `void ${name}() {\n}\n`).join("")}`;
const functions = [["_Z4pickIiEvv", 1, 5, 1], ["_Z4pickIlEvv", 1, 5, 0], ["_Z1xv", 6, 7, 0], ["_Z1yv", 8, 9, 0], ["_Z1zv", 10, 11, 0]];
const records = functions.map(([name, start, end, calls]) => `FN:${start},${end},${name}\nFNDA:${calls},${name}\n`).join("");
const branches = [3, 4].map((line) => `BRDA:${line},0,0,1\nBRDA:${line},0,1,0\n`).join("");
const site = build(["a.info"], { "a.cpp": source, "a.info": section("a.cpp", [1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0], records + branches) });

/** A site from llvm-cov's export of one file. A segment is its line, column and count, or no count where code ends. */
function fromClang(text, segments, functions) {
  const files = [{ filename: "a.cpp", segments: segments.map(([line, column, count, isEntry = true]) => [line, column, count ?? 0, count !== undefined, isEntry && count !== undefined, false]) }];
  const data = [{ files, functions: functions.map((one) => ({ filenames: ["a.cpp"], branches: [], count: one.regions[0][4], ...one })) }];
  return build(["a.json"], { "a.cpp": text, "a.json": JSON.stringify({ type: "llvm.coverage.json.export", version: "2.0.1", data }) });
}

const braces = fromClang(
  "void f(int k) {\n  if (k < 1) {\n    g();\n  } else {\n    k ? g() : h();\n  }\n}\n",
  [[1, 15, 2], [2, 14, 0], [4, 4, 2, false], [4, 10, 2], [5, 15, 0], [5, 18, 2, false], [7, 2]],
  [{
    name: "_Z1fi",
    regions: [[1, 15, 7, 2, 2, 0, 0, 0], [2, 14, 4, 4, 0, 0, 0, 0], [4, 10, 6, 4, 2, 0, 0, 0], [5, 15, 5, 18, 0, 0, 0, 0]],
    branches: [[2, 7, 2, 12, 0, 2, 0, 0, 4]],
  }],
);

test("n stops at each missed branch and at each function", async (t) => {
  const page = await open(t, site, "file/a-cpp");
  for (const line of [1, 3, 4, 6, 8, 10, 1]) {
    await page.keyboard.press("n");
    await eventually(() => chosen(page), [`L${line}`]);
  }
});

test("an instantiation that never ran shows on the lines, also where it has no counts of its own", async (t) => {
  const page = await open(t, site, "file/a-cpp");
  assert.equal(await classes(page), "pppppmmmmmm");
  assert.equal(await page.locator("#L2 button").innerText(), "‹2›");
  assert.equal(await popup(page, 2), "Of 2 instantiations\nnever ran in pick<long>()");
});

test("the brace of a block that never ran is no gap", async (t) => {
  const page = await open(t, braces, "file/a-cpp");
  assert.equal(await classes(page), "hpmhphh");
  assert.deepEqual(await page.locator(".lines mark").allInnerTexts(), ["k < 1", "h()"]);
});

test("the functions that a macro defines have their names, and their counts add up", async (t) => {
  const made = Object.entries({ _Z2Inv: 2, _Z3Intv: 0, _Z3outv: 3 }).map(([name, calls]) => ({ name, regions: [[1, 29, 1, 37, calls, 0, 0, 0]] }));
  const page = await open(t, fromClang("#define DEFINE(f) void f()  { g(); }\n", [[1, 29, 5], [1, 37]], made), "file/a-cpp");
  assert.equal(await popup(page, 1), "In each instantiation\nInt(): never\nIn(): 2×\nthe others: 3×");
});

test("the counter, the popup and the outline follow the reader", async (t) => {
  const page = await open(t, site, "file/a-cpp");
  const state = async () => [await page.locator(".gaps output").innerText(), await page.locator(".outline [aria-current]").allInnerTexts()];
  await page.keyboard.press("n");
  await eventually(state, ["1 of 6", ["pick"]]);
  await popup(page, 2);
  await page.locator(".outline").getByRole("link", { name: "never ran y" }).press("Enter");
  await eventually(state, ["5 of 6", ["y"]]);
  assert.equal(await page.locator(":popover-open").count(), 0);
  await page.locator("#L7").click({ position: { x: 20, y: 10 } });
  await eventually(state, ["6 gaps", ["x"]]);
});

test("the outline follows the scrolling", async (t) => {
  const files = { "a.c": "x;\n".repeat(400), "a.info": section("a.c", Array(400).fill(1), "FN:1,first\nFN:200,second\n") };
  const page = await open(t, build(["a.info"], files), "file/a-c");
  await page.locator("#L250").evaluate((line) => line.scrollIntoView());
  await eventually(() => page.locator(".outline [aria-current]").allInnerTexts(), ["second"]);
});

test("a range grows from the line that was clicked first", async (t) => {
  const page = await open(t, site, "file/a-cpp");
  for (const [line, modifiers, hash] of [[8, [], "#L8"], [6, ["Shift"], "#L6-L8"], [4, ["Shift"], "#L4-L8"], [9, ["Shift"], "#L8-L9"]]) {
    await page.locator(`#L${line}`).click({ position: { x: 20, y: 10 }, modifiers });
    await eventually(() => new URL(page.url()).hash, hash);
  }
});

test("a link to a range marks all of it", async (t) => {
  const files = { "a.c": "x;\n".repeat(5), "a.info": section("a.c", [1, 0, 0, 0, 1]), "old.info": section("a.c", [1, 1, 1, 1, 1]) };
  const page = await open(t, build(["a.info", "--baseline", "old.info"], files), "changes.html");
  await page.getByRole("link", { name: "2–4" }).first().click();
  await eventually(() => chosen(page), ["L2", "L3", "L4"]);
});

test("the legend explains the marks that the listing has, and no others", async (t) => {
  const legend = async (built, name) => (await (await open(t, built, name)).locator("#source .legend span").allInnerTexts()).slice(3);
  assert.deepEqual(await legend(site, "file/a-cpp"), ["1/2 branches taken", "‹2› instantiations"]);
  assert.deepEqual(await legend(braces, "file/a-cpp"), ["code that never ran", "condition that went only one way", "1/2 branches taken"]);

  const text = "int f() {\n#ifdef OTHER\n  g();\n#endif\n  return 1;\n}\ntemplate <class T> int idle() {\n  return 2;\n}\n";
  const page = await open(t, build(["a.info"], { "a.cpp": text, "a.info": "SF:a.cpp\nFN:1,6,_Z1fv\nFNDA:1,_Z1fv\nDA:1,1\nDA:5,1\nend_of_record\n" }), "file/a-cpp");
  const background = (selector, part) => page.locator(selector).evaluate((one, part) => getComputedStyle(one, part).backgroundImage, part);
  for (const [line, entry, words] of [["#L3", ".legend .not-built", /^not built$/], ["#L8", ".legend .unused", /^unused/]]) {
    assert.match(await page.locator(entry).innerText(), words);
    assert.match(await background(line), /gradient/);
    assert.equal(await background(entry, "::before"), await background(line));
  }
});

for (const [medium, width] of [["screen", 360], ["print", 718], ["screen", 1400]]) {
  test(`with --blame, on ${medium} at ${width} px, the number and the count are beside their code`, async (t) => {
    const prepare = "git init -q && git add a.c && git -c user.name='A name that is far too long for the row of a phone' -c user.email=a@example.org commit -qm first";
    const blamed = build(["a.info", "--blame"], { "a.c": "return 1;\n", "a.info": section("a.c", [7], "BRDA:1,0,0,1\n") }, { prepare });
    const page = await open(t, blamed, "file/a-c", { viewport: { width, height: 800 } });
    await page.emulateMedia({ media: medium });
    const rows = await page.locator("#L1").evaluate((line) => {
      const middle = (part) => part.getBoundingClientRect().top + part.getBoundingClientRect().height / 2 - line.getBoundingClientRect().top;
      const drawn = ["::before", "::after"].map((part) => parseFloat(getComputedStyle(line, part).top) + 10);
      return [middle(line.querySelector("b")), middle(line.querySelector("button")), ...drawn].map((y) => Math.floor(y / 20));
    });
    assert.deepEqual(rows, Array(4).fill(width < 861 ? 1 : 0));
  });
}
