// Sets up and runs GitHub Copilot CLI in prompt mode, offline and with its bring-your-own-model provider.
const path = require('node:path');
const { packagedBinary, packagedVersion } = require('./isolate');
const { startMockAnthropic } = require('./mock-anthropic');
const { runSession } = require('./session');
const { writeFiles, listFiles, hookSettings } = require('./workspace');

/** @import { HookOptions, Ready, SharedScenario, Workspace } from './types' */

// The spelling of an event's name chooses the payload's format.
const HOOK_EVENTS = {
  PascalCase: `SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PermissionRequest
    Stop SubagentStart SubagentStop PreCompact ErrorOccurred Notification`.split(/\s+/),
  camelCase: `sessionStart sessionEnd userPromptSubmitted preToolUse postToolUse postToolUseFailure permissionRequest
    agentStop subagentStart subagentStop preCompact errorOccurred notification`.split(/\s+/),
};

/**
 * @param {Workspace} workspace
 * @param {SharedScenario} scenario
 * @param {HookOptions} options
 */
function prepare(workspace, scenario, options) {
  const events = HOOK_EVENTS[scenario.eventNames ?? 'PascalCase'];
  const hooks = hookSettings(workspace, events, options, (bash) => ({ type: 'command', bash }));
  writeFiles(workspace.project, { ...scenario.files, '.github/hooks/driver.json': { version: 1, hooks: {}, ...hooks } });
  writeFiles(path.join(workspace.home, '.copilot'), {
    'config.json': { trustedFolders: scenario.trustFolder === false ? [] : [workspace.project] },
    'mcp-config.json': {
      mcpServers: { demo: { type: 'local', command: process.execPath, args: [path.join(__dirname, 'mock-mcp.js')], tools: ['*'] } },
    },
  });
}

/**
 * @param {Workspace} workspace
 * @param {SharedScenario} scenario
 * @param {Ready} ready
 */
async function run(workspace, scenario, ready) {
  const binary = packagedBinary(`@github/copilot-linux-${process.arch}`, 'copilot');
  const mock = await startMockAnthropic(scenario, path.join(workspace.logs, 'api-requests.jsonl'));
  const env = {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    // The program unpacks 235 MB of itself, by default into each new home.
    COPILOT_PKG_CACHE_HOME: path.join(path.dirname(binary), 'unpacked'),
    COPILOT_PROVIDER_TYPE: 'anthropic',
    COPILOT_PROVIDER_BASE_URL: mock.url,
    COPILOT_PROVIDER_API_KEY: 'dummy-key-for-the-mock',
    COPILOT_MODEL: scenario.model ?? 'claude-sonnet-4.5',
  };
  ready(env);
  const session = await runSession(workspace, scenario, mock, {
    client: `copilot-cli ${packagedVersion('@github/copilot')}`,
    binary,
    argsFor: (prompt, args) => ['-p', prompt, '--output-format', 'json', '--allow-all-tools', ...args],
    env,
    sessionId: /"type":"result".*"sessionId":"([^"]+)"/,
    transcripts: () => listFiles(path.join(workspace.home, '.copilot/session-state')).filter((file) => file.endsWith('.jsonl')),
  });
  // This client never flags a result as an error to the model, so only the script knows the outcome.
  for (const call of session.toolCalls) delete call.outcome;
  return session;
}

module.exports = { prepare, run };
