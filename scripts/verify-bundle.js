#!/usr/bin/env node
// Checks a tacet bundle or disclosure as docs/reference/bundle.md describes it, with Node alone.
// usage: node verify-bundle.js FILE [VKEY], where the key is the signer's or a witness's, or a file that holds it
//
// verify.html holds this same file, without Node's modules. WebCrypto answers later and Node at once, so each check is a
// generator that yields what it wants of an `Engine`, and is resumed with the answer.
'use strict';

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/**
 * @typedef {object} Engine
 * @property {(messages: Bytes[]) => unknown} sha256
 * @property {(key: Bytes, message: Bytes) => unknown} hmac
 * @property {(key: Bytes, message: Bytes, signature: Bytes) => unknown} verify
 */
/**
 * @template T
 * @typedef {Generator<(engine: Engine) => unknown, T, any>} Steps
 */
/** @typedef {{name: string, key: Bytes}} Signer */
/** @typedef {{origin: string, size: number, root: Bytes, body: string, signatures: [string, Bytes][]}} Checkpoint */
/** @typedef {{field: string, key: string, seq: number, sha256: string}} Opening */
/** @typedef {{sessionId: string, logId: string, length: number, head: string}} Seal */
/** @typedef {{action: string, at: string, data: any, log: string, prev: string | null, seq: number, session: string, tenant: string}} Entry */
/** @typedef {Record<string, any>} Statement */
/** @typedef {{id: string, at: string, signer: string, byWitness: boolean, scope?: Statement, lists: Record<string, Statement[]>}} Manifest */
/** @typedef {{seal: Seal, part: number, times: string[], actors: Set<string>, tenant?: string, gaps: Statement[], commits: Statement[]}} Account */
/**
 * Shown each record as it is read, with the share of the file that is done. None counts unless the verdict is good.
 * @typedef {(record: Entry, part: number, done: number) => void} Visitor
 */
/** @typedef {{lines: string[], read: number, pinned?: string, visit?: Visitor, manifest?: Manifest, seen: Set<string>, accounts: Account[]}} Reading */

const MOST_BYTES = 500 * 2 ** 20;
const LINE_LIMIT_BYTES = 2 ** 20;
const KEY = /^([^\s+]+)\+[0-9a-f]{8}\+(\S{44})$/;

/**
 * @param {unknown} condition
 * @param {string} problem
 * @returns {asserts condition}
 */
function need(condition, problem) {
  if (!condition) throw new Error(problem);
}

const utf8 = new TextEncoder();
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/** @param {(Bytes | string)[]} parts */
function join(...parts) {
  const pieces = parts.map((part) => (typeof part === 'string' ? utf8.encode(part) : part));
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/** @param {Bytes} bytes */
const toHex = (bytes) => bytes.reduce((text, byte) => text + HEX[byte], '');

/** @param {Bytes} bytes */
const toBase64 = (bytes) => btoa(bytes.reduce((text, byte) => text + String.fromCharCode(byte), ''));

/** @param {string} text */
function fromHex(text) {
  need(typeof text === 'string' && /^(?:[0-9a-f]{2})*$/.test(text), 'a value is not hex');
  return new Uint8Array(text.length / 2).map((_, i) => parseInt(text.slice(2 * i, 2 * i + 2), 16));
}

/** @param {string} text */
function fromBase64(text) {
  need(/^[A-Za-z0-9+/]*={0,2}$/.test(text) && text.length % 4 === 0 && btoa(atob(text)) === text, 'a value is not base64');
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

/**
 * @param {Bytes | string} message
 * @returns {Steps<Bytes>}
 */
function* sha256(message) {
  return (yield (engine) => engine.sha256([typeof message === 'string' ? utf8.encode(message) : message]))[0];
}

/**
 * @param {string[]} lines
 * @returns {Steps<string>}
 */
function* hashOfLines(lines) {
  return toHex(yield* sha256(lines.map((line) => `${line}\n`).join('')));
}

/**
 * @param {Signer} signer
 * @param {string} message
 * @param {Bytes} signature
 * @returns {Steps<boolean>}
 */
function* hasSigned({ key }, message, signature) {
  return key.length === 32 && signature.length === 64 && (yield (engine) => engine.verify(key, utf8.encode(message), signature));
}

/**
 * @param {Signer} signer
 * @param {number} type 1 for a signer, and 4 for a witness.
 */
function* spell({ name, key }, type) {
  const typed = join(Uint8Array.of(type), key);
  const id = toHex((yield* sha256(join(name, '\n', typed))).subarray(0, 4));
  return { id, text: `${name}+${id}+${toBase64(typed)}` };
}

/** @param {string} vkey */
function* readKey(vkey) {
  const [, name, typed] = KEY.exec(vkey) ?? ['', '', ''];
  const bytes = fromBase64(typed);
  const key = { name, key: bytes.slice(1), isWitness: bytes[0] === 4 };
  const { id, text } = yield* spell(key, bytes[0]);
  need([1, 4].includes(bytes[0]) && text === vkey, 'a key is mistyped or damaged');
  return { ...key, id };
}

/** @param {Reading} reading */
function nextLine(reading) {
  need(reading.read < reading.lines.length, 'the file ends early');
  return reading.lines[reading.read++];
}

/**
 * Reads a line that has exactly one spelling.
 * @param {string} line
 * @param {(value: any) => object} pick Its members, in their order.
 * @param {string[]} counts Those of them that are whole numbers.
 */
function readExactly(line, pick, counts) {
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
    return /** @type {[string, Bytes]} */ ([name, fromBase64(signature)]);
  });
  return { origin, size: Number(size), root: fromBase64(root), body, signatures };
}

/**
 * The root of `size` leaves, from leaf `index` and its proof.
 * @param {Bytes} leaf
 * @param {number} index
 * @param {number} size
 * @param {Bytes[]} proof
 * @returns {Steps<Bytes>}
 */
function* rootFrom(leaf, index, size, proof) {
  need(index < size && (size === 1) === (proof.length === 0), 'a proof does not fit the tree');
  if (size === 1) return leaf;
  let left = 1;
  while (left * 2 < size) left *= 2;
  const sibling = proof[proof.length - 1];
  const below = proof.slice(0, -1);
  need(sibling.length === 32, 'a proof holds something other than hashes');
  return yield* sha256(index < left
    ? join('\x01', yield* rootFrom(leaf, index, left, below), sibling)
    : join('\x01', sibling, yield* rootFrom(leaf, index - left, size - left, below)));
}

/**
 * Returns a function that takes the next entry, and checks that it is signed and comes after the one before.
 * @param {() => string} take
 * @param {Checkpoint} checkpoint
 * @returns {(action: string) => Steps<Entry>}
 */
function entryReader(take, checkpoint) {
  let last = -1;
  return function* (action) {
    const { index, proof, record } = readExactly(take(), (e) => ({ index: e.index, proof: e.proof, record: e.record }), ['index']);
    const root = yield* rootFrom(yield* sha256(`\x00${record}`), index, checkpoint.size, proof.map(fromHex));
    need(toHex(root) === toHex(checkpoint.root), 'the checkpoint does not cover a ledger record');
    const entry = JSON.parse(record);
    need(index > last && entry.action === action, 'a ledger record is out of place');
    last = index;
    return entry;
  };
}

/**
 * @param {Signer} old
 * @param {Entry} rotation
 * @returns {Steps<Signer>}
 */
function* follow(old, { data, prev }) {
  const next = { name: old.name, key: fromHex(data.key) };
  const statement = ['tacet.v1.rotation', old.name, toHex(old.key), data.key, prev, ''].join('\n');
  need(yield* hasSigned(old, statement, fromHex(data.oldSignature)), "a rotation lacks the old key's signature");
  need(yield* hasSigned(next, statement, fromHex(data.newSignature)), "a rotation lacks the new key's signature");
  return next;
}

/**
 * Whether the key has a line on the checkpoint, and none that is bad.
 * @param {Checkpoint} checkpoint
 * @param {string} vkey
 */
function* isSignedBy({ body, signatures }, vkey) {
  const key = yield* readKey(vkey);
  const own = signatures.filter(([name, bytes]) => name === key.name && toHex(bytes.subarray(0, 4)) === key.id);
  for (const [, bytes] of own) {
    const message = key.isWitness ? `cosignature/v1\ntime ${BigInt(`0x0${toHex(bytes.subarray(4, 12))}`)}\n${body}` : body;
    if (!(yield* hasSigned(key, message, bytes.slice(key.isWitness ? 12 : 4)))) return false;
  }
  return own.length > 0;
}

/**
 * @param {Opening} opening
 * @param {Entry} record
 * @returns {Steps<void>}
 */
function* checkOpening({ field, key, sha256: hash }, record) {
  const problem = 'the opening does not give the recorded digest';
  need(['prompt', 'input', 'output', 'message'].includes(field) && key.length === 64, problem);
  const digest = yield (engine) => engine.hmac(fromHex(key), join('tacet.v1.private\x00', fromHex(hash)));
  need(record.data[field] === `hmac-sha256:${toHex(digest)}`, problem);
}

/** @type {(pattern: RegExp) => (value: unknown) => boolean} */
const matches = (pattern) => (value) => typeof value === 'string' && pattern.test(value);

/** @type {Record<string, (value: any) => boolean>} */
const IS = {
  id: matches(/^\w[\w.:[\]-]{0,127}$/),
  time: matches(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/),
  hash: matches(/^[0-9a-f]{64}$/),
  text: (value) => matches(/^[^\n\r]+$/)(value) && utf8.encode(value).length <= 200,
  count: (value) => Number.isSafeInteger(value) && value >= 0,
  flag: (value) => typeof value === 'boolean',
};

const FINDING = 'findingId:id rule:id subject:id sessionId:id machineId:id? seq:count at:time count:count reviewedAt:time? reviewedBy:id? note:text?';

/** Each kind's members and their types. One with `?` may be left out. */
const STATEMENTS = new Map(Object.entries({
  export: 'id:id at:time',
  scope: 'named:flag since:time? until:time? tenantId:id? party:id? policy:hash? unplacedErasures:count',
  part: 'outline:hash sessions:count machineId:id? cosignedAt:time? tenantId:id? actorId:id?',
  missing: 'cause:id closed:flag doubts:count records:count sessionId:id? machineId:id?',
  person: 'actorId:id',
  session: 'sessionId:id logId:id records:count unsealed:count',
  gap: 'sessionId:id seq:count reason:id',
  commit: 'sessionId:id seq:count commit:id',
  left_out: 'sessionId:id machineId:id? cause:id',
  erasure: 'sessionId:id machineId:id? at:time cause:id actorId:id? reason:text?',
  hold: 'holdId:id machineId:id? at:time sessionId:id? subjectId:id? actorId:id? reason:text? releasedAt:time?',
  finding: FINDING,
  outside_review: FINDING,
}));

/**
 * @param {Reading} reading
 * @returns {Steps<Manifest>}
 */
function* readManifest(reading) {
  const head = readExactly(nextLine(reading), ({ manifest, signature, signer, statements }) => ({ manifest, signature, signer, statements }), ['statements']);
  /** @type {string[]} */
  const lines = [];
  while (lines.length < head.statements) lines.push(nextLine(reading));
  const signer = yield* readKey(head.signer);
  const message = `tacet.v1.manifest\n${head.signer}\n${yield* hashOfLines(lines)}\n`;
  need(yield* hasSigned(signer, message, fromHex(head.signature)), "the manifest's signature is bad");
  /** @type {Manifest['lists']} */
  const lists = Object.fromEntries([...STATEMENTS.keys()].map((kind) => [kind, []]));
  for (const line of lines) {
    const given = JSON.parse(line);
    need(typeof given.kind === 'string', 'the manifest is malformed');
    const members = STATEMENTS.get(given.kind)?.split(' ').map((member) => member.split(/:|(?=\?)/));
    if (!members) continue;
    const present = members.filter(([name, , optional]) => !optional || name in given);
    need(present.every(([name, type]) => IS[type](given[name])), 'the manifest is malformed');
    lists[given.kind].push(Object.fromEntries(present.map(([name]) => [name, given[name]])));
  }
  need(lists.export.length === 1 && lists.scope.length <= 1, 'the manifest is malformed');
  const [{ id, at }] = lists.export;
  return { id, at, signer: head.signer, byWitness: signer.isWitness, scope: lists.scope[0], lists };
}

/**
 * Notes what a record says of the things that a manifest claims.
 * @param {Account} account
 * @param {Entry} record
 */
function addToAccount(account, { action, at, data, seq, session: sessionId, tenant }) {
  for (const time of [at, data?.recovered?.at].filter(IS.time)) {
    const [earliest = time, latest = time] = account.times;
    account.times = [time < earliest ? time : earliest, time > latest ? time : latest];
  }
  account.tenant ??= tenant;
  if (action === 'evidence.gap.recorded' && IS.id(data?.reason)) account.gaps.push({ sessionId, seq, reason: data.reason });
  if (action === 'change.commit.created' && IS.id(data?.commit)) account.commits.push({ sessionId, seq, commit: data.commit });
  if (action === 'evidence.log.opened' || action === 'agent.session.started') account.actors.add(data?.actorId);
}

/**
 * Holds a manifest's sessions, scope, gaps and commits against the records.
 * @param {Manifest} manifest
 * @param {Account[]} accounts
 */
function checkClaims({ scope, lists }, accounts) {
  if (!scope) return;
  need(lists.session.length === accounts.length, 'the manifest lists other sessions than the file holds');
  accounts.forEach(({ seal, part, times: [earliest, latest], actors, tenant }, place) => {
    const { sessionId, logId, records, unsealed } = lists.session[place];
    need(sessionId === seal.sessionId && logId === seal.logId && records === seal.length, `the manifest misstates session ${seal.sessionId}`);
    const { tenantId = tenant, actorId } = lists.part[part];
    const inScope = latest >= (scope.since ?? latest) && (!scope.until || earliest < scope.until) && tenantId === (scope.tenantId ?? tenantId) &&
      (!scope.party || lists.person.some((person) => (actorId ? actorId === person.actorId : actors.has(person.actorId))));
    need(inScope || unsealed > 0, `session ${seal.sessionId} is outside the manifest's scope`);
  });
  need(JSON.stringify(lists.gap) === JSON.stringify(accounts.flatMap(({ gaps }) => gaps)), 'the manifest misstates the gaps');
  need(JSON.stringify(lists.commit) === JSON.stringify(accounts.flatMap(({ commits }) => commits)), 'the manifest misstates the commits');
}

/**
 * Returns the number of records.
 * @param {Reading} reading
 * @param {Account} account
 * @param {Opening} [opening]
 * @returns {Steps<number>}
 */
function* checkLog(reading, account, opening) {
  const { seal, part } = account;
  const first = opening ? opening.seq : 1;
  /** @type {string | null} */
  let head = null;
  for (let seq = first; seq <= seal.length;) {
    const lines = reading.lines.slice(reading.read, reading.read + Math.min(1000, seal.length - seq + 1));
    need(lines.length > 0, `session ${seal.sessionId} ends before its seal`);
    const leaves = yield (engine) => engine.sha256(lines.map((line) => utf8.encode(`\x00${line}`)));
    for (const leaf of leaves) {
      const record = JSON.parse(nextLine(reading));
      if (opening && seq === first) {
        yield* checkOpening(opening, record);
        head = record.prev;
      }
      const fits = record.seq === seq && record.prev === head && record.log === seal.logId && record.session === seal.sessionId;
      need(fits, `the chain of session ${seal.sessionId} breaks at record ${seq}`);
      addToAccount(account, record);
      reading.visit?.(record, part, reading.read / reading.lines.length);
      head = toHex(leaf);
      seq++;
    }
  }
  need(head === seal.head, `session ${seal.sessionId} is not what was sealed`);
  return seal.length - first + 1;
}

/**
 * Checks one machine's bundle, and throws the first problem.
 * @param {Reading} reading
 * @param {number} part
 */
function* checkPart(reading, part) {
  const { manifest, pinned, seen } = reading;
  const listed = manifest?.lists.part[part];
  /** @type {string[]} */
  const outline = [];
  const nextOfOutline = () => outline[outline.push(nextLine(reading)) - 1];
  const header = readExactly(nextOfOutline(), ({ bundle, checkpoint, export: id, logs, opening: o, signers }) => {
    return { bundle, checkpoint, export: id, logs, opening: o && { field: o.field, key: o.key, seq: o.seq, sha256: o.sha256 }, signers };
  }, ['logs', 'signers']);
  const { opening } = header;
  need(header.bundle === 'tacet.v1' && (header.logs > 0 || manifest) && header.signers > 0, 'this is not a tacet bundle');
  need(opening === undefined || (opening.seq > 0 && header.logs === 1), 'a disclosure opens one log');
  need(header.export === manifest?.id, 'a part belongs to a manifest that is not here');
  const checkpoint = readCheckpoint(header.checkpoint);

  const nextSigner = entryReader(nextOfOutline, checkpoint);
  const adoption = yield* nextSigner('ledger.signer.adopted');
  /** @type {Signer} */
  let current = { name: `tacet/${adoption.log}`, key: fromHex(adoption.data.key) };
  const signers = [(yield* spell(current, 1)).text];
  while (signers.length < header.signers) {
    current = yield* follow(current, yield* nextSigner('ledger.signer.rotated'));
    signers.unshift((yield* spell(current, 1)).text);
  }
  need(checkpoint.origin === current.name && (yield* isSignedBy(checkpoint, signers[0])), "the checkpoint lacks its signer's good signature");
  const witnessed = pinned !== undefined && (yield* readKey(pinned)).isWitness &&
    (manifest?.byWitness ? pinned === manifest.signer && listed?.cosignedAt !== undefined : yield* isSignedBy(checkpoint, pinned));
  need(pinned === undefined || witnessed || signers.includes(pinned), 'the key given neither leads to the signer nor cosigned the checkpoint');
  need(!manifest || manifest.byWitness || (manifest.signer === signers[0] && part === 0), "the manifest is not signed by the part's signer");

  const nextSeal = entryReader(nextOfOutline, checkpoint);
  let records = 0;
  for (let log = 0; log < header.logs; log++) {
    const seal = (yield* nextSeal('ledger.session.sealed')).data;
    const name = `${checkpoint.origin} ${seal.logId}`;
    need(!seen.has(name), `session ${seal.sessionId} is there twice`);
    seen.add(name);
    /** @type {Account} */
    const account = { seal, part, times: [], actors: new Set(), gaps: [], commits: [] };
    reading.accounts.push(account);
    records += yield* checkLog(reading, account, opening);
  }

  const asListed = listed?.outline === (yield* hashOfLines(outline)) && listed.sessions === header.logs && !opening;
  need(!manifest || asListed, 'a part is not the one that the manifest lists in its place');
  return {
    sessions: header.logs,
    records,
    signer: signers[0],
    authenticated: pinned !== undefined,
    witnessed,
    signerReset: adoption.data.reason,
    opening: opening && { seq: opening.seq, field: opening.field, sha256: opening.sha256 },
  };
}

/**
 * As `tacet verify --json` gives it, for a file that has passed.
 * @param {Manifest} manifest
 * @param {Reading} reading
 */
function describe({ id, at, signer, byWitness, scope, lists }, { accounts, pinned }) {
  const authenticated = byWitness ? signer === pinned : pinned !== undefined;
  const { part: parts, left_out: leftOut, erasure: erasures, hold: holds, finding: findings, gap: gaps, commit: commits } = lists;
  const summary = { id, at, signer, authenticated, parts: parts.length, sessions: accounts.length };
  if (!scope) return { ...summary, missing: lists.missing, scope: null };
  return {
    ...summary,
    gaps: gaps.length,
    commits: commits.length,
    leftOut: leftOut.length,
    ...(scope.named ? {} : { erasures: erasures.length, holds: holds.length, findings: findings.length }),
    missing: lists.missing,
    scope: { ...scope, people: lists.person },
    checked: { sessions: lists.session, gaps, commits },
    stated: { parts, leftOut, erasures, holds, findings, outsideReviews: lists.outside_review },
  };
}

/**
 * @param {Uint8Array} bytes
 * @param {string} [pinned]
 * @param {Visitor} [visit]
 * @returns {Steps<Record<string, any>>}
 */
function* check(bytes, pinned, visit) {
  for (let start = 0; start < bytes.length;) {
    const newline = bytes.indexOf(10, start);
    const end = newline < 0 ? bytes.length : newline;
    need(end - start < LINE_LIMIT_BYTES, 'a line is 1 MiB or longer');
    start = end + 1;
  }
  const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  const lines = text.split('\n').map((line) => /[^ \t\r](?:.*[^ \t\r])?/s.exec(line)?.[0] ?? '').filter(Boolean);
  need(/^\{"(?:bundle|manifest)":"tacet\.v1",/.test(lines[0]), "this is not a bundle in tacet's own format");
  /** @type {Reading} */
  const reading = { lines, read: 0, pinned, visit, seen: new Set(), accounts: [] };
  const signed = lines[0].startsWith('{"manifest"') ? (reading.manifest = yield* readManifest(reading)) : undefined;
  const parts = [yield* checkPart(reading, 0)];
  while (reading.read < lines.length) parts.push(yield* checkPart(reading, parts.length));
  need(!signed || signed.lists.part.length === parts.length, 'a part that the manifest lists is missing');
  if (signed) checkClaims(signed, reading.accounts);
  const manifest = signed ? describe(signed, reading) : null;
  if (parts.length === 1) return { ok: true, ...parts[0], manifest };
  need(parts.every((part) => !part.opening), 'a disclosure stands alone');
  const sum = (/** @type {'sessions' | 'records'} */ count) => parts.reduce((total, part) => total + part[count], 0);
  const witnessed = parts.every((part) => part.witnessed);
  return { ok: true, sessions: sum('sessions'), records: sum('records'), authenticated: pinned !== undefined, witnessed, manifest, parts };
}

/** @param {unknown} error */
function failure(error) {
  const named = error instanceof Error && error.constructor === Error;
  return { ok: false, problem: named ? error.message : 'a line is not the UTF-8 JSON that belongs there' };
}

/** @type {Engine} */
const webCrypto = {
  sha256: async (messages) => (await Promise.all(messages.map((message) => crypto.subtle.digest('SHA-256', message)))).map((hash) => new Uint8Array(hash)),
  hmac: async (key, message) => {
    const secret = await crypto.subtle.importKey('raw', key, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
    return new Uint8Array(await crypto.subtle.sign('HMAC', secret, message));
  },
  verify: async (key, message, signature) =>
    crypto.subtle.verify('Ed25519', await crypto.subtle.importKey('raw', key, 'Ed25519', false, ['verify']), signature, message),
};

/**
 * `verifyBundle`, for a browser.
 * @param {Uint8Array} bytes
 * @param {string} [pinned]
 * @param {Visitor} [visit]
 * @returns {Promise<Record<string, any>>}
 */
async function verifyWithWebCrypto(bytes, pinned, visit) {
  try {
    const steps = check(bytes, pinned, visit);
    let step = steps.next();
    while (!step.done) step = steps.next(await step.value(webCrypto));
    return step.value;
  } catch (error) {
    return failure(error);
  }
}

const node = { crypto: require('node:crypto'), fs: require('node:fs') };

/** @type {Engine} */
const nodeCrypto = {
  sha256: (messages) => messages.map((message) => node.crypto.createHash('sha256').update(message).digest()),
  hmac: (key, message) => node.crypto.createHmac('sha256', key).update(message).digest(),
  verify: (key, message, signature) => {
    const jwk = { kty: 'OKP', crv: 'Ed25519', x: Buffer.from(key).toString('base64url') };
    return node.crypto.verify(null, message, node.crypto.createPublicKey({ format: 'jwk', key: jwk }), signature);
  },
};

/**
 * @param {Uint8Array} bytes
 * @param {string} [pinned] A verifier key. Without it the signer is unauthenticated.
 * @returns {Record<string, any>}
 */
function verifyBundle(bytes, pinned) {
  try {
    const steps = check(bytes, pinned);
    let step = steps.next();
    while (!step.done) step = steps.next(step.value(nodeCrypto));
    return step.value;
  } catch (error) {
    return failure(error);
  }
}

function main() {
  const { fs } = node;
  const isFile = (/** @type {string} */ name) => fs.existsSync(name) && fs.statSync(name).isFile();
  const [path, key, ...extra] = process.argv.slice(2);
  if (!path || extra.length > 0 || !isFile(path)) {
    console.error('usage: node verify-bundle.js FILE [VKEY]');
    return 2;
  }
  const pinned = (key && isFile(key) ? fs.readFileSync(key, 'utf8') : key)?.trim();
  if (pinned !== undefined && !KEY.test(pinned)) {
    console.error('VKEY must be the line that `tacet key show` or `tacet serve vkey` prints, or a UTF-8 file that holds only that');
    return 2;
  }
  if (fs.statSync(path).size > MOST_BYTES) {
    console.error('this verifier reads at most 500 MiB; use `tacet verify`, or export fewer sessions');
    return 2;
  }
  const verdict = verifyBundle(fs.readFileSync(path), pinned);
  console.log(JSON.stringify(verdict, null, 2));
  if (verdict.ok && !pinned) console.error('The signer is unauthenticated: anyone can make a key. Give the one you trust.');
  return verdict.ok ? 0 : 1;
}

module.exports = { verifyBundle, verifyWithWebCrypto, KEY, MOST_BYTES };
if (require.main === module) process.exitCode = main();
