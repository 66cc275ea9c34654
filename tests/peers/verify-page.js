// Gives exports to verify.html, opened from disk in headless Chromium with no network, and prints what it showed as JSON.
// usage: node verify-page.js CHROMIUM PAGE KEY FILE [KEY FILE]...   A key is its text, a file that holds it, or empty.
// The first pair is typed and chosen, and the others are dropped. With TACET_TEST_SCREENSHOTS naming a folder, the page
// for the first is saved there, light, dark, narrow and as a PDF.
const fs = require('node:fs');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

/** @import { Page } from 'playwright-core' */

const [executablePath, path, ...pairs] = process.argv.slice(2);
const folder = process.env.TACET_TEST_SCREENSHOTS;

/** @param {string} key */
const textOf = (key) => (fs.existsSync(key) ? fs.readFileSync(key, 'utf8') : key);

/**
 * Runs in the page. It drops the files, if there are any, and waits for the verdict.
 * @param {[string, string][]} files Their names, and their bytes in base64.
 */
async function outcome(files) {
  const { document, DataTransfer, DragEvent, MutationObserver } = globalThis;
  /** @type {(selector: string) => HTMLElement[]} */
  const all = (selector) => Array.from(document.querySelectorAll(selector));
  if (files.length > 0) {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name));
    if (files.length === 1) for (const input of all('#key, #key-file')) /** @type {HTMLInputElement} */ (input).value = '';
    all('#verdict')[0].replaceChildren();
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
  }
  let progressSteps = 0;
  await new Promise((resolve) => {
    const settle = () => all('#verdict h2').length > 0 && resolve(observer.disconnect());
    const observer = new MutationObserver((changes) => {
      progressSteps += Number(changes.some(({ attributeName }) => attributeName === 'value'));
      settle();
    });
    observer.observe(document.body, { childList: true, subtree: true, attributes: true });
    settle();
  });
  return {
    title: all('#verdict h2')[0].textContent,
    verdict: all('#verdict')[0].textContent,
    cards: Object.fromEntries(all('#report section:has(h2)').map((card) => [card.firstChild?.textContent, card.innerText])),
    figures: Object.fromEntries(all('.tiles div').map((tile) => [tile.firstChild?.textContent, tile.lastChild?.textContent])),
    planted: all('main :is(img, script, marquee)').length,
    progressSteps,
  };
}

/**
 * Whether the page is wider than a phone, or than an A4 sheet between its margins.
 * @param {Page} page
 */
async function overflows(page) {
  const tooWide = () => page.locator('html').evaluate((root) => root.scrollWidth > root.clientWidth);
  /** @param {string} name */
  const save = (name) => folder && page.screenshot({ path: `${folder}/verify-${name}.png`, fullPage: true });
  await save('light');
  if (folder) await page.pdf({ format: 'A4', path: `${folder}/verify.pdf` });
  await page.emulateMedia({ colorScheme: 'dark' });
  await save('dark');
  await page.setViewportSize({ width: 390, height: 800 });
  await save('narrow');
  const narrow = await tooWide();
  await page.emulateMedia({ media: 'print' });
  await page.setViewportSize({ width: 688, height: 1016 });
  const printed = await tooWide();
  await page.emulateMedia({ media: 'screen' });
  return narrow || printed;
}

async function main() {
  const browser = await chromium.launch({ executablePath, args: ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND'] });
  try {
    const page = await browser.newPage({ viewport: { width: 1100, height: 800 }, offline: true });
    const url = pathToFileURL(path).href;
    /** @type {string[]} */
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => problems.push(message.text()));
    page.on('request', (request) => request.url() === url || problems.push(`asked for ${request.url()}`));
    await page.goto(url);
    await page.getByLabel('The key, as text').fill(textOf(pairs[0]).trim());
    const start = performance.now();
    const first = page.evaluate(outcome, []);
    await page.getByLabel('1. The export').setInputFiles(pairs[1]);
    const shown = [await first];
    const milliseconds = performance.now() - start;
    const overflowed = await overflows(page);
    for (let i = 2; i < pairs.length; i += 2) {
      /** @type {[string, string][]} */
      const files = [['<img src=x>.tacet', fs.readFileSync(pairs[i + 1], 'base64')]];
      if (pairs[i]) files.unshift(['given.vkey', Buffer.from(textOf(pairs[i])).toString('base64')]);
      shown.push(await page.evaluate(outcome, files));
    }
    console.log(JSON.stringify({ shown, milliseconds, overflows: overflowed, problems }));
  } finally {
    await browser.close();
  }
}

main();
