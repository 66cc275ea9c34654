// Points the official MCP client, held to revision 2026-07-28, at a server, and prints its tools and its sessions.
// usage: node mcp-stateless-client.js COMMAND [ARGUMENT...]
const { Client } = require('@modelcontextprotocol/client');
const { StdioClientTransport } = require('@modelcontextprotocol/client/stdio');

async function main() {
  const [command, ...args] = process.argv.slice(2);
  const env = /** @type {Record<string, string>} */ (process.env);
  const client = new Client({ name: 'tacet-tests', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new StdioClientTransport({ command, args, env }));
  try {
    const { tools } = await client.listTools();
    const result = await client.callTool({ name: 'list_sessions', arguments: {} });
    console.log(JSON.stringify({ server: client.getServerVersion(), tools, result }));
  } finally {
    await client.close();
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
