// Folds records into sessions and calls by the rules of store/session.cpp, so that the figures are those of `tacet report`.
'use strict';

/** @import { Entry } from '../../../scripts/verify-bundle.js' */
/**
 * @typedef {object} Call
 * @property {number} seq
 * @property {string} at
 * @property {string} tool
 * @property {string} status
 * @property {number} risk Its place in `RISKS`, or -1.
 * @property {string[]} reasons With the team's labels.
 * @property {boolean} recovered
 * @property {string} [input]
 * @property {boolean} [routine]
 * @property {boolean} [requested]
 * @property {boolean} [answered]
 * @property {Call} [earlier] The last call that had the same id.
 */

const RISKS = ['create', 'update', 'config', 'permission', 'delete', 'destructive'];
const LEAST_RISKY = RISKS.indexOf('config');
const OWN_WORK = ['edit', 'scan'];
const COUNTER_ID = /^hmac-sha256:|(?:^|:|call_|tool_)\d{1,4}$/;

/** @param {Call} call */
const isRisky = (call) => call.reasons.length > 0 || (call.risk >= LEAST_RISKY && !call.routine);

/**
 * The call that a request repeats, if it does.
 * @param {Call} last
 * @param {Entry['data']} data
 */
function callOfRequest(last, { toolCallId, input }) {
  const repeats = last.earlier || COUNTER_ID.test(toolCallId);
  const another = (repeats && last.requested && last.answered) || (!last.recovered && last.input && input && last.input !== input);
  return another ? undefined : last;
}

/**
 * @param {Call} last
 * @param {Entry['data']} data
 */
function callOfOutcome(last, { input, recovered }) {
  const open = !last.answered || last.status === 'unknown';
  /** @type {Call | undefined} */
  let call = last;
  for (let tried = 0; call && tried < 64; call = call.earlier, tried++) {
    if (call.input === input && (!open || !call.answered)) return call;
  }
  return !open && !last.requested && last.input && input && !last.recovered && !recovered ? undefined : last;
}

class Session {
  /** @type {Call[]} */ calls = [];
  /** @type {{seq: number, at: string, reason: string}[]} */ gaps = [];
  /** @type {{at: string, commit: string}[]} */ commits = [];
  /** @type {Map<string, Call>} */ #byId = new Map();
  actor = '';
  client = '';
  first = '';
  last = '';
  records = 0;
  ended = false;
  #apiErrors = 0;
  /** Whether a hook saw any of it. The others were taken from a transcript or another recorder. */
  hooked = false;

  /**
   * @param {string} id
   * @param {number} part
   */
  constructor(id, part) {
    this.id = id;
    this.part = part;
  }

  /** Its failed and refused calls, and the turns that an API error ended. */
  get errors() {
    return this.calls.filter(({ status }) => status === 'failed' || status === 'refused').length + this.#apiErrors;
  }

  /** @param {Entry} record */
  add(record) {
    const { action, seq } = record;
    const data = record.data ?? {};
    const at = String(data.recovered?.at ?? record.at);
    // An imported session's log is opened long after the session ran.
    if (++this.records === 1 || (this.records === 2 && data.recovered)) this.first = this.last = at;
    if (!data.inherited && at < this.first) this.first = at;
    if (!data.inherited && at > this.last) this.last = at;
    this.hooked ||= this.records > 1 && !data.recovered;
    switch (action) {
      case 'evidence.log.opened':
        this.client = data.runtime ?? '';
        this.actor = data.actorId;
        break;
      case 'agent.session.started':
        this.actor = data.actorId;
        this.ended = false;
        break;
      case 'agent.prompt.recorded':
        this.ended &&= Boolean(data.recovered);
        break;
      case 'agent.turn.ended':
        if (data.error) this.#apiErrors++;
        break;
      case 'agent.session.ended':
        this.ended = true;
        break;
      case 'evidence.gap.recorded':
        this.gaps.push({ seq, at, reason: data.reason });
        break;
      case 'change.commit.created':
        if (!this.commits.some(({ commit }) => commit === data.commit)) this.commits.push({ at, commit: data.commit });
        break;
      case 'agent.tool.requested':
        this.#describe(callOfRequest, seq, at, data).requested = true;
        break;
      case 'agent.tool.called':
        this.#describe(callOfOutcome, seq, at, data, data.status).answered = true;
        break;
      case 'agent.task.notified':
        this.#settle(this.#byId.get(data.toolCallId), data.status);
        break;
      case 'change.files.changed':
        this.#addChange(this.#byId.get(data.toolCallId), data);
    }
  }

  /**
   * @param {Call | undefined} call
   * @param {string} [status]
   */
  #settle(call, status) {
    if (call?.status === 'unknown' && status) call.status = status;
  }

  /**
   * @param {Call | undefined} call
   * @param {Entry['data']} data
   */
  #addChange(call, { routine, risk, source }) {
    if (!call) return;
    if (routine && call.risk < LEAST_RISKY && !isRisky(call)) call.routine = true;
    if (OWN_WORK.includes(source)) call.risk = Math.max(call.risk, RISKS.indexOf(risk));
  }

  /**
   * @param {(last: Call, data: Entry['data']) => Call | undefined} find
   * @param {number} seq
   * @param {string} at
   * @param {Entry['data']} data
   * @param {string} [status]
   */
  #describe(find, seq, at, data, status) {
    const id = String(data.toolCallId);
    const earlier = this.#byId.get(id);
    let call = earlier && find(earlier, data);
    if (!call) {
      call = { seq, at, tool: String(data.tool), status: 'unknown', risk: -1, reasons: [], recovered: Boolean(data.recovered), earlier };
      this.calls.push(call);
      this.#byId.set(id, call);
      if (earlier) this.#byId.set(`${id.replace(/\[[^[]*\]$/, '')}[${seq}]`, call);
    }
    call.input ??= data.input;
    if (call.tool.startsWith('hmac-sha256:')) call.tool = String(data.tool);
    call.risk = Math.max(call.risk, RISKS.indexOf(data.risk));
    call.reasons = [...new Set(call.reasons.concat(data.reasons ?? [], data.labels ?? []))];
    call.routine = (call.routine || data.routine) && call.reasons.length === 0;
    this.#settle(call, status);
    return call;
  }
}

module.exports = { Session, RISKS, isRisky };
