// Sets up and runs Gemini CLI in headless mode.
const path = require('node:path');
const { packagedBinary, packagedVersion } = require('./isolate');
const { startMockGemini } = require('./mock-gemini');
const { runSession } = require('./session');
const { git, writeFiles, listFiles, hookSettings } = require('./workspace');

/** @import { HookOptions, Ready, SharedScenario, Workspace } from './types' */

const HOOK_EVENTS = `SessionStart SessionEnd BeforeAgent AfterAgent BeforeTool AfterTool PreCompress Notification`.split(/\s+/);
// These fire for every request or streamed chunk and repeat the conversation, so a scenario has to ask for them.
const MODEL_EVENTS = ['BeforeModel', 'BeforeToolSelection', 'AfterModel'];

/**
 * @param {Workspace} workspace
 * @param {SharedScenario} scenario
 * @param {HookOptions} options
 */
function prepare(workspace, scenario, options) {
  const events = [...HOOK_EVENTS, ...(scenario.modelEvents ? MODEL_EVENTS : [])];
  writeFiles(workspace.project, { ...scenario.files, '.gemini/settings.json': hookSettings(workspace, events, options) });
  // The client's shell ignores ~/.gitconfig.
  git(workspace, 'config', 'user.name', 'Dev');
  git(workspace, 'config', 'user.email', 'dev@example.invalid');
  writeFiles(workspace.home, {
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      mcpServers: { demo: { command: process.execPath, args: [path.join(__dirname, 'mock-mcp.js')] } },
    },
    '.gemini/trustedFolders.json': scenario.trustFolder === false ? {} : { [workspace.project]: 'TRUST_FOLDER' },
  });
}

/**
 * @param {Workspace} workspace
 * @param {SharedScenario} scenario
 * @param {Ready} ready
 */
async function run(workspace, scenario, ready) {
  const script = packagedBinary('@google/gemini-cli', 'bundle/gemini.js');
  const mock = await startMockGemini(scenario, path.join(workspace.logs, 'api-requests.jsonl'));
  // Without NO_RELAUNCH the client runs under a launcher that ignores the time limit's SIGTERM.
  const env = { GOOGLE_GEMINI_BASE_URL: mock.url, GEMINI_API_KEY: 'dummy-key-for-the-mock', GEMINI_CLI_NO_RELAUNCH: 'true' };
  ready(env);
  return runSession(workspace, scenario, mock, {
    client: `gemini-cli ${packagedVersion('@google/gemini-cli')}`,
    binary: process.execPath,
    argsFor: (prompt, args) => [
      script, '-p', prompt, '--output-format', 'stream-json', '--model', scenario.model ?? 'gemini-3-pro-preview',
      '--approval-mode', scenario.approvalMode ?? 'yolo', ...args,
    ],
    env,
    sessionId: /"session_id":"([^"]+)"/,
    transcripts: () => listFiles(path.join(workspace.home, '.gemini/tmp')).filter((file) => file.includes('/chats/')),
  });
}

module.exports = { prepare, run };
