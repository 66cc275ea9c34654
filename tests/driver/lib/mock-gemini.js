// A scripted Gemini API. It takes the same `threads` of the same blocks as mock-anthropic.js.
const { startServer, sendJson } = require('./sse-server');

/** @import { Json, SharedScenario } from './types' */

/**
 * promptTokenCount includes the cached tokens; candidatesTokenCount excludes the thoughts.
 * @param {number} n
 */
function usageFor(n) {
  const [promptTokenCount, candidatesTokenCount, thoughtsTokenCount] = [9000 + 300 * n, 80 + 11 * n, 20 + n];
  return {
    promptTokenCount,
    cachedContentTokenCount: 8000 + 256 * n,
    candidatesTokenCount,
    thoughtsTokenCount,
    totalTokenCount: promptTokenCount + candidatesTokenCount + thoughtsTokenCount,
  };
}

/**
 * @param {SharedScenario} scenario
 * @param {string} logFile
 */
async function startMockGemini({ threads }, logFile) {
  const queues = new Map(Object.entries(structuredClone(threads)));
  const toolCalls = new Map();
  /** @type {{id: string, thread: string, model: string, blocks: number, usage: Record<string, number>}[]} */
  const responses = [];

  /** @param {Json} body */
  function nextReply(body) {
    /** @type {Json[]} */
    const contents = body.contents;
    const parts = contents.filter(({ role }) => role === 'user').flatMap((content) => content.parts);
    const text = parts.map((part) => part.text ?? '').join('\n');
    const [thread] = [...queues.keys()]
      .filter((trigger) => text.includes(trigger))
      .sort((a, b) => text.lastIndexOf(b) - text.lastIndexOf(a));
    const reply = body.tools?.[0]?.functionDeclarations?.length > 0 ? queues.get(thread)?.shift() : undefined;
    if (reply) return { thread, reply };
    const wantsJson = body.generationConfig?.responseMimeType === 'application/json';
    return { thread: 'unscripted', reply: [{ type: 'text', text: wantsJson ? '{}' : 'OK.' }] };
  }

  /**
   * Outcomes come from what the client reports back to the model, not from hooks or transcripts.
   * @param {Json} body
   */
  function noteToolResults(body) {
    for (const { functionResponse } of body.contents.flatMap((/** @type {Json} */ content) => content.parts)) {
      const call = toolCalls.get(/call_mock\d+/.exec(functionResponse?.id)?.[0]);
      if (!call || call.outcome !== 'no result') continue;
      const { error, output } = functionResponse.response;
      call.outcome = error ? 'error' : 'ok';
      const result = error ?? output ?? functionResponse.response;
      call.resultStart = (typeof result === 'string' ? result : JSON.stringify(result)).slice(0, 200);
    }
  }

  /**
   * @param {Json} block
   * @param {string} thread
   */
  function toPart(block, thread) {
    if (block.type === 'text') return { text: block.text };
    if (block.type === 'thinking') return { text: `**Plan**\n${block.thinking}`, thought: true };
    const id = `call_mock${String(toolCalls.size + 1).padStart(4, '0')}`;
    const { name, input, expectedOutcome } = block;
    toolCalls.set(id, { id, thread, tool: name, input, outcome: 'no result', expectedOutcome });
    return { functionCall: { id, name, args: input }, thoughtSignature: 'bW9jaw==' };
  }

  const server = await startServer(logFile, (pathname, body, response) => {
    const [, model, method] = /\/models\/([^/:]+):(\w+)$/.exec(pathname) ?? [];
    if (method === 'countTokens') return sendJson(response, 200, { totalTokens: Math.ceil(JSON.stringify(body).length / 4) });
    if (!['generateContent', 'streamGenerateContent'].includes(method)) return sendJson(response, 404, {});
    noteToolResults(body);
    const { thread, reply } = nextReply(body);
    if ('error' in reply) return sendJson(response, reply.status, { error: { code: reply.status, ...reply.error } });

    const n = responses.length + 1;
    const id = `resp_mock${String(n).padStart(4, '0')}`;
    const usage = usageFor(n);
    responses.push({ id, thread, model, blocks: reply.length, usage });
    const parts = reply.map((block) => toPart(block, thread));
    /** @type {(chunkParts: Json[], last: boolean) => Json} */
    const chunk = (chunkParts, last) => ({
      candidates: [{ content: { role: 'model', parts: chunkParts }, index: 0, finishReason: last ? 'STOP' : undefined }],
      usageMetadata: last ? usage : { promptTokenCount: usage.promptTokenCount, totalTokenCount: usage.promptTokenCount },
      modelVersion: model,
      responseId: id,
    });
    if (method === 'generateContent') return sendJson(response, 200, chunk(parts, true));

    // One chunk per part. Only the last has the final counts.
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const part of parts) response.write(`data: ${JSON.stringify(chunk([part], part === parts.at(-1)))}\r\n\r\n`);
    response.end();
  });

  return { ...server, responses, toolCalls, unusedReplies: () => [...queues.values()].flat().length };
}

module.exports = { startMockGemini };
