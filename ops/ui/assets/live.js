// Keeps the page up to date. It asks for the page again, which the server renders only if the store has changed,
// and mends the parts that differ. A stream would hold one of the six connections that a browser allows a host.

const LEAST_PAUSE_MS = 1000;
/** The pause is this many times the last answer's duration, so that a large store keeps no core busy. */
const PAUSE_FACTOR = 4;
const LONGEST_ANSWER_MS = 120_000;

const RESTARTED = 'Its address has expired, as after a restart. Open the one that tacet ui printed, or sign in again.';
const UNANSWERED = 'The dashboard does not answer. Is tacet ui still running?';

/** When the server last vouched for what is shown. */
let confirmedAt = new Date();

/**
 * What tells a part from its siblings, whatever comes or goes around it.
 * @param {Node} part
 */
function keyOf(part) {
  return part instanceof Element ? `${part.tagName} ${part.id} ${part.classList[0]}` : part.nodeName;
}

/**
 * Parts are kept wherever they can be, and with them the reader's selection, focus and scroll position.
 * @param {Node} shown
 * @param {Node} fresh
 */
function update(shown, fresh) {
  // The filters follow from the address, and hold what the reader has typed or opened.
  if (shown.isEqualNode(fresh) || shown instanceof HTMLDetailsElement) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === null) shown.removeAttribute(name);
    else if (value !== shown.getAttribute(name)) shown.setAttribute(name, value);
  }

  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const part of shown.childNodes) spare.set(keyOf(part), [...(spare.get(keyOf(part)) ?? []), part]);
  const parts = [...fresh.childNodes].map((part) => {
    const old = spare.get(keyOf(part))?.shift();
    if (old) update(old, part);
    return old ?? part;
  });
  for (const part of [...spare.values()].flat()) part.remove();
  parts.forEach((part, at) => {
    if (shown.childNodes[at] !== part) shown.insertBefore(part, shown.childNodes[at] ?? null);
  });
}

/** @returns {Promise<string>} Why the page is stale, or nothing if it is not. */
async function refresh() {
  const { dataset } = document.body;
  const response = await fetch(dataset.source || location.href, {
    headers: { 'If-None-Match': dataset.revision ?? '' },
    signal: AbortSignal.timeout(LONGEST_ANSWER_MS),
  });
  if (response.status === 304) return '';
  if (response.status === 401) return RESTARTED;
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  const [shown, main] = [document.querySelector('main'), fresh.querySelector('main')];
  if (!shown || !main || !('revision' in fresh.body.dataset)) return `The answer has status ${response.status}.`;
  const focused = document.activeElement;
  update(shown, main);
  // A row that moves loses the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  dataset.revision = fresh.body.dataset.revision;
  return '';
}

/** @param {string} trouble */
function showState(trouble) {
  const [status, warning] = [document.getElementById('status'), document.getElementById('stale')];
  if (!status || !warning) return;
  if (!trouble) confirmedAt = new Date();
  const since = confirmedAt.toISOString().slice(0, 19).replace('T', ' ');
  const word = trouble ? 'Stale' : 'Live';
  const text = trouble && `This page is stale: it shows how things stood at ${since} UTC. ${trouble}`;
  // A screen reader would say an unchanged text again.
  if (status.textContent !== word) status.textContent = word;
  if (warning.textContent !== text) warning.textContent = text;
  status.className = trouble ? 'bad' : 'good';
  warning.hidden = !trouble;
}

async function follow() {
  const started = performance.now();
  if (!document.hidden) showState(await refresh().catch(() => UNANSWERED));
  setTimeout(follow, Math.max(LEAST_PAUSE_MS, PAUSE_FACTOR * (performance.now() - started)));
}

// Empty boxes stay out of the address.
document.addEventListener('formdata', (event) => {
  const { formData } = /** @type {FormDataEvent} */ (event);
  for (const [name, value] of [...formData]) if (value === '') formData.delete(name);
});

follow();
