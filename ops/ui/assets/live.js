// Keeps the page up to date. It asks for the page again, which the server renders only if the store has changed,
// and replaces the parts that differ. A stream would hold one of the six connections that a browser allows a host.

const LEAST_PAUSE_MS = 1000;
/** The pause is this many times the last answer's duration, so that a large store keeps no core busy. */
const PAUSE_FACTOR = 4;

/**
 * Whatever is equal stays, and with it the reader's selection, focus and scroll position.
 * @param {Element} shown
 * @param {Element} fresh
 */
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  const parts = [...fresh.childNodes];
  const alike = shown.cloneNode().isEqualNode(fresh.cloneNode()) && shown.childNodes.length <= parts.length;
  if (!alike) {
    shown.replaceWith(fresh);
    return;
  }
  parts.forEach((part, at) => {
    const old = shown.childNodes[at];
    if (!old) shown.append(part);
    else if (old instanceof Element && part instanceof Element) update(old, part);
    else if (!old.isEqualNode(part)) old.replaceWith(part);
  });
}

/** @returns {Promise<boolean>} Whether the server answered with a page, or said that it is the same. */
async function refresh() {
  const response = await fetch(location.href, { headers: { 'If-None-Match': document.body.dataset.revision ?? '' } });
  if (response.status === 304) return true;
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  const [shown, main] = [document.querySelector('main'), fresh.querySelector('main')];
  if (!shown || !main) return false;
  update(shown, main);
  document.body.dataset.revision = fresh.body.dataset.revision;
  return true;
}

async function follow() {
  const started = performance.now();
  const status = document.getElementById('status');
  if (status && !document.hidden) {
    const live = await refresh().catch(() => false);
    const text = live ? 'Live' : 'Not connected';
    status.className = live ? 'good' : 'bad';
    if (status.textContent !== text) status.textContent = text;
  }
  setTimeout(follow, Math.max(LEAST_PAUSE_MS, PAUSE_FACTOR * (performance.now() - started)));
}

follow();
