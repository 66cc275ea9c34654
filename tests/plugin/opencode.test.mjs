// The OpenCode plugin, with a script in the place of tacet-hook. Run with `node --test`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

const SOURCE = fs.readFileSync(new URL('../../ops/clients/opencode/plugin.mjs', import.meta.url), 'utf8');
const KEEP_INPUT = '{ cat; echo; } >> "$0.log"';

/**
 * @param {import('node:test').TestContext} context
 * @param {string | null} script The hook's, or null for a hook that is missing.
 */
async function load(context, script, timeoutMs = '30_000') {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tacet-plugin-'));
  context.after(() => fs.rmSync(folder, { recursive: true }));
  const hook = path.join(folder, 'tacet-hook');
  if (script !== null) fs.writeFileSync(hook, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const file = path.join(folder, 'tacet.mjs');
  fs.writeFileSync(file, SOURCE.replace('/usr/local/bin/tacet-hook', hook).replace('30_000', timeoutMs));
  /** @type {typeof import('../../ops/clients/opencode/plugin.mjs')} */
  const exported = await import(pathToFileURL(file).href);
  /** @type {Record<string, (...args: any[]) => Promise<void>>} */
  const handlers = await exported.Tacet({ directory: '/project' });
  const log = () => fs.readFileSync(`${hook}.log`, 'utf8');
  const sent = () => log().trimEnd().split('\n').map((line) => JSON.parse(line));
  return { exported, handlers, log, sent };
}

/** @type {(type: string, status: string) => object} */
const partUpdate = (type, status) => ({ type: 'message.part.updated', properties: { part: { type, state: { status } } } });

test('it exports one plugin, which names its client to the hook', async (context) => {
  const { exported, handlers, log } = await load(context, 'echo "$@" > "$0.log"');
  assert.deepEqual(Object.keys(exported), ['Tacet']);
  await handlers['tool.execute.before']({}, {});
  assert.equal(log(), '--client opencode\n');
});

test("it passes a hook's objects on unchanged, with the folder and the MCP servers' names", async (context) => {
  const { handlers, sent } = await load(context, KEEP_INPUT);
  await handlers.config({ mcp: { demo: { environment: { KEY: 'secret' } } } });
  const input = { sessionID: 'ses_1', callID: 'c' };
  const output = { args: { command: 'é\n'.repeat(500_000) } };
  const before = structuredClone({ input, output });
  const names = ['chat.message', 'tool.execute.before', 'tool.execute.after'];
  for (const name of names) assert.equal(await handlers[name](input, output), undefined);
  assert.deepEqual({ input, output }, before);
  assert.deepEqual(sent(), names.map((name) => ({ hook_event_name: name, cwd: '/project', mcp_servers: ['demo'], ...before })));
});

test('bus events arrive in order though nobody waits for them, and the noise does not', async (context) => {
  const { handlers, sent } = await load(context, KEEP_INPUT);
  const wanted = [{ type: 'session.created' }, partUpdate('tool', 'error'), { type: 'session.idle' }];
  const noise = [{ type: 'message.updated' }, partUpdate('tool', 'running'), partUpdate('text', 'error')];
  for (const event of [...noise, ...wanted]) handlers.event({ event });
  assert.deepEqual(sent().map(({ event }) => event), wanted);
});

test('dispose ends each session that had a prompt, once', async (context) => {
  const { handlers, sent } = await load(context, KEEP_INPUT);
  for (const sessionID of ['ses_1', 'ses_2', 'ses_1']) await handlers['chat.message']({ sessionID }, {});
  await handlers.dispose();
  await handlers.dispose();
  assert.deepEqual(sent().slice(3).map(({ hook_event_name: name, input }) => `${name} ${input.sessionID}`), ['dispose ses_1', 'dispose ses_2']);
});

test('no handler throws, whatever it is given', async (context) => {
  const { exported, handlers } = await load(context, KEEP_INPUT);
  const circular = { self: {} };
  circular.self = circular;
  const throwing = new Proxy({}, { get: () => assert.fail('a getter that throws') });
  for (const value of [undefined, null, 1n, circular, throwing, { event: null }, { event: { type: 'message.part.updated' } }]) {
    for (const handler of Object.values(handlers)) await assert.doesNotReject(() => handler(value, value));
  }
  await assert.doesNotReject(async () => (await exported.Tacet())['tool.execute.before']({}, {}));
});

for (const [fault, script] of Object.entries({
  'is missing': null,
  'prints and fails without reading': 'echo LEAKED; echo LEAKED >&2; exit 2',
  'is killed': 'kill -9 $$',
  'hangs and ignores SIGTERM': 'trap "" TERM; exec tail -f /dev/null',
})) {
  test(`a call goes on when the hook ${fault}`, async (context) => {
    const { handlers } = await load(context, script, '500');
    await assert.doesNotReject(() => handlers['tool.execute.before']({}, { args: 'x'.repeat(1 << 20) }));
  });
}
