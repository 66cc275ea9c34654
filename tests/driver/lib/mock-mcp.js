// A stdio MCP server with one tool per way a call can end.
const readline = require('node:readline');

/** @param {object} message */
const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\n');
/** @param {string} text */
const content = (text) => [{ type: 'text', text }];

/** @type {Record<string, (id: number | string, text: string) => void>} */
const tools = {
  echo: (id, text) => send({ id, result: { content: content(`echo: ${text}`) } }),
  refuse: (id, text) => send({ id, result: { isError: true, content: content(text) } }),
  rpc_error: (id, text) => send({ id, error: { code: -32603, message: text } }),
  die: () => process.exit(1),
};

readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  if (method === 'initialize') {
    const serverInfo = { name: 'demo', version: '1.0.0' };
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  } else if (method === 'tools/list') {
    const inputSchema = { type: 'object', properties: { text: { type: 'string' } } };
    send({ id, result: { tools: Object.keys(tools).map((name) => ({ name, description: name, inputSchema })) } });
  } else if (method === 'tools/call') {
    tools[params.name](id, params.arguments.text);
  } else {
    send({ id, error: { code: -32601, message: 'Method not found' } });
  }
});
