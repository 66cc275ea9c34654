// OpenCode has no command hooks, so this plugin runs commands for it. The envelope is the driver's own:
//   a plugin hook  {hook_event_name, cwd, input, output}
//   a bus event    {hook_event_name, cwd, event}
// input, output and event are OpenCode's objects, unchanged. The driver fills in CONFIG.
import { spawnSync } from 'node:child_process';

/** @import { Json } from './types.js' */

/** @type {{commands?: string[], allEvents?: boolean}} */
const CONFIG = {};
const HOOKS = ['chat.message', 'tool.execute.before', 'tool.execute.after', 'permission.ask', 'command.execute.before',
  'experimental.session.compacting'];
const EVENTS = /^(session\.(created|idle|error|compacted|deleted)|permission\..*|file\.edited|command\.executed|server\.instance\.disposed)$/;

/**
 * Of the many updates to a message, keeps those that settle a call's outcome or a response's tokens.
 * @param {Json} event
 */
function wanted({ type, properties: { part, info } = {} }) {
  if (CONFIG.allEvents) return true;
  if (type === 'message.part.updated') return part.type === 'tool' && ['completed', 'error'].includes(part.state.status);
  if (type === 'message.updated') return info.role === 'assistant' && info.time.completed !== undefined;
  return EVENTS.test(type);
}

/** @param {{directory: string}} context */
export const Driver = async ({ directory }) => {
  /**
   * Synchronous, since OpenCode does not wait for an event handler.
   * @type {(name: string, fields: Json) => void}
   */
  const send = (name, fields) => {
    const input = JSON.stringify({ hook_event_name: name, cwd: directory, ...fields });
    for (const command of CONFIG.commands ?? []) spawnSync('sh', ['-c', command], { input, cwd: directory, timeout: 60_000 });
  };
  /** @type {(name: string) => (input: Json, output: Json) => Promise<void>} */
  const handlerFor = (name) => async (input, output) => send(name, { input, output });
  return {
    ...Object.fromEntries(HOOKS.map((name) => [name, handlerFor(name)])),
    /** @param {{event: Json}} input */
    event: async ({ event }) => wanted(event) && send(event.type, { event }),
    dispose: async () => send('dispose', {}),
  };
};
