// tacet's plugin for OpenCode. `tacet install` overwrites this file, and `tacet uninstall` removes it.
//
// It passes events to tacet-hook and does nothing else. OpenCode stops a call when a handler throws, and shows what a
// plugin prints, so no failure leaves this file. Every export is taken for a plugin, so there is only one.
import { spawnSync } from 'node:child_process';

const HOOK = "/usr/local/bin/tacet-hook";
const TIMEOUT_MS = 30_000;
const EVENTS = ['session.created', 'session.idle', 'session.error', 'session.compacted', 'permission.asked'];

/** @typedef {{type: string, properties?: {part?: {type?: string, state?: {status?: string}}}}} BusEvent */

/**
 * A call that fails or is denied has no `tool.execute.after`, only an update of its part.
 * @param {BusEvent} event
 */
function isWanted({ type, properties }) {
  if (type !== 'message.part.updated') return EVENTS.includes(type);
  return properties?.part?.type === 'tool' && properties.part.state?.status === 'error';
}

/**
 * @template {unknown[]} Arguments
 * @param {(...args: Arguments) => void} handler
 * @returns {(...args: Arguments) => Promise<void>}
 */
function neverThrowing(handler) {
  return async (...args) => {
    try {
      handler(...args);
    } catch {
      // `tacet audit` finds what was missed, in OpenCode's own transcript.
    }
  };
}

/** @param {{directory?: string}} [context] */
export const Tacet = async (context) => {
  /** @type {string[] | undefined} */
  let servers;
  /** @type {Set<string>} */
  const sessions = new Set();

  /**
   * It waits for the hook, which keeps the events in order, and loses none when OpenCode exits.
   * @param {string} name
   * @param {object} members
   */
  function send(name, members) {
    const input = JSON.stringify({ hook_event_name: name, cwd: context?.directory, mcp_servers: servers, ...members });
    spawnSync(HOOK, ['--client', 'opencode'], {
      input,
      stdio: ['pipe', 'ignore', 'ignore'],
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
    });
  }

  return {
    config: neverThrowing((/** @type {{mcp?: object}} */ config) => {
      servers = Object.keys(config.mcp ?? {});
    }),
    'chat.message': neverThrowing((/** @type {{sessionID: string}} */ input, /** @type {object} */ output) => {
      sessions.add(input.sessionID);
      send('chat.message', { input, output });
    }),
    'tool.execute.before': neverThrowing((input, output) => send('tool.execute.before', { input, output })),
    'tool.execute.after': neverThrowing((input, output) => send('tool.execute.after', { input, output })),
    event: neverThrowing((/** @type {{event: BusEvent}} */ { event }) => {
      if (isWanted(event)) send(event.type, { event });
    }),
    // OpenCode has no event for a session's end.
    dispose: neverThrowing(() => {
      for (const sessionID of sessions) send('dispose', { input: { sessionID } });
      sessions.clear();
    }),
  };
};
