// Scripted OpenCode sessions (see common.js). Optional members: model, permission, allEvents.
const { DESCRIPTION, PATCH, use, fails, oneRun, scenariosFor } = require('./common');

/** @import { SharedScenarios, Tools } from '../lib/types' */

/**
 * No glob or grep: for those the client downloads ripgrep.
 * @type {Tools}
 */
const tools = {
  shell: (command) => use('bash', { command, description: DESCRIPTION }),
  read: (filePath) => use('read', { filePath }),
  write: (filePath, content) => use('write', { filePath, content }),
  edit: (filePath, oldString, newString) => use('edit', { filePath, oldString, newString }),
  mcp: (name, text) => use(`demo_${name}`, { text }),
  agent: (prompt) => use('task', { subagent_type: 'general', description: DESCRIPTION, prompt }),
};
const common = scenariosFor(tools, ['--continue']);

/** @type {SharedScenarios} */
module.exports = {
  ...common,
  'all-events': (project) => ({ ...common.minimal(project), allEvents: true }),
  // A GPT model is offered apply_patch in place of write and edit.
  patch: () => oneRun([[use('apply_patch', { patchText: PATCH })]], { model: 'gpt-5.4', expect: { filesChanged: 3 } }),
  // The first command matches a deny rule; the second needs an approval nobody is there to give, which ends the turn.
  denied: () => oneRun([[fails(tools.shell('touch denied-CANARY_PATH_dead'))]], {
    last: [fails(tools.shell('touch ask-CANARY_PATH_beef'))],
    permission: { bash: { '*': 'allow', 'touch denied*': 'deny', 'touch ask*': 'ask' } },
  }),
};
