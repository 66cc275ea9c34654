// Takes the export and the key, checks them, and shows the outcome.
'use strict';

const { KEY, MOST_BYTES, verifyWithWebCrypto } = require('../../../scripts/verify-bundle.js');
const { card, element } = require('./elements.js');
const { reportOf } = require('./report.js');
const { Session } = require('./sessions.js');
const { banner, meaningOf, outcomeOf, usableManifest } = require('./verdict.js');

const MOST_KEY_BYTES = 65536;

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const [exportInput, keyFileInput, keyInput] = ['export', 'key-file', 'key'].map(byId);
const progress = /** @type {HTMLProgressElement} */ (document.querySelector('progress'));

/** A check that a later one has overtaken shows nothing. */
let latest = 0;

/**
 * @param {HTMLElement} verdict
 * @param {HTMLElement[]} report
 */
function show(verdict, ...report) {
  progress.hidden = true;
  byId('verdict').replaceChildren(verdict);
  byId('report').replaceChildren(...report);
}

/** @param {string} why */
const refusal = (why) => banner('bad', 'Nothing was checked', why);

/**
 * Why the check cannot begin, if it cannot.
 * @param {File} file
 * @param {string} key
 */
async function obstacle(file, key) {
  if (key.startsWith('PRIVATE+KEY+')) return 'That is a private key, which should never have left its machine. Ask for the public one.';
  if ((key || keyFileInput.files?.length) && !KEY.test(key)) return 'That is not a key. A key is one line with two plus signs or more, saved as UTF-8 text, as "tacet key show" or "tacet serve vkey" prints it.';
  if (file.size > MOST_BYTES) return 'This page reads at most 500 MiB. Use "tacet verify", or ask for shorter periods.';
  try {
    await crypto.subtle.generateKey('Ed25519', false, ['sign', 'verify']);
  } catch {
    return 'This browser cannot check Ed25519 signatures. Open the page from disk in a current browser.';
  }
}

/**
 * @param {File} file
 * @param {string} key
 * @param {(done: number) => void} onProgress
 * @returns {Promise<HTMLElement[]>} The verdict, and then the rest.
 */
async function examine(file, key, onProgress) {
  const why = await obstacle(file, key);
  if (why) return [refusal(why)];
  const bytes = new Uint8Array(await file.arrayBuffer());
  /** @type {InstanceType<typeof Session>[]} */
  const sessions = [];
  const verdict = await verifyWithWebCrypto(bytes, key || undefined, (record, part, done) => {
    if (record.seq === 1 || sessions.length === 0) sessions.push(new Session(record.session, part));
    sessions[sessions.length - 1].add(record);
    onProgress(done);
  });
  if (!verdict.ok || !verdict.authenticated) return [outcomeOf(verdict)];
  const hash = Array.from(new Uint8Array(await crypto.subtle.digest('SHA-256', bytes)), (byte) => byte.toString(16).padStart(2, '0')).join('');
  const checked = card('What was checked', element('p', 'The file ', element('code', file.name), ', whose SHA-256 is ', element('code', hash), '.'),
    element('p', 'The key ', element('code', key), '.'), element('p.note', 'This report supports an audit, and is no legal advice.'));
  return [outcomeOf(verdict), meaningOf(verdict), checked, ...(verdict.opening ? [] : [reportOf(sessions, usableManifest(verdict))])];
}

async function verify() {
  const run = ++latest;
  const file = exportInput.files?.[0];
  show(element('p', file && `Checking ${file.name}…`));
  if (!file) return;
  progress.hidden = false;
  progress.value = 0;
  /** @param {number} done */
  const onProgress = (done) => {
    if (run === latest && done - progress.value >= 0.01) progress.value = done;
  };
  const [verdict, ...report] = await examine(file, keyInput.value.trim(), onProgress)
    .catch((error) => [refusal(`The file could not be read: ${error.message}`)]);
  if (run === latest) show(verdict, ...report);
}

async function takeKeyFile() {
  const text = await keyFileInput.files?.[0]?.slice(0, MOST_KEY_BYTES).text().catch(() => '');
  keyInput.value = (text ?? '').trim().replace(/[\r\n]+/g, ' ');
  await verify();
}

/**
 * A key is short, and neither looks nor is named like an export.
 * @param {File[]} files
 */
async function takeDropped(files) {
  let hasKey = false;
  for (const file of files) {
    const start = await file.slice(0, 64).text().catch(() => '{');
    const isKey = file.size < 1024 && !file.name.endsWith('.tacet') && !start.trimStart().startsWith('{');
    const one = new DataTransfer();
    one.items.add(file);
    (isKey ? keyFileInput : exportInput).files = one.files;
    hasKey ||= isKey;
  }
  await (hasKey ? takeKeyFile() : verify());
}

exportInput.addEventListener('change', verify);
keyFileInput.addEventListener('change', takeKeyFile);
keyInput.addEventListener('input', () => {
  keyFileInput.value = '';
  verify();
});
document.addEventListener('dragover', (event) => event.preventDefault());
document.addEventListener('drop', (event) => {
  event.preventDefault();
  takeDropped([...(event.dataTransfer?.files ?? [])]);
});
