// What a verdict proves and does not, in plain words.
'use strict';

const { bullets, card, counted, element } = require('./elements.js');

/** @typedef {Record<string, any>} Verdict */

/**
 * Nothing if a key was given and does not vouch for it, since anyone could then have written it.
 * @param {Verdict} verdict
 */
const usableManifest = ({ manifest, authenticated }) => (manifest && (manifest.authenticated || !authenticated) ? manifest : undefined);

/**
 * @param {'good' | 'caution' | 'bad'} tone
 * @param {string} title
 * @param {(string | false)[]} sentences
 */
const banner = (tone, title, ...sentences) =>
  element(`section.${tone}`, element('h2', title), ...sentences.map((sentence) => sentence && element('p', sentence)));

/** @param {Verdict} verdict */
function outcomeOf(verdict) {
  if (!verdict.ok) {
    return banner('bad', 'Not verified', `The check failed: ${verdict.problem}.`,
      'Rely on nothing in this file. It was changed or damaged, or the key is not the one for it. Check the key, and ask for the export again.');
  }
  const contents = `${counted(verdict.sessions, 'session')} and ${counted(verdict.records, 'record')}`;
  if (!verdict.authenticated) {
    return banner('caution', 'Not verified yet: give the key', `The file's ${contents} agree with its own signatures, but anyone can make such a file. ` +
      'Only the key that you were given beforehand shows who made it.');
  }
  const manifest = usableManifest(verdict);
  const resets = (verdict.parts ?? [verdict]).filter((/** @type {Verdict} */ part) => part.signerReset);
  const cautions = [
    !verdict.opening && !manifest && (verdict.manifest
      ? "Your key did not sign the export's manifest, so this page ignores the manifest. Ask for the server's key."
      : 'The file has no manifest, so it does not show whether sessions were taken out of it. Ask for an export of a period, made by a current tacet.'),
    manifest?.missing.length > 0 && 'The signer says that some evidence is missing from it. The report lists the causes.',
    ...resets.map((/** @type {Verdict} */ part) => `A machine's signing key was replaced, and no earlier key vouches for the new one. The reason given: ${part.signerReset}`),
  ].filter(Boolean);
  return banner(cautions.length > 0 ? 'caution' : 'good', `Verified: ${verdict.witnessed ? 'witnessed' : 'sealed'}`,
    `The file holds ${contents}, unchanged since they were signed.`, ...cautions);
}

/**
 * For a verdict that is good under a key.
 * @param {Verdict} verdict
 */
function meaningOf(verdict) {
  const { opening, witnessed } = verdict;
  const manifest = usableManifest(verdict);
  const proved = bullets(
    witnessed
      ? "The server whose key you gave vouched for these records. Since then nobody without that key, not even a machine's owner, has changed, removed or reordered one."
      : 'The machine whose key you gave signed these records. Nobody without its signing key has changed, removed or reordered one.',
    opening && `The ${opening.field} of record ${opening.seq} is the text whose SHA-256 is ${opening.sha256}.`,
    manifest && 'Nobody without that key has added a session to the export, or taken one out.',
    manifest?.scope && "The sessions, gaps and commits that the export's manifest lists are exactly those in the records.",
  );
  const unproved = bullets(
    witnessed ? "That the records were true when the server got them, or that the server's operator did not sign others."
      : "That the machine's owner, who has the signing key, did not rewrite the records and sign again.",
    'That there were no other sessions, or that these did not go on. An agent that ran without tacet leaves no record.',
    manifest?.scope && "What was left out, erased, held, found or reviewed. That is the signer's word, and the report sets it apart.",
    'That the named person was at the keyboard or approved a call, or that the clock was right.',
    !opening && 'What was said or done in detail. The records hold no prompt, command, output or file name.',
  );
  return element('div.pair', card('What this proves', proved), card('What this does not prove', unproved));
}

module.exports = { banner, meaningOf, outcomeOf, usableManifest };
