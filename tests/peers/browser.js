// Walks the dashboard and the report in headless Chromium, by clicking, and prints what it saw as JSON.
// usage: node browser.js CHROMIUM URL SESSION REPORT HOOK PAYLOAD [FOLDER]
// While SESSION's page is open, HOOK is given PAYLOAD, which must be a call of the tool `LiveTool`.
// With FOLDER, each page is saved there, light, dark and narrow, and the report as a PDF.
const { execFileSync } = require('node:child_process');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

/** @import { Page } from 'playwright-core' */

const [executablePath, url, session, report, hook, payload, folder] = process.argv.slice(2);

const WIDE = { width: 1280, height: 800 };
const NARROW = { width: 390, height: 800 };
/** What an A4 sheet has between the report's margins. */
const PAPER = { width: 688, height: 1016 };

/** @param {Page} page */
function overflows(page) {
  return page.locator('html').evaluate((root) => root.scrollWidth > root.clientWidth);
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function look(page, name) {
  await page.waitForLoadState();
  /** @type {string[]} */
  const backgrounds = [];
  for (const colorScheme of /** @type {const} */ (['dark', 'light'])) {
    await page.emulateMedia({ colorScheme });
    backgrounds.push(await page.locator('body').evaluate((body) => globalThis.getComputedStyle(body).backgroundColor));
    if (folder) await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png`, fullPage: true });
  }
  await page.setViewportSize(NARROW);
  const overflowsNarrow = await overflows(page);
  if (folder) await page.screenshot({ path: `${folder}/${name}-narrow.png`, fullPage: true });
  await page.setViewportSize(WIDE);
  return {
    text: await page.locator('main').innerText(),
    charts: await page.getByRole('img').and(page.locator('svg[aria-label]')).count(),
    calls: await page.locator('[aria-label=Timeline] td b').allInnerTexts(),
    planted: await page.locator('main :is(img, script, marquee)').count(),
    themed: backgrounds[0] !== backgrounds[1],
    overflows: overflowsNarrow || (await overflows(page)),
  };
}

/** @param {Page} page */
async function walk(page) {
  /** @type {(name: string | RegExp) => Promise<void>} */
  const follow = (name) => page.getByRole('link', { name, exact: true }).click();
  /** @type {Record<string, Awaited<ReturnType<typeof look>>>} */
  const pages = {};
  /** @param {string} name */
  const note = async (name) => {
    if (name !== 'report') await page.getByRole('status').getByText('Live').waitFor();
    pages[name] = await look(page, name);
  };

  await page.goto(url);
  await note('overview');
  await follow('Verdict');
  await note('verdict');
  await follow('Spool');
  await note('spool');
  await follow('Sessions');
  await page.getByRole('searchbox').fill('"><img src=x>');
  await page.keyboard.press('Enter');
  await page.getByText('No session matches').waitFor();
  await note('search');
  await follow('Sessions');
  await note('sessions');
  await page.getByTitle(session).click();
  await note('session');
  await follow(/^errors/i);
  await note('errors');
  await follow(/^all/i);

  // A reload would lose the mark.
  await page.locator('.top').evaluate((top) => top.setAttribute('data-mark', ''));
  execFileSync(hook, { input: payload });
  await page.locator('[aria-label=Timeline]').getByText('LiveTool').waitFor();
  await page.locator('[data-mark]').waitFor();
  await note('live');

  await page.goto(pathToFileURL(report).href);
  await note('report');
  const pdf = await page.pdf({ format: 'A4', path: folder && `${folder}/report.pdf` });
  await page.emulateMedia({ media: 'print' });
  await page.setViewportSize(PAPER);
  return { pages, printedBytes: pdf.length, runsOffPaper: await overflows(page) };
}

async function main() {
  const args = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const browser = await chromium.launch({ executablePath, args });
  try {
    const page = await browser.newPage({ viewport: WIDE });
    page.setDefaultTimeout(120_000);
    /** @type {string[]} */
    const problems = [];
    const own = [`${new URL(url).origin}/`, pathToFileURL(report).href];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => problems.push(message.text()));
    page.on('request', (request) => {
      if (!own.some((start) => request.url().startsWith(start))) problems.push(`asked for ${request.url()}`);
    });
    console.log(JSON.stringify({ ...(await walk(page)), problems }));
  } finally {
    await browser.close();
  }
}

main();
