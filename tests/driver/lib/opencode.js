// Sets up and runs `opencode run`.
const fs = require('node:fs');
const path = require('node:path');
const { packagedBinary, packagedVersion } = require('./isolate');
const { startMockAnthropic } = require('./mock-anthropic');
const { runSession } = require('./session');
const { writeFiles, listFiles, hookCommands } = require('./workspace');

/** @import { HookOptions, Ready, SharedScenario, Workspace } from './types' */

// Not opencode-ai, which would download a second build too.
const PACKAGE = `opencode-linux-${process.arch}`;
// The client installs its plugin package into each of its folders at start-up, unless the folder looks like this.
const INSTALLED = {
  '.gitignore': '.gitignore\nnode_modules\npackage-lock.json\n',
  'node_modules/.keep': '',
  'package-lock.json': { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } },
};

/**
 * @param {Workspace} workspace
 * @param {SharedScenario} scenario
 * @param {HookOptions} options
 */
function prepare(workspace, scenario, options) {
  writeFiles(workspace.project, scenario.files);
  writeFiles(path.join(workspace.home, '.config/opencode'), INSTALLED);
  writeFiles(path.join(workspace.project, '.opencode'), INSTALLED);
  if (options.settings) fs.copyFileSync(options.settings, path.join(workspace.project, 'opencode.json'));
  const commands = hookCommands(workspace, options);
  if (commands.length === 0) return;
  const config = JSON.stringify({ commands, allEvents: scenario.allEvents });
  const plugin = fs.readFileSync(path.join(__dirname, 'opencode-plugin.mjs'), 'utf8');
  writeFiles(workspace.home, { '.config/opencode/plugins/driver.js': plugin.replace('CONFIG = {}', () => `CONFIG = ${config}`) });
}

/**
 * @param {Workspace} workspace
 * @param {SharedScenario} scenario
 * @param {Ready} ready
 */
async function run(workspace, scenario, ready) {
  const binary = packagedBinary(PACKAGE, 'bin/opencode');
  const mock = await startMockAnthropic(scenario, path.join(workspace.logs, 'api-requests.jsonl'));
  const model = scenario.model ?? 'claude-sonnet-4-5';
  writeFiles(workspace.home, {
    '.config/opencode/opencode.json': {
      $schema: 'https://opencode.ai/config.json',
      model: `anthropic/${model}`,
      enabled_providers: ['anthropic'],
      provider: { anthropic: { options: { baseURL: `${mock.url}/v1`, apiKey: 'dummy-key-for-the-mock' }, models: { [model]: {} } } },
      mcp: { demo: { type: 'local', command: [process.execPath, path.join(__dirname, 'mock-mcp.js')] } },
      permission: scenario.permission,
      share: 'disabled',
      snapshot: false, // It would run git several times for each step, only to serve /undo.
    },
  });
  const env = {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    // If it tries an install after all, this makes it give up at once.
    npm_config_offline: 'true',
  };
  ready(env);
  return runSession(workspace, scenario, mock, {
    client: `opencode ${packagedVersion(PACKAGE)}`,
    binary,
    argsFor: (prompt, args) => ['run', '--format', 'json', ...args, prompt],
    env,
    sessionId: /"sessionID":"([^"]+)"/,
    transcripts: () => listFiles(path.join(workspace.home, '.local/share/opencode')).filter((file) => file.endsWith('.db')),
  });
}

module.exports = { prepare, run };
