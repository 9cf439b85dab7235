// The main paths through the site, in Firefox. Playwright drives only its own build of that, so Puppeteer does it here.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import puppeteer from "puppeteer-core";

import { buildSample, buildStore, findBrowser } from "./support.js";

const firefox = await puppeteer.launch({ browser: "firefox", executablePath: findBrowser("FIREFOX", "firefox-esr", "firefox") });
after(() => firefox.close());

async function visit(site, start, width = 1400) {
  const [page, faults] = [await firefox.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.setViewport({ width, height: 900 });
  await page.goto(site.root + site.page(start));
  return [page, faults];
}

test("in Firefox, the site sorts, searches and goes from gap to gap", async () => {
  const [page, faults] = await visit(buildSample(), "index.html");
  await (await page.waitForSelector('#components [data-key="lines"] button')).click();
  await page.waitForFunction(() => document.querySelector("#components td a").textContent === "OpenCL kernels");

  await page.keyboard.type("/stats.cpp");
  await page.waitForSelector("a[role=option]");
  await page.keyboard.press("Enter");
  await page.waitForSelector(".sidebar [aria-current]");
  await page.keyboard.press("n");
  const line = await page.waitForSelector("#L9[data-chosen]");
  assert.deepEqual([Math.round((await line.boundingBox()).height), faults], [20, []]);
});

test("in Firefox, the overview leads to a way in, its tree, the code and its test", async () => {
  const [page, faults] = await visit(buildStore(), "index.html");
  const follow = async (link, then) => {
    await (await page.waitForSelector(link, { visible: true })).click();
    return page.waitForSelector(then, { visible: true });
  };
  const text = (found) => found.evaluate((one) => one.innerText);
  await page.waitForSelector(".tools");
  assert.match(await text(await follow('header a[href$="next.html"]', "#ways .lead ~ .ways .need")), /^full was never true in put/);
  await follow("#ways summary", "#ways ul ul a");
  assert.match(await text(await follow("#ways ul ul a", "li.m[data-chosen]")), /int pick/);
  assert.match(await text(await follow("#L10 > a", ".popup")), /puts/);
  await follow(".popup a", ".is-test h1");
  assert.deepEqual(faults, []);
});

test("in Firefox, a phone's tables fit the screen and label their numbers", async () => {
  const [page] = await visit(buildSample(), "scope/randompolicy", 500);
  await page.waitForSelector(".tools");
  const drawn = await page.$eval("#functions td + td", (cell) => [getComputedStyle(cell, "::before").content, document.documentElement.scrollWidth <= innerWidth]);
  assert.deepEqual(drawn, ['"Lines"', true]);
});
