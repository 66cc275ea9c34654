// Scripted Copilot CLI sessions (see common.js). Optional members: model, trustFolder, eventNames.
const { DESCRIPTION, PATCH, use, fails, oneRun, scenariosFor } = require('./common');

/** @import { SharedScenarios, Tools } from '../lib/types' */

/** @type {Tools} */
const tools = {
  shell: (command) => use('bash', { command, description: DESCRIPTION }),
  read: (path) => use('view', { path }),
  write: (path, file_text) => use('create', { path, file_text }),
  edit: (path, old_str, new_str) => use('edit', { path, old_str, new_str }),
  glob: (pattern) => use('glob', { pattern }),
  grep: (pattern) => use('grep', { pattern, output_mode: 'content' }),
  mcp: (name, text) => use(`demo-${name}`, { text }),
  agent: (prompt) => use('task', { name: 'note', agent_type: 'general-purpose', description: DESCRIPTION, prompt, mode: 'sync' }),
};
const common = scenariosFor(tools, ['--continue']);

/** @type {SharedScenarios} */
module.exports = {
  ...common,
  // The same session, with the hooks registered under camelCase names.
  'full-camel': (project) => ({ ...common.full(project), eventNames: 'camelCase' }),
  // A GPT model is offered apply_patch in place of create and edit.
  patch: () => oneRun([[use('apply_patch', { input: PATCH })]], { model: 'gpt-5.4', expect: { filesChanged: 3 } }),
  background: () => oneRun([
    [fails(use('bash', { command: 'sleep 1; echo CANARY_FILE_ba5e > later.txt; exit 4', description: DESCRIPTION, mode: 'async' }))],
    [tools.shell('sleep 3')],
  ]),
  denied: () => oneRun([[fails(tools.shell('touch denied-CANARY_PATH_dead'))]], { args: ['--deny-tool', 'shell(touch)'] }),
};
