// A scripted Responses API: each request gets the next reply, a list of output items.
const { startServer, sendJson, sendEvent } = require('./sse-server');

/** @import { CodexScenario, Json } from './types' */

/**
 * input_tokens includes the cached tokens, and output_tokens the reasoning tokens.
 * @param {number} n
 */
function usageFor(n) {
  const input_tokens = 9000 + 300 * n;
  const output_tokens = 80 + 11 * n;
  return {
    input_tokens,
    input_tokens_details: { cached_tokens: 8000 + 256 * n },
    output_tokens,
    output_tokens_details: { reasoning_tokens: 20 + n },
    total_tokens: input_tokens + output_tokens,
  };
}

/**
 * @param {CodexScenario} scenario
 * @param {string} logFile
 */
async function startMockOpenAI({ replies, subagentReplies = [] }, logFile) {
  const mainQueue = structuredClone(replies);
  const subagentQueue = structuredClone(subagentReplies);
  const toolCalls = new Map();
  /** @type {{id: string, usage: Json}[]} */
  const responses = [];

  const server = await startServer(logFile, (pathname, body, response) => {
    if (pathname !== '/v1/responses') return sendJson(response, 404, {});
    for (const item of body.input) {
      const call = item.type?.endsWith('_output') && toolCalls.get(item.call_id);
      if (call) call.resultStart ??= (typeof item.output === 'string' ? item.output : JSON.stringify(item.output)).slice(0, 300);
    }

    const n = responses.length + 1;
    const id = `resp_mock${String(n).padStart(4, '0')}`;
    const usage = usageFor(n);
    responses.push({ id, usage });
    const queue = body.client_metadata?.['x-openai-subagent'] === 'collab_spawn' ? subagentQueue : mainQueue;
    const reply = queue.shift() ?? [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'OK.' }] }];

    response.writeHead(200, { 'content-type': 'text/event-stream' });
    sendEvent(response, 'response.created', { response: { id } });
    // The API has no error flag on tool output, so the script states the outcome it expects.
    for (const [output_index, { expectedOutcome, ...item }] of reply.entries()) {
      item.id = `item_mock${n}_${output_index}`;
      if (item.type.endsWith('_call')) {
        item.call_id = `call_mock${String(toolCalls.size + 1).padStart(4, '0')}`;
        toolCalls.set(item.call_id, { id: item.call_id, tool: item.name, input: item.arguments ?? item.input, expectedOutcome });
      }
      sendEvent(response, 'response.output_item.done', { output_index, item });
    }
    sendEvent(response, 'response.completed', { response: { id, usage } });
    response.end();
  });

  return { ...server, responses, toolCalls, unusedReplies: () => mainQueue.length + subagentQueue.length };
}

module.exports = { startMockOpenAI };
