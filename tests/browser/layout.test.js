// What is drawn where, at every width and on paper.

import assert from "node:assert/strict";
import { test } from "node:test";

import { build, buildChanges, buildSample, eventually, names, open, section } from "./support.js";

const sample = buildSample();
const records = (name) => `FN:1,${name}::f()\nFNDA:1,${name}::f()\nBRDA:1,0,0,1\nBRDA:1,0,1,0\nMCDC:1,1,t,1,0,a\nMCDC:1,1,f,0,0,a\n`;
const report = ["alpha/a_file_with_a_name.cpp", "beta/b.cpp"].map((file, at) => section(file, Array(at ? 9 : 123_456).fill(1), records(`Class${at}`))).join("");
const everyColumn = build(["a.info", "--baseline", "b.info"], { "a.info": report, "b.info": report });

/** The words in a table's cells, after the first, that are broken over two lines or reach past their cell. */
const cutWords = (page) => page.locator(".table :is(th, td):not(:first-child)").evaluateAll((cells) => cells.flatMap((cell) => {
  const [walker, box, cut] = [document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), cell.getBoundingClientRect(), []];
  while (walker.nextNode()) {
    for (const word of walker.currentNode.data.matchAll(/\S+/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      const [first, ...more] = range.getClientRects();
      if (more.length || first.left < box.left - 1 || first.right > box.right + 1) cut.push(word[0]);
    }
  }
  return cut;
}));

for (const start of ["index.html", "folder/alpha"]) {
  test(`${start} has whole numbers and readable names at every width, with every column on`, async (t) => {
    const page = await open(t, everyColumn, start);
    assert.equal(await page.locator("table").first().locator("thead th").count(), 7);
    for (const width of [360, 390, 600, 768, 861, 960, 1100, 1180, 1280, 1400]) {
      await page.setViewportSize({ width, height: 800 });
      const name = await page.locator("tbody td").first().boundingBox();
      const pageWidth = await page.evaluate(() => document.documentElement.scrollWidth);
      assert.deepEqual([await cutWords(page), name.width >= 200, pageWidth], [[], true, width], `at ${width} px`);
    }
  });
}

test("a phone shows every tab, and names on the map", async (t) => {
  const page = await open(t, sample, "index.html", { viewport: { width: 360, height: 740 } });
  const last = await page.locator("header nav a").last().boundingBox();
  assert.ok(last.x + last.width <= 360);
  assert.ok(await page.locator(".treemap text:visible", { hasText: "semantics.cc" }).isVisible());
});

test("on a phone a way in keeps its nearest tests within its row", async (t) => {
  const page = await open(t, sample, "next.html", { viewport: { width: 360, height: 740 } });
  const overhangs = await page.locator("#ways .near").evaluateAll((all) =>
    all.map((near) => near.getBoundingClientRect().bottom - near.closest("li").getBoundingClientRect().bottom));
  assert.ok(overhangs.length > 0 && Math.max(...overhangs) <= 0, String(overhangs));
});

test("on paper a table keeps its columns and headings, and says that it is filtered", async (t) => {
  const page = await open(t, sample, "files.html", { hash: "#filter=pantry", viewport: { width: 718, height: 1000 } });
  await page.emulateMedia({ media: "print" });
  assert.match(await page.locator(".printed").innerText(), /^Only the \d+ of \d+ rows that have “pantry”/);
  assert.equal(await page.locator("thead").evaluate((head) => getComputedStyle(head).display), "table-header-group");
  assert.deepEqual(await cutWords(page), []);

  const file = await open(t, sample, "file/cache-h", { viewport: { width: 718, height: 1000 } });
  await file.emulateMedia({ media: "print" });
  assert.ok((await file.locator(".lines").boundingBox()).x >= 0);
});

test("trees say what they count, and the sidebar's figure agrees with its colour", async (t) => {
  const files = { "a.info": section("src/a.cpp", [...Array(8996).fill(1), ...Array(1004).fill(0)], "FN:1,ns::A::f()\n") + section("other/b.cpp", [], "FN:1,rest::B::g()\n") };
  const site = build(["a.info"], files);
  const tree = await open(t, site, "namespaces.html");
  assert.match(await tree.locator("#tree").innerText(), /^Name\s+Lines[^]*ns\s+~89\.9%[^]*rest\s+0\.0% of functions/);
  const page = await open(t, site, "file/a-cpp");
  assert.equal(await page.locator(".sidebar [aria-current] + small.mid").innerText(), "89.9%");
  assert.match(await page.locator(".sidebar").innerText(), /Files\s+lines\s+other\s+ƒ 0\.0%/);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator(".sidebar :focus").count(), 1);
});

test("the overview counts the classes that the list has, which marks those in doubt", async (t) => {
  const site = build(["a.info"], { "a.info": section("a.cpp", [1], "FN:1,ns::Sure::Sure()\nFN:1,ns::Unsure::f()\nFN:1,ns::g()\n") });
  assert.match(await (await open(t, site, "index.html")).locator(".facts").innerText(), /2 classes/);
  const page = await open(t, site, "classes.html");
  assert.deepEqual(await page.locator("tbody td:first-child").allInnerTexts(), ["ns::Sure never ran", "ns::Unsure class or namespace", "(no class) functions of namespaces"]);
});

test("a folder's tile on a component's map leads to the component's files", async (t) => {
  const report = ["x/a.c", "x/b.h", "y/c.c", "y/d.c"].map((file) => section(file, [1, 0])).join("");
  const site = build(["a.info", "--config", "c.toml"], { "a.info": report, "c.toml": '[[component]]\nname = "Code"\npaths = ["*.c"]\n' });
  const page = await open(t, site, "component/code");
  await page.locator(".treemap.wide text", { hasText: "x/" }).click();
  await eventually(() => names(page, "#files"), ["a.c"]);
});

test("on a phone, no column's heading covers another", async (t) => {
  const page = await open(t, buildSample(), "scope/randompolicy", { viewport: { width: 360, height: 800 } });
  const boxes = await page.locator("#functions thead th").evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  const covered = boxes.filter((box, at) => boxes[at + 1]?.top === box.top && boxes[at + 1].left < box.right - 0.5);
  assert.deepEqual([boxes.length > 4, covered], [true, []]);
});

test("on paper, long fractions stay whole and the names keep their room", async (t) => {
  const lines = (file, ran) => section(file, Array.from({ length: 6975 }, (_, at) => Number(at < ran)), records("A"));
  const site = build(["a.info", "b.info"], { "a.info": lines("a.cpp", 3260) + report, "b.info": lines("a.cpp", 1200) });
  for (const start of ["index.html", "tests.html", "files.html"]) {
    const page = await open(t, site, start, { viewport: { width: 718, height: 1000 } });
    await page.emulateMedia({ media: "print" });
    const name = await page.locator("tbody td").first().boundingBox();
    assert.deepEqual([await cutWords(page), name.width >= 150, await page.evaluate(() => document.documentElement.scrollWidth)], [[], true, 718], start);
  }
});

test("on a phone, each number has its column's title", async (t) => {
  for (const [site, start, table] of [[sample, "scope/randompolicy", "#functions"], [sample, "tests.html", "#all"], [buildChanges(), "changes.html", "#lost"]]) {
    const page = await open(t, site, start, { viewport: { width: 360, height: 800 } });
    const titles = await page.locator(`${table} thead th + th`).allTextContents();
    const cells = page.locator(`${table} tbody tr:has(td)`).first().locator("td + td");
    assert.deepEqual(await cells.evaluateAll((all) => all.map((cell) => JSON.parse(getComputedStyle(cell, "::before").content))), titles);
  }
});

test("on a phone, a line number of five digits and a count of six each fit their place", async (t) => {
  const diff = "--- a/a.c\n+++ b/a.c\n@@ -12345 +12345 @@\n-a;\n+x;\n";
  const files = { "a.c": "x;\n".repeat(12_345), "a.info": "SF:a.c\nDA:12345,888888\nend_of_record\n", "a.diff": diff };
  const page = await open(t, build(["a.info", "--diff", "a.diff"], files), "file/a-c", { hash: "#L12345", viewport: { width: 360, height: 800 } });
  const spare = await page.locator("#L12345").evaluate((line) => Object.entries({ "::before": "+ 12345", "::after": "888,888" }).map(([part, text]) => {
    const [style, pen] = [getComputedStyle(line, part), new OffscreenCanvas(1, 1).getContext("2d")];
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    return parseFloat(style.width) - parseFloat(style.paddingRight) - pen.measureText(text).width;
  }));
  assert.ok(spare.every((pixels) => pixels >= 0), String(spare));
});

test("at 1280 px with every column on, class names stay whole and the sort's arrow has its room", async (t) => {
  const name = "leveldb::(anonymous namespace)::PosixMmapReadableFileWithALimit";
  const files = { "a.info": section("a.cpp", [1], records(name)), "b.info": section("a.cpp", [0], records(name)) };
  const page = await open(t, build(["a.info", "--baseline", "b.info"], files), "classes.html", { viewport: { width: 1280, height: 800 } });
  assert.ok((await page.locator("tbody td > a").first().boundingBox()).height < 25);
  assert.ok((await page.locator("tbody td").first().boundingBox()).width > 450);
  for (const heading of await page.locator("thead th").all()) {
    await heading.locator("button").click();
    const [cell, label] = [await heading.boundingBox(), await heading.locator("button").boundingBox()];
    const arrow = await heading.locator("button").evaluate((button) => getComputedStyle(button, "::after").position);
    assert.deepEqual([arrow, label.x >= cell.x, label.x + label.width <= cell.x + cell.width], ["static", true, true]);
  }
});
