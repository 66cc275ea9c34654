// Asks a team's dashboard and a laptop's what their users ask, in one headless Chromium, and holds the answers against
// the commands'. It prints each check's name with its failure, which is empty if it passed.
// usage: node dashboard-questions.js CHROMIUM TACET ROOT SERVER_VARIABLES LAPTOP_VARIABLES [FOLDER]
// tests/ui/browser_test.cpp makes the stores. With FOLDER, each page is saved there: wide and narrow, light and dark.
const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { chromium } = require('playwright-core');

/** @import { Page } from 'playwright-core' */
/** @typedef {Record<string, string>} Variables */

const [executablePath, tacet, root, serverVariables, laptopVariables, folder] = process.argv.slice(2);
/** @type {Variables[]} */
const [server, laptop] = [JSON.parse(serverVariables), JSON.parse(laptopVariables)];
const project = `${root}/project`;
const WIDE = { width: 1280, height: 800 };
const NARROW = { width: 375, height: 800 };

/** @type {Page} */
let page;
/** @type {{api: string, stop: () => Promise<unknown>} | undefined} */
let ui;
/** The store that `ui` shows. */
let env = server;

/**
 * @param {Variables} variables
 * @param {string} cwd
 */
async function startUi(variables, cwd, address = '127.0.0.1:0') {
  await ui?.stop();
  env = variables;
  const child = spawn(tacet, ['ui', '--json', '--listen', address], { env, cwd, stdio: ['ignore', 'pipe', 'ignore'] });
  const closed = once(child, 'close');
  const [line] = await Promise.race([once(child.stdout, 'data'), closed]);
  ui = { api: JSON.parse(String(line)).api, stop: () => (child.kill(), closed) };
}

/** @param {string} words */
const run = (words) => spawnSync(tacet, words.split(' '), { env, cwd: project, encoding: 'utf8' });
/** @param {string} words */
const ask = (words) => JSON.parse(run(`${words} --json`).stdout);
/** @param {string} route */
const open = (route) => page.goto(`${ui?.api}/${route}`);
/** @param {string} title */
const card = (title) => page.locator(`section[aria-label="${title}"]`);
/** @param {string} session */
const rowOf = (session) => page.locator('tbody tr', { hasText: session }).first();
const listed = () => page.locator('tbody td:first-child a.id').allInnerTexts();
/** @param {string} label */
const tile = (label) => page.locator(`.tiles dt:text-is("${label}") + dd`).innerText();
/** @param {string} text */
const numberIn = (text) => Number(text.replace(/[^\d.]/g, ''));
/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((all, one) => all + one, 0);
/** @param {string | RegExp} name */
async function follow(name) {
  await page.getByRole('link', { name, exact: true }).click();
  await page.waitForLoadState();
}
/**
 * What each column's tooltip gives, with its series added up.
 * @param {string} title
 */
async function columnsOf(title) {
  const tips = await card(title).locator('svg title').allTextContents();
  return tips.map((tip) => sum(tip.split(' · ').slice(1).map(numberIn)));
}
/** @param {string} id */
function recordCall(id) {
  const call = { tool_name: id, tool_use_id: id, tool_input: {}, tool_response: {} };
  const input = JSON.stringify({ hook_event_name: 'PostToolUse', session_id: 'dev1-long', cwd: project, ...call });
  assert.equal(spawnSync(`${path.dirname(tacet)}/tacet-hook`, { env, input }).status, 0);
}
/** @param {string} session */
function logOnServer(session) {
  const names = fs.readdirSync(server.TACET_DIR, { recursive: true, encoding: 'utf8' });
  return `${server.TACET_DIR}/${names.find((name) => name.endsWith(`/${session}.jsonl`))}`;
}
/** @param {string} name */
async function save(name) {
  if (!folder) return;
  for (const [width, size] of Object.entries({ narrow: NARROW, wide: WIDE })) {
    await page.setViewportSize(size);
    for (const colorScheme of /** @type {const} */ (['dark', 'light'])) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${folder}/team-${name}-${width}-${colorScheme}.png`, fullPage: true });
    }
  }
}

/** In order: the later ones damage the server's folder, and then turn to the laptop. */
const checks = {
  async 'tiles and charts agree for a period, which cuts a session in two'() {
    await startUi(server, project);
    await open('');
    await follow('7 days');
    await save('overview');
    const calls = numberIn(await tile('Tool calls'));
    const whole = ask('stats --since 7d');
    assert.equal(sum(await columnsOf('Activity')), calls);
    assert.ok(calls < whole.toolCalls);
    assert.equal(numberIn(await tile('Sessions')), whole.sessions);
    await page.getByText(`gives ${whole.toolCalls} tool calls`).waitFor();
    const errors = `${sum(await columnsOf('Errors')) - 1} failed or refused, and 1 API error`;
    await page.getByText(errors, { exact: true }).waitFor();
    const tokens = sum(Object.values(ask('usage --since 7d').totals));
    assert.equal(sum(await columnsOf('Tokens')), tokens);
    assert.equal(await tile('Tokens'), `${Number((tokens / 1e6).toPrecision(3))}M`);
  },

  async 'cost is drawn for each day'() {
    const usage = ask('usage --since 7d');
    assert.ok(usage.rows.length >= 7);
    const days = usage.rows.map((/** @type {{costUsd: number}} */ day) => day.costUsd);
    assert.deepEqual(await columnsOf('Cost'), days);
    assert.equal(numberIn(await card('Cost').locator('header b').innerText()), usage.costUsd);
  },

  async "last week's costliest session is two clicks away"() {
    await follow('Costliest sessions');
    await save('sessions');
    const { rows } = ask('usage --by session --since 7d');
    const costs = (await page.locator('tbody td:last-child').allInnerTexts()).map(numberIn);
    const expected = rows.map((/** @type {{costUsd: number}} */ row) => row.costUsd);
    assert.deepEqual(costs, expected.sort((/** @type {number} */ a, /** @type {number} */ b) => b - a));
    assert.equal((await listed())[0], 'dev3-day4');
    await follow('Cost ↓');
    assert.equal((await listed()).at(-1), 'dev3-day4');
  },

  async 'filters stay in the address from page to page, and choose as the commands do'() {
    await page.getByText('Filters', { exact: true }).click();
    await page.getByLabel('team').fill('Payments');
    await page.getByLabel('reason').fill('secret_read');
    await save('filters');
    await page.keyboard.press('Enter');
    await page.waitForURL(/team=Payments/);
    const options = '--since 7d --team Payments --reason secret_read';
    const sessions = ask(`sessions ${options}`).map((/** @type {{sessionId: string}} */ one) => one.sessionId);
    assert.ok(sessions.length > 1);
    assert.deepEqual((await listed()).sort(), sessions.sort());
    await follow('Findings');
    await save('findings');
    assert.equal(await card('Open findings').locator('tbody tr').count(), ask(`findings ${options}`).length);
    await follow('Verdict');
    await page.getByText('not narrowed by reason, team').waitFor();
    await save('verdict');
    await follow('Sessions');
    await follow(sessions[0]);
    await page.getByText('not narrowed by reason, since, team').waitFor();
    await follow('Risks');
    assert.equal(await page.locator('tbody tr').count(), sessions.length);
    assert.equal(new URL(page.url()).search, '?reason=secret_read&since=7d&team=Payments');
  },

  async 'a search matches by field'() {
    for (const [words, field, sessions] of [
      ['read', 'branch', 'sessions --actor dev2@example.com'],
      ['project', 'project', 'sessions'],
      ['dev3@example.com', 'person', 'sessions --actor dev3@example.com'],
      ['globex', 'tenant', 'sessions --tenant globex'],
    ]) {
      await open(`sessions?words=${words}`);
      const expected = ask(sessions).map((/** @type {{sessionId: string}} */ one) => one.sessionId);
      assert.deepEqual((await listed()).sort(), expected.sort(), words);
      assert.match(await page.locator('.matches [aria-current=page]').innerText(), new RegExp(field, 'i'));
    }
    await open('sessions?words=read');
    await save('search');
    await follow(/^activity/i);
    assert.equal((await listed()).length, ask('sessions').length);
  },

  async 'an API error counts as an error'() {
    await open('sessions?session=dev2-day0');
    const [{ errors, apiErrors }] = ask('sessions --session dev2-day0');
    assert.equal(apiErrors, 1);
    assert.match(await rowOf('dev2-day0').innerText(), /API error/);
    await follow('dev2-day0');
    assert.equal(numberIn(await tile('Errors')), errors + 1);
    await save('session');
  },

  async 'the worst act comes first, and links to its row'() {
    await open('');
    const worst = card('Worst risky acts').locator('tbody tr').first();
    assert.match(await worst.innerText(), /destructive/);
    await worst.getByRole('link').click();
    assert.match(await page.locator('tr:target').innerText(), /data_destroyed/);
  },

  async "a phone shows each call's outcome"() {
    await page.setViewportSize(NARROW);
    for (const route of ['session?id=dev3-day4', 'acts']) {
      await open(route);
      const box = await page.locator('td .badge', { hasText: 'succeeded' }).first().boundingBox();
      assert.ok(box && box.x + box.width < NARROW.width, route);
    }
    await save('acts');
    await page.setViewportSize(WIDE);
  },

  async "the Fleet page has fleet's flags, with remedies"() {
    await open('');
    await follow('Fleet');
    await save('fleet');
    /** @type {{machineId: string, flags: string[]}[]} */
    const machines = ask('fleet').machines;
    assert.deepEqual(machines.flatMap((machine) => machine.flags), ['gaps']);
    for (const { machineId, flags } of machines) {
      const row = card('Machines').locator('tr', { hasText: machineId.slice(0, 8) });
      assert.deepEqual(await row.locator('.badge').allInnerTexts(), flags.length > 0 ? flags : ['ok']);
    }
    const attention = await card('Needs attention').innerText();
    assert.match(attention, /gaps\s+Dev Four[^]*tacet doctor[^]*Dev Five.* has no machine/);
  },

  async 'an altered or deleted log is marked in every list'() {
    const altered = logOnServer('dev2-day1');
    fs.writeFileSync(altered, fs.readFileSync(altered, 'utf8').replace('"Grep"', '"Glob"'));
    fs.rmSync(logOnServer('dev3-day0'));
    const said = run('sessions').stderr.replaceAll('`', '');
    for (const route of ['', 'sessions', 'acts', 'findings']) {
      await open(route);
      if (route !== '') assert.match(await rowOf('dev2-day1').innerText(), /edited/, route);
      if (route === '' || route === 'sessions') assert.match(await rowOf('dev3-day0').innerText(), /lost/, route);
      const reasons = (await page.locator('.callout').innerText()).split('\n').slice(1);
      assert.equal(reasons.filter((reason) => said.includes(reason.slice(0, -1))).length, 2, route);
      await save(`damaged-${route}`);
    }
  },

  async 'on a phone no table is cut, and a finding has what its review needs'() {
    await page.setViewportSize(NARROW);
    const cut = [];
    const sessions = ['session?id=dev2-day1', 'session?id=dev3-day4'];
    for (const route of ['', 'sessions', 'acts', 'fleet', 'verdict', ...sessions, 'findings']) {
      await open(route);
      const excess = await page.locator('.table').evaluateAll((all) => all.map((one) => one.scrollWidth - one.clientWidth));
      if (sum(excess) > 0) cut.push(`/${route}: ${excess}`);
    }
    const findings = await card('Open findings').innerText();
    await page.setViewportSize(WIDE);
    assert.deepEqual(cut, []);
    assert.match(findings, /f_\w+:\d+[^]*review FINDING:COUNT/);
  },

  async 'digests are explained outside the repository, and a branch is still found'() {
    await open('sessions');
    assert.doesNotMatch(await page.locator('main').innerText(), /only as digests/);
    await startUi(laptop, root);
    for (const route of ['sessions?words=main&in=branch', 'session?id=dev1-day1']) {
      await open(route);
      await page.getByText('start tacet ui inside a clone').waitFor();
    }
  },

  async 'a hold that stands is listed after a hundred acts'() {
    await open('verdict');
    assert.doesNotMatch(await card('Ledger').innerText(), /an old case/);
    assert.match(await card('Holds that stand').innerText(), /dev1-long[^]*an old case/);
  },

  async 'each target has a card, over TLS'() {
    await open('spool');
    await save('spool');
    assert.match(laptop.TACET_INGEST_URL + laptop.TACET_LOKI_URL, /^https:.*https:/);
    const states = { ingest: 'up to date', clickhouse: 'up to date', loki: 'needs attention', otlp: 'paused' };
    for (const [target, state] of Object.entries(states)) {
      assert.equal(await card(`Delivery to ${target}`).locator('header .badge').innerText(), state, target);
    }
    assert.match(await card('Delivery to otlp').innerText(), /401/);
  },

  async 'the advice on a quarantined batch works'() {
    const concern = card('Delivery to loki').locator('.callout', { hasText: 'quarantine' });
    const advice = await concern.locator('code').allInnerTexts();
    fs.writeFileSync(`${root}/loki-mended`, '');
    for (const command of advice) run(command.replace('tacet ', ''));
    await card('Delivery to loki').getByText('up to date').waitFor();
  },

  async 'a mended setting is noticed'() {
    const config = `${laptop.HOME}/.config/tacet/config.toml`;
    fs.mkdirSync(path.dirname(config), { recursive: true });
    fs.writeFileSync(config, 'clickhouse_timeout_ms = "soon"\n');
    await startUi(laptop, project);
    await open('spool');
    await card('Delivery to clickhouse').getByText('a setting is wrong').waitFor();
    fs.writeFileSync(config, 'clickhouse_timeout_ms = 5000\n');
    await card('Delivery to clickhouse').getByText('a setting is wrong').waitFor({ state: 'detached' });
  },

  async 'a resumed session rises, while the reader types'() {
    await open('sessions');
    assert.equal((await listed()).at(-1), 'dev1-long');
    await page.getByRole('searchbox').fill('half a wo');
    recordCall('Resumed');
    await page.locator('tbody tr:first-child', { hasText: 'dev1-long' }).waitFor();
    await page.keyboard.type('rd');
    assert.equal(await page.getByRole('searchbox').inputValue(), 'half a word');
  },

  async 'place and focus are kept in a long live session'() {
    await open('session?id=dev1-long');
    const rows = card('Timeline').locator('tbody tr');
    const first = await rows.first().getAttribute('id');
    const read = page.locator(`#${await rows.nth(150).getAttribute('id')}`);
    await page.getByRole('link', { name: /^errors/i }).focus();
    await read.scrollIntoViewIfNeeded();
    const place = await read.boundingBox();
    recordCall('Later');
    await card('Timeline').getByText('Later').waitFor();
    assert.equal(await rows.first().getAttribute('id'), first);
    assert.equal((await read.boundingBox())?.y, place?.y);
    assert.match(await page.locator(':focus').innerText(), /^errors/i);
  },

  async 'a page says that it is stale once the dashboard has stopped'() {
    await open('verdict');
    await page.getByRole('status').getByText('Live').waitFor();
    await ui?.stop();
    await page.getByRole('alert').getByText(/stale.*does not answer/).waitFor();
    assert.match(await page.locator('main').evaluate((main) => globalThis.getComputedStyle(main).filter), /grayscale/);
  },

  async 'after a restart it says which address to open, also on reloading'() {
    await startUi(laptop, project, new URL(page.url()).host);
    await page.getByRole('alert').getByText(/stale.*restart/).waitFor();
    await save('stale');
    assert.equal((await page.reload())?.status(), 401);
    await page.getByRole('heading', { name: 'does not open the dashboard' }).waitFor();
  },
};

async function main() {
  const args = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const browser = await chromium.launch({ executablePath, args });
  /** @type {Record<string, string>} */
  const failures = {};
  try {
    page = await browser.newPage({ viewport: WIDE });
    page.setDefaultTimeout(30_000);
    for (const [name, check] of Object.entries(checks)) {
      failures[name] = '';
      page.removeAllListeners('pageerror').on('pageerror', (error) => (failures[name] += error.message));
      await check().catch((error) => (failures[name] += error.stack));
    }
  } finally {
    await ui?.stop();
    await browser.close();
  }
  console.log(JSON.stringify(failures));
}

main();
