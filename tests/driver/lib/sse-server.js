// The loopback HTTP server both API mocks share.
const fs = require('node:fs');
const http = require('node:http');

/** @import { Json } from './types' */

/**
 * Calls handle(pathname, body, response) per request and appends each request to logFile.
 * @param {string} logFile
 * @param {(pathname: string, body: Json, response: http.ServerResponse) => unknown} handle
 */
async function startServer(logFile, handle) {
  const server = http.createServer(async (request, response) => {
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    const body = chunks.length > 0 ? JSON.parse(Buffer.concat(chunks).toString()) : {};
    fs.appendFileSync(logFile, JSON.stringify({ at: Date.now(), url: request.url, body }) + '\n');
    await handle((request.url ?? '').split('?')[0], body, response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(undefined)));
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${port}`,
    close: () => {
      server.close();
      server.closeAllConnections();
    },
  };
}

/**
 * @param {http.ServerResponse} response
 * @param {number} status
 * @param {Json} value
 */
function sendJson(response, status, value) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

/**
 * @param {http.ServerResponse} response
 * @param {string} type
 * @param {Json} fields
 */
function sendEvent(response, type, fields = {}) {
  response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
}

module.exports = { startServer, sendJson, sendEvent };
