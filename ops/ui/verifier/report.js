// The period's report: first what the verified records show, and then what rests on the signer's word.
'use strict';

const { card, counted, element, short, table, time } = require('./elements.js');
const { RISKS, isRisky } = require('./sessions.js');

/** @import { Statement } from '../../../scripts/verify-bundle.js' */
/** @typedef {InstanceType<typeof import('./sessions.js').Session>} Session */

/** @type {Map<string, string>} */
const CAUSES = new Map(Object.entries({
  left_out: 'Sessions that could not be exported',
  unsealed: "Records that followed a session's last seal",
  not_sealed: 'It has no seal',
  not_cosigned: 'The server has not cosigned it',
  erased_but_present: 'It was erased, and came back',
  undelivered: 'Records that have not reached the server',
  deleted: 'Sessions whose logs are lost',
  erased: 'Sessions that were erased on request',
  pruned: 'Sessions that were erased for their age',
  unrecorded: 'Sessions that ran and were never recorded',
  server_restored: 'The server was restored from a backup',
  machine_gone: 'Machines whose folders are gone from the server',
  put_back: 'Machines that may have delivered more than the server now holds',
  ledger_damaged: 'A ledger is damaged or gone, so a lost session could go unnoticed',
  cut: 'Records that were cut from their logs',
  edited: 'Logs that were changed after they were written',
  unreadable: 'Records that are damaged, or from a later version of tacet',
  other_link_key: 'Sessions that could not be searched for the person',
  misdated: 'Sessions that were dated by a wrong clock, so that the period may leave them out',
  dropped: 'Sessions that went on after they were pruned',
  gap: 'Gaps that could hide what an agent did',
  unscanned: 'Sessions with shell calls whose changes were not scanned',
  repeated: 'Sessions with two logs that overlap',
}));

/** @param {string} word */
const plain = (word) => String(word).replaceAll('_', ' ');

/** @param {string} cause */
const causeOf = (cause) => CAUSES.get(cause) ?? plain(cause);

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} countOf
 */
const sum = (items, countOf) => items.reduce((total, item) => total + countOf(item), 0);

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 * @returns {[string, T[]][]} The largest first.
 */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return [...groups].sort(([, a], [, b]) => b.length - a.length);
}

/** @type {(a: {at: string}, b: {at: string}) => number} */
const newestFirst = (a, b) => Number(a.at < b.at) - Number(a.at > b.at);

/** @param {Statement} [manifest] */
function scopeOf(manifest) {
  if (!manifest?.scope) return 'The export does not say how its sessions were chosen.';
  const { named, party, people, tenantId, since, until } = manifest.scope;
  if (named) return `Sessions that were named one by one, exported at ${time(manifest.at)} UTC.`;
  const ids = people.slice(0, 5).map((/** @type {Statement} */ person) => short(person.actorId)).join(', ');
  const whose = party ? ` of one ${party} (${ids}${people.length > 5 ? ', …' : ''})` : '';
  const period = `${since ? `from ${time(since)} ` : ''}until ${time(until < manifest.at ? until : manifest.at)}`;
  return `The sessions${whose}${tenantId ? ` in the tenant ${tenantId}` : ''} that were active ${period} UTC. Each counts whole, but risky calls, commits, gaps and findings are only those of the period. Exported at ${time(manifest.at)} UTC.`;
}

/**
 * @param {Session[]} sessions
 * @param {(session: Session) => string} personOf
 * @param {Statement} scope
 */
function recordCards(sessions, personOf, { since, until }) {
  /** @param {{at: string}} event */
  const inPeriod = ({ at }) => (!since || at >= since) && (!until || at < until);
  /** @type {(all: {at: string}[], noun: string) => HTMLElement | false} */
  const outside = (all, noun) => {
    const others = all.length - all.filter(inPeriod).length;
    return others > 0 && element('p.note', `Not listed: ${counted(others, noun)} of these sessions from outside the period.`);
  };
  const within = since || until ? ' in the period' : '';
  const calls = sessions.flatMap((session) => session.calls.map((call) => ({ ...call, session })));
  const allRisky = calls.filter(isRisky);
  const allCommits = sessions.flatMap((session) => session.commits.map((commit) => ({ ...commit, session })));
  const allGaps = sessions.flatMap((session) => session.gaps.map((gap) => ({ ...gap, session })));
  const risky = allRisky.filter(inPeriod).sort((a, b) => b.risk - a.risk || newestFirst(a, b));
  const commits = allCommits.filter(inPeriod).sort(newestFirst);
  const gaps = allGaps.filter(inPeriod).sort(newestFirst);
  const people = grouped(sessions, personOf);
  const figures = { Sessions: sessions.length, People: people.length, 'Tool calls': calls.length, Errors: sum(sessions, (s) => s.errors), 'Risky calls': risky.length, Commits: commits.length, Gaps: gaps.length };
  /** @type {(some: {status: string}[], status: string) => number} */
  const ending = (some, status) => some.filter((call) => call.status === status).length;
  return [
    element('section', element('dl.tiles', ...Object.entries(figures).map(([name, count]) => element('div', element('dt', name), element('dd', count))))),
    card('Who', table(['Person', 'Clients', 'Sessions', 'Calls', 'Errors'], people, ([person, own]) =>
      [short(person), [...new Set(own.map((s) => s.client))].join(', '), own.length, sum(own, (s) => s.calls.length), sum(own, (s) => s.errors)], ''),
    element('p.note', "A person's id is a setting of their machine. In a server's export it is the server's word, by the key that delivered the records.")),
    card('Tools', table(['Tool', 'Calls', 'Succeeded', 'Failed', 'Refused', 'Outcome not seen'], grouped(calls, (call) => call.tool), ([tool, own]) =>
      [short(tool), own.length, ...['succeeded', 'failed', 'refused', 'unknown'].map((status) => ending(own, status))], 'The records hold no call.')),
    card('Risky calls', table(['Time (UTC)', 'Person', 'Tool', 'Class', 'Reasons', 'Outcome', 'Session', 'Record'], risky, (call) =>
      [time(call.at), short(personOf(call.session)), short(call.tool), RISKS[call.risk], call.reasons.map(plain).join(', '), call.status, short(call.session.id), call.seq],
    `The records mark no call as risky${within}.`), outside(allRisky, 'risky call')),
    card('Commits', table(['Time (UTC)', 'Commit', 'Person', 'Session'], commits, ({ at, commit, session }) =>
      [time(at), element('code', commit), short(personOf(session)), short(session.id)], `The records show no commit${within}.`), outside(allCommits, 'commit')),
    card('Gaps', table(['Time (UTC)', 'What tacet could not observe', 'Session', 'Record'], gaps, ({ at, reason, session, seq }) =>
      [time(at), plain(reason), short(session.id), seq], `The records note nothing that tacet could not observe${within}.`), outside(allGaps, 'gap')),
    card('Sessions', table(['Session', 'Started (UTC)', 'Client', 'Person', 'Calls', 'Errors', 'Gaps', 'Ended'],
      [...sessions].sort((a, b) => newestFirst({ at: a.first }, { at: b.first })), (s) =>
        [short(s.id), time(s.first), s.client, short(personOf(s)), s.calls.length, s.errors, s.gaps.length, !s.hooked && s.records > 1 ? 'imported' : s.ended ? 'yes' : 'no'], '')),
  ];
}

/** @param {Statement} manifest */
function actCards({ scope, stated: { findings, erasures, holds } }) {
  if (scope.named) return [element('p', 'An export of named sessions states no findings, erasures or holds.')];
  /** @type {(finding: Statement) => string} */
  const reviewOf = ({ reviewedAt, reviewedBy, note }) => (reviewedAt ? `${time(reviewedAt)}${reviewedBy ? ` by ${short(reviewedBy)}` : ''}: ${note ?? ''}` : 'Open');
  /** @type {(hold: Statement) => string} */
  const coverOf = ({ sessionId, subjectId }) => (sessionId ? `session ${short(sessionId)}` : subjectId ? `person ${short(subjectId)}` : 'every session');
  /** @type {(act: Statement) => string} */
  const placeOf = ({ machineId }) => (machineId ? ` on machine ${machineId}` : '');
  const openFirst = [...findings].sort((a, b) => Number('reviewedAt' in a) - Number('reviewedAt' in b) || newestFirst(a, b));
  return [
    card('Findings and their reviews', table(['Time (UTC)', 'Rule', 'Subject', 'Session', 'Record', 'Times', 'Review'], openFirst, (finding) =>
      [time(finding.at), plain(finding.rule), short(finding.subject), short(finding.sessionId), finding.seq, finding.count, reviewOf(finding)], 'The signer states no finding.'),
    element('p.note', 'A call counts even if it was refused or failed. ', scope.policy ? `Under the policy file whose SHA-256 is ${scope.policy}.` : "Under tacet's default policy.")),
    card('Erasures', table(['Time (UTC)', 'Session', 'Cause', 'By', 'Reason'], erasures, (/** @type {Statement} */ erasure) =>
      [time(erasure.at), short(erasure.sessionId) + placeOf(erasure), erasure.cause, short(erasure.actorId), erasure.reason], 'The signer lists no erasure.'),
    scope.unplacedErasures > 0 && element('p', `Not listed: ${counted(scope.unplacedErasures, 'erasure')} of sessions that may have been in the scope.`)),
    card('Holds', table(['Placed (UTC)', 'Covers', 'By', 'Reason', 'Released (UTC)'], holds, (/** @type {Statement} */ hold) =>
      [time(hold.at), coverOf(hold) + placeOf(hold), short(hold.actorId), hold.reason, hold.releasedAt ? time(hold.releasedAt) : 'Not in the period'], 'The signer states no hold.')),
  ];
}

/** @param {Statement} manifest */
function statedCards(manifest) {
  const { leftOut = [], parts = [] } = manifest.stated ?? {};
  const machines = parts.filter((/** @type {Statement} */ part) => part.machineId);
  return [
    element('header', element('h1', "On the signer's word"), element('p.note', 'This is signed, and so unchanged since the export. The records cannot show whether it is true or complete.')),
    card('Missing or left out', table(['Cause', 'Session', 'Machine', 'Cases', 'Records', 'Dealt with by an operator'], manifest.missing, (/** @type {Statement} */ lack) =>
      [causeOf(lack.cause), short(lack.sessionId), lack.machineId, lack.doubts, lack.records, lack.closed ? 'yes' : 'no'], 'The signer states nothing as missing.'),
    leftOut.length > 0 && table(['Session left out', 'Machine', 'Why'], leftOut, (/** @type {Statement} */ one) => [short(one.sessionId), one.machineId, causeOf(one.cause)], '')),
    ...(manifest.scope ? actCards(manifest) : []),
    machines.length > 0 && card('Machines', table(['Machine', 'Tenant', 'Person', 'Sessions', 'Cosigned (UTC)'], machines, (/** @type {Statement} */ part) =>
      [part.machineId, part.tenantId, short(part.actorId), part.sessions, part.cosignedAt ? time(part.cosignedAt) : 'no'], '')),
  ];
}

/**
 * @param {Session[]} sessions From a file that has verified.
 * @param {Statement | undefined} manifest If the key vouches for it.
 */
function reportOf(sessions, manifest) {
  const print = element('button', 'Print');
  print.addEventListener('click', () => window.print());
  /** @param {Session} session */
  const personOf = (session) => manifest?.stated?.parts[session.part].actorId ?? session.actor;
  return element('div', element('header', print, element('h1', 'Evidence report on AI coding agents'), element('p.note', scopeOf(manifest))),
    ...recordCards(sessions, personOf, manifest?.scope ?? {}), ...(manifest ? statedCards(manifest) : []));
}

module.exports = { reportOf };
