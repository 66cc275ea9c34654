// Points the official MCP client at a server, makes the calls that it reads from stdin, and follows each to its
// last page. It prints what the client saw. The client checks every structured result against the tool's schema.
// usage: node mcp-client.js COMMAND [ARGUMENT...] < calls.json
const { json } = require('node:stream/consumers');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
const { CallToolResultSchema, McpError } = require('@modelcontextprotocol/sdk/types.js');

/** @typedef {{ name: string, arguments?: Record<string, unknown> }} Call */

/**
 * @param {Client} client
 * @param {Call} call
 */
async function follow(client, call) {
  const pages = [];
  let largestBytes = 0;
  let cursor;
  do {
    const result = CallToolResultSchema.parse(
      await client.callTool({ name: call.name, arguments: { ...call.arguments, cursor } }),
    );
    const texts = result.content.map((block) => (block.type === 'text' ? block.text : ''));
    if (result.isError) return { error: texts[0] };
    pages.push(result.structuredContent ?? JSON.parse(texts[0]));
    largestBytes = Math.max(largestBytes, Buffer.byteLength(texts[0]));
    cursor = JSON.parse(texts[texts.length - 1]).nextCursor;
  } while (cursor);
  return { pages, largestBytes };
}

/** @param {unknown} error */
function describeRefusal(error) {
  if (error instanceof McpError) return { code: error.code, error: error.message };
  throw error;
}

async function main() {
  const [command, ...args] = process.argv.slice(2);
  const calls = /** @type {Call[]} */ (await json(process.stdin));
  const env = /** @type {Record<string, string>} */ (process.env);
  const client = new Client({ name: 'tacet-tests', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, env }));
  try {
    await client.ping();
    const { tools } = await client.listTools();
    const answers = [];
    for (const call of calls) answers.push(await follow(client, call).catch(describeRefusal));
    console.log(JSON.stringify({ server: client.getServerVersion(), tools, answers }));
  } finally {
    await client.close();
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
