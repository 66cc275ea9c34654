// The page's building blocks. Text only ever becomes a text node, so nothing in an export can be markup.
'use strict';

/** @typedef {Node | string | number | false | null | undefined} Content */

const MOST_ROWS = 1000;
const LONG_TEXT = 24;

/**
 * Spells out the characters that would hide or reorder text.
 * @param {unknown} text
 */
const visible = (text) => String(text).replace(/[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * @param {string} name A tag, and perhaps a dot and a class.
 * @param {Content[]} contents
 */
function element(name, ...contents) {
  const [tag, className] = name.split('.');
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const content of contents) {
    if (content instanceof Node) made.append(content);
    else if (typeof content === 'number') made.append(content.toLocaleString('en'));
    else if (content) made.append(visible(content));
  }
  return made;
}

/** @param {Content[]} items */
const bullets = (...items) => element('ul', ...items.filter(Boolean).map((item) => element('li', item)));

/**
 * @param {string} title
 * @param {Content[]} contents
 */
const card = (title, ...contents) => element('section', element('h2', title), ...contents);

/**
 * @template T
 * @param {string[]} columns
 * @param {T[]} items
 * @param {(item: T) => Content[]} cellsOf
 * @param {string} ifEmpty
 */
function table(columns, items, cellsOf, ifEmpty) {
  if (items.length === 0) return element('p.note', ifEmpty);
  const rows = items.slice(0, MOST_ROWS).map(cellsOf);
  /** @param {Content} cell */
  const kindOf = (cell) => (typeof cell === 'number' ? '.number' : String(cell).split(/[ -]/).some((word) => word.length > LONG_TEXT) ? '.long' : '');
  const head = element('tr', ...columns.map((name, i) => element(typeof rows[0][i] === 'number' ? 'th.number' : 'th', name)));
  const body = rows.map((cells) => element('tr', ...cells.map((cell) => element(`td${kindOf(cell)}`, cell))));
  return element('div.rows', element('table', element('thead', head), element('tbody', ...body)),
    items.length > MOST_ROWS && element('p.note', 'These are the first ', MOST_ROWS, ' of ', items.length, '. With --bundle or verify --json, the tacet program lists them all.'));
}

/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @param {string} at */
const time = (at) => at.slice(0, 19).replace('T', ' ');

/**
 * A digest is cut to what tells it from others.
 * @param {string} [id]
 */
const short = (id) => String(id ?? '').replace(/^hmac-sha256:(.{12}).*/, '$1…');

module.exports = { bullets, card, counted, element, short, table, time };
