// Scripted Gemini CLI sessions (see common.js). Optional members: model, approvalMode, trustFolder, modelEvents.
const { DESCRIPTION, use, fails, oneRun, scenariosFor } = require('./common');

/** @import { SharedScenarios, Tools } from '../lib/types' */

/** @type {Tools} */
const tools = {
  shell: (command) => use('run_shell_command', { command, description: DESCRIPTION }),
  read: (file_path) => use('read_file', { file_path }),
  write: (file_path, content) => use('write_file', { file_path, content }),
  edit: (file_path, old_string, new_string) => use('replace', { file_path, instruction: DESCRIPTION, old_string, new_string }),
  glob: (pattern) => use('glob', { pattern }),
  grep: (pattern) => use('grep_search', { pattern }),
  mcp: (name, text) => use(`mcp_demo_${name}`, { text }),
  agent: (prompt) => use('invoke_agent', { agent_name: 'generalist', prompt }),
  agentDone: (response) => use('complete_task', { result: { response } }),
  apiErrorExitCode: 402 % 256,
};
const common = scenariosFor(tools, ['--resume', 'latest']);

/** @type {SharedScenarios} */
module.exports = {
  ...common,
  'model-events': (project) => ({ ...common.minimal(project), modelEvents: true }),
  // Without anyone to approve, the shell and write tools are not offered.
  denied: () => oneRun([[fails(tools.shell('touch denied-CANARY_PATH_dead'))]], { approvalMode: 'default' }),
};
