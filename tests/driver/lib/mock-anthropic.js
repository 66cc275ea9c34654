// A scripted Messages API. `threads` maps a trigger string to a list of replies: a request is
// answered from the thread whose trigger appears last in its user text, so the main agent and
// each subagent follow their own script. A reply is a list of content blocks, or {status, error}.
const { setTimeout: sleep } = require('node:timers/promises');
const { startServer, sendJson, sendEvent } = require('./sse-server');

/** @import { ClaudeScenario, Json } from './types' */

const COMPACTION_REQUEST = /summary of (the|this) conversation/i;

/** @type {(message: Json) => Json[]} */
const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
/** @param {Json} message */
const textOf = (message) => blocksOf(message).map((block) => block.text ?? '').join('\n');

/**
 * Distinct for every response, so that counting one twice always changes the total.
 * @param {number} n
 */
const usageFor = (n) => ({
  input_tokens: 3 + n,
  cache_creation_input_tokens: 400 + 7 * n,
  cache_read_input_tokens: 12000 + 450 * n,
  output_tokens: 80 + 11 * n,
});

/**
 * @param {ClaudeScenario} scenario
 * @param {string} logFile
 */
async function startMockAnthropic({ threads, summary = 'Nothing notable.', blockGapMs = 15 }, logFile) {
  const queues = new Map(Object.entries(structuredClone(threads)));
  const toolCalls = new Map();
  /** @type {{id: string, thread: string, blocks: number, usage: Record<string, number>}[]} */
  const responses = [];

  /** @param {Json} body */
  function nextReply(body) {
    /** @type {Json[]} */
    const messages = body.messages;
    const userTexts = messages.filter((message) => message.role === 'user').map(textOf);
    if (COMPACTION_REQUEST.test(userTexts.at(-1) ?? '')) {
      return { thread: 'compaction', reply: [{ type: 'text', text: `<summary>${summary}</summary>` }] };
    }
    const text = userTexts.join('\n');
    const [thread] = [...queues.keys()]
      .filter((trigger) => text.includes(trigger))
      .sort((a, b) => text.lastIndexOf(b) - text.lastIndexOf(a));
    const reply = body.tools?.length > 0 ? queues.get(thread)?.shift() : undefined;
    return reply ? { thread, reply } : { thread: 'unscripted', reply: [{ type: 'text', text: 'OK.' }] };
  }

  /**
   * Outcomes come from what the client reports back to the model, not from hooks or transcripts.
   * @param {Json} body
   */
  function noteToolResults(body) {
    for (const block of body.messages.flatMap(blocksOf)) {
      const call = block.type === 'tool_result' && toolCalls.get(block.tool_use_id);
      if (!call || call.outcome !== 'no result') continue;
      call.outcome = block.is_error ? 'error' : 'ok';
      call.resultStart = textOf({ content: block.content ?? '' }).slice(0, 200);
    }
  }

  /**
   * @param {import('node:http').ServerResponse} response
   * @param {number} index
   * @param {Json} block
   */
  async function streamBlock(response, index, block) {
    /** @type {(start: Json, ...deltas: Json[]) => void} */
    const emit = (start, ...deltas) => {
      sendEvent(response, 'content_block_start', { index, content_block: { ...block, ...start } });
      for (const delta of deltas) sendEvent(response, 'content_block_delta', { index, delta });
      sendEvent(response, 'content_block_stop', { index });
    };
    if (block.type === 'text') {
      emit({ text: '' }, { type: 'text_delta', text: block.text });
    } else if (block.type === 'thinking') {
      emit({ thinking: '', signature: '' }, { type: 'thinking_delta', thinking: block.thinking },
        { type: 'signature_delta', signature: 'bW9jaw==' });
    } else {
      emit({ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) });
    }
    await sleep(blockGapMs);
  }

  const server = await startServer(logFile, async (pathname, body, response) => {
    if (pathname === '/v1/messages/count_tokens') {
      return sendJson(response, 200, { input_tokens: Math.ceil(JSON.stringify(body).length / 4) });
    }
    if (pathname !== '/v1/messages') return sendJson(response, 404, {});
    noteToolResults(body);
    const { thread, reply } = nextReply(body);
    if ('error' in reply) return sendJson(response, reply.status, { type: 'error', error: reply.error });

    const n = responses.length + 1;
    const id = `msg_mock${String(n).padStart(4, '0')}`;
    const usage = usageFor(n);
    responses.push({ id, thread, blocks: reply.length, usage });
    const uses = reply.filter((block) => block.type === 'tool_use');
    for (const use of uses) {
      const { expectedOutcome } = use;
      delete use.expectedOutcome;
      use.id = `toolu_mock${String(toolCalls.size + 1).padStart(4, '0')}`;
      toolCalls.set(use.id, { id: use.id, thread, tool: use.name, input: use.input, outcome: 'no result', expectedOutcome });
    }
    const message = { id, type: 'message', role: 'assistant', model: body.model, stop_sequence: null };
    const stop_reason = uses.length > 0 ? 'tool_use' : 'end_turn';
    if (!body.stream) return sendJson(response, 200, { ...message, content: reply, stop_reason, usage });

    // As in the real API, the final output_tokens only arrives in message_delta.
    const cache_creation = { ephemeral_5m_input_tokens: usage.cache_creation_input_tokens, ephemeral_1h_input_tokens: 0 };
    const firstUsage = { ...usage, output_tokens: 1, cache_creation, service_tier: 'standard' };
    response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': id.replace('msg', 'req') });
    sendEvent(response, 'message_start', { message: { ...message, content: [], stop_reason: null, usage: firstUsage } });
    for (const [index, block] of reply.entries()) await streamBlock(response, index, block);
    sendEvent(response, 'message_delta', { delta: { stop_reason, stop_sequence: null }, usage });
    sendEvent(response, 'message_stop');
    response.end();
  });

  return { ...server, responses, toolCalls, unusedReplies: () => [...queues.values()].flat().length };
}

/**
 * Adds up the usage of all responses, member by member.
 * @param {{usage: Record<string, number>}[]} responses
 */
function totalUsage(responses) {
  /** @type {Record<string, number>} */
  const tokens = {};
  for (const [name, count] of responses.flatMap(({ usage }) => Object.entries(usage))) {
    tokens[name] = (tokens[name] ?? 0) + count;
  }
  return tokens;
}

module.exports = { startMockAnthropic, totalUsage };
