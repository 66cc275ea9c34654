#!/usr/bin/env node
// Checks a tacet bundle or disclosure as docs/reference/bundle.md describes it, with Node alone.
// usage: node verify-bundle.js FILE [VKEY], where the key is the signer's or a witness's, or a file that holds it
'use strict';

const crypto = require('node:crypto');
const fs = require('node:fs');

/** @typedef {{name: string, key: Buffer}} Signer */
/** @typedef {{origin: string, size: number, root: Buffer, body: string, signatures: [string, Buffer][]}} Checkpoint */
/** @typedef {{field: string, key: string, seq: number, sha256: string}} Opening */
/** @typedef {{sessionId: string, logId: string, length: number, head: string}} Seal */
/** @typedef {{action: string, data: any, log: string, prev: string | null, seq: number, session: string | null}} Entry */
/** @typedef {{outline: string, sessions: number, cosignedAt?: string}} ListedPart */
/** @typedef {{id: string, at: string, signer: string, parts: ListedPart[], missing: object[]}} Manifest */

/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
function need(condition, problem) {
  if (!condition) throw new Error(problem);
}

/** @param {(Buffer | string)[]} parts */
const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), crypto.createHash('sha256')).digest();

/** @param {string} line */
const leafHash = (line) => sha256('\x00', line);

/**
 * @param {string} text
 * @param {'hex' | 'base64'} encoding
 */
function decode(text, encoding) {
  const bytes = Buffer.from(text, encoding);
  need(bytes.toString(encoding) === text, `a value is not ${encoding}`);
  return bytes;
}

/** @param {Signer} signer */
const keyId = ({ name, key }) => sha256(name, '\n\x01', key).subarray(0, 4);

/** @param {Signer} signer */
const verifierKey = (signer) =>
  [signer.name, keyId(signer).toString('hex'), Buffer.from([1, ...signer.key]).toString('base64')].join('+');

/**
 * @param {Signer} signer
 * @param {string} message
 * @param {Buffer} signature
 */
function hasSigned(signer, message, signature) {
  const key = crypto.createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: signer.key.toString('base64url') } });
  return crypto.verify(null, Buffer.from(message), key, signature);
}

/**
 * Reads a line that has exactly one spelling.
 * @param {string | undefined} line
 * @param {(value: any) => object} pick Its members, in their order.
 * @param {string[]} counts Those of them that are whole numbers.
 */
function readExactly(line, pick, counts) {
  need(line !== undefined, 'the file ends early');
  const value = JSON.parse(line);
  const counted = counts.every((name) => Number.isSafeInteger(value[name]) && value[name] >= 0);
  need(counted && JSON.stringify(pick(value)) === line, 'a line is not what belongs there');
  return value;
}

/**
 * @param {string} note
 * @returns {Checkpoint}
 */
function readCheckpoint(note) {
  const parts = /^((.+)\n(0|[1-9]\d*)\n(.+)\n(?:.+\n)*)\n((?:— [^\s+]+ \S+\n)+)$/.exec(note);
  need(parts, 'the checkpoint is not a signed note');
  const [, body, origin, size, root, lines] = parts;
  const signatures = lines.trimEnd().split('\n').map((line) => {
    const [, name, signature] = line.split(' ');
    return /** @type {[string, Buffer]} */ ([name, decode(signature, 'base64')]);
  });
  return { origin, size: Number(size), root: decode(root, 'base64'), body, signatures };
}

/**
 * The root of `size` leaves, from leaf `index` and its proof.
 * @param {Buffer} leaf
 * @param {number} index
 * @param {number} size
 * @param {Buffer[]} proof
 * @returns {Buffer}
 */
function rootFrom(leaf, index, size, proof) {
  need(index < size && (size === 1) === (proof.length === 0), 'a proof does not fit the tree');
  if (size === 1) return leaf;
  let left = 1;
  while (left * 2 < size) left *= 2;
  const sibling = proof[proof.length - 1];
  const below = proof.slice(0, -1);
  need(sibling.length === 32, 'a proof holds something other than hashes');
  return index < left
    ? sha256('\x01', rootFrom(leaf, index, left, below), sibling)
    : sha256('\x01', sibling, rootFrom(leaf, index - left, size - left, below));
}

/**
 * Returns a function that takes the next entry, and checks that it is signed and comes after the one before.
 * @param {() => string | undefined} nextLine
 * @param {Checkpoint} checkpoint
 * @returns {(action: string) => Entry}
 */
function entryReader(nextLine, checkpoint) {
  let last = -1;
  return (action) => {
    const { index, proof, record } = readExactly(nextLine(), (e) => ({ index: e.index, proof: e.proof, record: e.record }), ['index']);
    const siblings = proof.map((/** @type {string} */ hash) => decode(hash, 'hex'));
    const root = rootFrom(leafHash(record), index, checkpoint.size, siblings);
    need(root.equals(checkpoint.root), 'the checkpoint does not cover a ledger record');
    const entry = JSON.parse(record);
    need(index > last && entry.action === action, 'a ledger record is out of place');
    last = index;
    return entry;
  };
}

/**
 * @param {Signer} old
 * @param {Entry} rotation
 * @returns {Signer}
 */
function follow(old, { data, prev }) {
  const next = { name: old.name, key: decode(data.key, 'hex') };
  const statement = ['tacet.v1.rotation', old.name, old.key.toString('hex'), data.key, prev, ''].join('\n');
  need(hasSigned(old, statement, decode(data.oldSignature, 'hex')), "a rotation lacks the old key's signature");
  need(hasSigned(next, statement, decode(data.newSignature, 'hex')), "a rotation lacks the new key's signature");
  return next;
}

/**
 * @param {Checkpoint} checkpoint
 * @param {Signer} signer
 */
function checkSignature({ origin, body, signatures }, signer) {
  const own = signatures.filter(([name, bytes]) => name === signer.name && bytes.subarray(0, 4).equals(keyId(signer)));
  need(origin === signer.name && own.length > 0, "the checkpoint lacks the signer's signature");
  need(own.every(([, bytes]) => hasSigned(signer, body, bytes.subarray(4))), "the checkpoint's signature is bad");
}

/**
 * @param {Opening} opening
 * @param {Entry} record
 */
function checkOpening({ field, key, sha256: hash }, record) {
  const [keyBytes, hashBytes] = [decode(key, 'hex'), decode(hash, 'hex')];
  const digest = crypto.createHmac('sha256', keyBytes).update('tacet.v1.private\x00').update(hashBytes).digest('hex');
  const wellFormed = ['prompt', 'input', 'output', 'message'].includes(field) && keyBytes.length === 32;
  need(wellFormed && record.data[field] === `hmac-sha256:${digest}`, 'the opening does not give the recorded digest');
}

/**
 * Returns the number of records.
 * @param {() => string | undefined} nextLine
 * @param {Seal} seal
 * @param {Opening} [opening]
 */
function checkLog(nextLine, seal, opening) {
  const first = opening ? opening.seq : 1;
  /** @type {string | null} */
  let head = null;
  for (let seq = first; seq <= seal.length; seq++) {
    const line = nextLine();
    need(line !== undefined, `session ${seal.sessionId} ends before its seal`);
    const record = JSON.parse(line);
    if (opening && seq === first) {
      checkOpening(opening, record);
      head = record.prev;
    }
    const fits = record.seq === seq && record.prev === head && record.log === seal.logId && record.session === seal.sessionId;
    need(fits, `the chain of session ${seal.sessionId} breaks at record ${seq}`);
    head = leafHash(line).toString('hex');
  }
  need(head === seal.head, `session ${seal.sessionId} is not what was sealed`);
  return seal.length - first + 1;
}

/**
 * `bytes` are the key's type and then the key.
 * @param {string} vkey
 */
function readKey(vkey) {
  const [, name, typed] = /^([^+]+)\+[0-9a-f]{8}\+(.+)$/.exec(vkey) ?? ['', '', ''];
  const bytes = Buffer.from(typed, 'base64');
  return { name, bytes, id: sha256(name, '\n', bytes).subarray(0, 4) };
}

/** @param {(string | undefined)[]} lines */
const hashOfLines = (lines) => sha256(lines.map((line) => `${line}\n`).join('')).toString('hex');

/**
 * @param {() => string | undefined} nextLine
 * @returns {Manifest}
 */
function readManifest(nextLine) {
  const head = readExactly(nextLine(), ({ manifest, signature, signer, statements }) => ({ manifest, signature, signer, statements }), ['statements']);
  /** @type {string[]} */
  const lines = [];
  while (lines.length < head.statements) {
    const line = nextLine();
    need(line !== undefined, 'the file ends early');
    lines.push(line);
  }
  const { name, bytes, id } = readKey(head.signer);
  need([1, 4].includes(bytes[0]) && head.signer === `${name}+${id.toString('hex')}+${bytes.toString('base64')}`, "the manifest's signer is not a key");
  const message = `tacet.v1.manifest\n${head.signer}\n${hashOfLines(lines)}\n`;
  need(hasSigned({ name, key: bytes.subarray(1) }, message, decode(head.signature, 'hex')), "the manifest's signature is bad");
  const statements = lines.map((line) => JSON.parse(line));
  const [named, ...again] = statements.filter(({ kind }) => kind === 'export');
  need(named?.id && again.length === 0 && statements.every(({ kind }) => typeof kind === 'string'), 'the manifest is malformed');
  const missing = statements.filter(({ kind }) => kind === 'missing').map(({ cause, closed, doubts, records }) => ({ cause, closed, doubts, records }));
  const isWhole = missing.every(({ cause, closed, doubts, records }) => typeof cause === 'string' && typeof closed === 'boolean' && [doubts, records].every(Number.isInteger));
  need(isWhole, 'the manifest is malformed');
  return { id: named.id, at: named.at, signer: head.signer, parts: statements.filter(({ kind }) => kind === 'part'), missing };
}

/**
 * @param {Checkpoint} checkpoint
 * @param {string} vkey
 */
function isCosigned({ body, signatures }, vkey) {
  const { name, bytes, id } = readKey(vkey);
  const own = signatures.filter(([by, signature]) => by === name && signature.subarray(0, 4).equals(id));
  return bytes[0] === 4 && own.length > 0 && own.every(([, signature]) =>
    hasSigned({ name, key: bytes.subarray(1) }, `cosignature/v1\ntime ${signature.readBigUInt64BE(4)}\n${body}`, signature.subarray(12)));
}

/**
 * Checks one machine's bundle, and throws the first problem.
 * @param {() => string | undefined} nextLine
 * @param {Set<string>} seen The logs of the parts before.
 * @param {string} [pinned] A verifier key.
 * @param {Manifest} [manifest]
 * @param {ListedPart} [listed] What it lists in this place.
 */
function checkPart(nextLine, seen, pinned, manifest, listed) {
  /** @type {(string | undefined)[]} */
  const outline = [];
  const nextOfOutline = () => outline[outline.push(nextLine()) - 1];
  const header = readExactly(nextOfOutline(), ({ bundle, checkpoint, export: id, logs, opening: o, signers }) => {
    return { bundle, checkpoint, export: id, logs, opening: o && { field: o.field, key: o.key, seq: o.seq, sha256: o.sha256 }, signers };
  }, ['logs', 'signers']);
  need(header.bundle === 'tacet.v1' && header.logs > 0 && header.signers > 0, 'this is not a tacet bundle');
  need(header.opening === undefined || (header.opening.seq > 0 && header.logs === 1), 'a disclosure opens one log');
  need(header.export === manifest?.id, 'a part belongs to a manifest that is not here');
  const checkpoint = readCheckpoint(header.checkpoint);

  const nextSigner = entryReader(nextOfOutline, checkpoint);
  const adoption = nextSigner('ledger.signer.adopted');
  /** @type {Signer[]} */
  const signers = [{ name: `tacet/${adoption.log}`, key: decode(adoption.data.key, 'hex') }];
  while (signers.length < header.signers) signers.unshift(follow(signers[0], nextSigner('ledger.signer.rotated')));
  checkSignature(checkpoint, signers[0]);
  const vouched = (/** @type {string} */ key) => key === manifest?.signer && readKey(key).bytes[0] === 4 && listed?.cosignedAt !== undefined;
  const witnessed = pinned !== undefined && (manifest ? vouched(pinned) : isCosigned(checkpoint, pinned));
  need(pinned === undefined || witnessed || signers.map(verifierKey).includes(pinned), 'the key given neither leads to the signer nor cosigned the checkpoint');

  const nextSeal = entryReader(nextOfOutline, checkpoint);
  let records = 0;
  for (let log = 0; log < header.logs; log++) {
    const seal = nextSeal('ledger.session.sealed').data;
    const name = `${checkpoint.origin} ${seal.logId}`;
    need(!seen.has(name), `session ${seal.sessionId} is there twice`);
    seen.add(name);
    records += checkLog(nextLine, seal, header.opening);
  }

  const { opening } = header;
  const asListed = listed?.outline === hashOfLines(outline) && listed.sessions === header.logs && !opening;
  need(!manifest || asListed, 'a part is not the one that the manifest lists in its place');
  return {
    sessions: header.logs,
    records,
    signer: verifierKey(signers[0]),
    authenticated: pinned !== undefined,
    witnessed,
    signerReset: adoption.data.reason,
    opening: opening && { seq: opening.seq, field: opening.field, sha256: opening.sha256 },
  };
}

/**
 * @param {Buffer} bytes
 * @param {string} [pinned]
 */
function check(bytes, pinned) {
  const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  const lines = text.split('\n').map((line) => /[^ \t\r](?:.*[^ \t\r])?/s.exec(line)?.[0]).filter(Boolean);
  let read = 0;
  const nextLine = () => lines[read++];
  const seen = new Set();
  const signed = lines[0]?.startsWith('{"manifest":"tacet.v1",') ? readManifest(nextLine) : undefined;
  const parts = [checkPart(nextLine, seen, pinned, signed, signed?.parts[0])];
  while (read < lines.length) parts.push(checkPart(nextLine, seen, pinned, signed, signed?.parts[parts.length]));
  need(!signed || signed.parts.length === parts.length, 'a part that the manifest lists is missing');
  const sum = (/** @type {'sessions' | 'records'} */ count) => parts.reduce((total, part) => total + part[count], 0);
  const manifest = signed ? { ...signed, authenticated: signed.signer === pinned, parts: parts.length, sessions: sum('sessions') } : null;
  if (parts.length === 1) return { ...parts[0], manifest };
  need(parts.every((part) => !part.opening), 'a disclosure stands alone');
  const witnessed = parts.every((part) => part.witnessed);
  return { sessions: sum('sessions'), records: sum('records'), authenticated: pinned !== undefined, witnessed, manifest, parts };
}

/**
 * @param {Buffer} bytes
 * @param {string} [pinned] A verifier key. Without it the signer is unauthenticated.
 */
function verifyBundle(bytes, pinned) {
  try {
    return { ok: true, ...check(bytes, pinned) };
  } catch (error) {
    const named = error instanceof Error && error.constructor === Error;
    return { ok: false, problem: named ? error.message : 'a line is not the UTF-8 JSON that belongs there' };
  }
}

/** @param {string} path */
const isFile = (path) => fs.existsSync(path) && fs.statSync(path).isFile();

function main() {
  const [path, key, ...extra] = process.argv.slice(2);
  if (!path || extra.length > 0 || !isFile(path)) {
    console.error('usage: node verify-bundle.js FILE [VKEY]');
    return 2;
  }
  const pinned = (key && isFile(key) ? fs.readFileSync(key, 'utf8') : key)?.trim();
  if (pinned !== undefined && !/^[^\s+]+\+[0-9a-f]{8}\+\S{44}$/.test(pinned)) {
    console.error('VKEY must be the line that `tacet key show` or `tacet serve vkey` prints, or a UTF-8 file that holds only that');
    return 2;
  }
  if (fs.statSync(path).size > 500 * 2 ** 20) {
    console.error('this verifier reads at most 500 MiB; use `tacet verify`, or export fewer sessions');
    return 2;
  }
  const verdict = verifyBundle(fs.readFileSync(path), pinned);
  console.log(JSON.stringify(verdict, null, 2));
  if (verdict.ok && !pinned) console.error('The signer is unauthenticated: anyone can make a key. Give the one you trust.');
  return verdict.ok ? 0 : 1;
}

module.exports = { verifyBundle };
if (require.main === module) process.exitCode = main();
