// A webhook's receiver that verifies with the Standard Webhooks library, and answers as Slack does.
// It writes its port to FOLDER/port, and a line for each request to FOLDER/requests. While FOLDER/down exists it answers 503.
// usage: node webhook-receiver.js SECRET FOLDER
const fs = require('node:fs');
const http = require('node:http');
const { text } = require('node:stream/consumers');
const { Webhook } = require('standardwebhooks');

const [secret, folder] = process.argv.slice(2);
const webhook = new Webhook(secret);

/**
 * @param {string} body
 * @param {http.IncomingHttpHeaders} headers
 */
function statusFor(body, headers) {
  try {
    webhook.verify(body, /** @type {Record<string, string>} */ (headers));
  } catch {
    return 401;
  }
  return fs.existsSync(`${folder}/down`) ? 503 : 200;
}

const server = http.createServer(async (request, response) => {
  const body = await text(request).catch(() => null);
  if (body === null) return;
  const status = statusFor(body, request.headers);
  fs.appendFileSync(`${folder}/requests`, `${JSON.stringify({ status, headers: request.headers, body: JSON.parse(body) })}\n`);
  response.writeHead(status, { 'content-type': 'text/html' }).end(status === 200 ? 'ok' : 'no');
});
server.listen(0, '127.0.0.1', () => {
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  fs.writeFileSync(`${folder}/port.tmp`, String(port));
  fs.renameSync(`${folder}/port.tmp`, `${folder}/port`);
});
