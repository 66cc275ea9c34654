// Scripted Codex sessions: {files, runs, replies, subagentReplies?, model?, approveHooks?} (see lib/mock-openai.js).

/** @import { CodexScenario, Json, Outcome } from '../lib/types' */

/** @type {(text: string, phase: string) => Json} */
const say = (text, phase) => ({ type: 'message', role: 'assistant', phase, content: [{ type: 'output_text', text }] });
/** @param {string} text */
const think = (text) => ({ type: 'reasoning', summary: [{ type: 'summary_text', text }], encrypted_content: 'bW9jaw==' });
/** @type {(name: string, input: Json, expectedOutcome: Outcome) => Json} */
const call = (name, input, expectedOutcome) => ({ type: 'function_call', name, arguments: JSON.stringify(input), expectedOutcome });
/** @type {(name: string, input: string, expectedOutcome: Outcome) => Json} */
const custom = (name, input, expectedOutcome) => ({ type: 'custom_tool_call', name, input, expectedOutcome });
/** @type {(name: string, text: string, expectedOutcome: Outcome) => Json} */
const mcp = (name, text, expectedOutcome) => ({ ...call(name, { text }, expectedOutcome), namespace: 'mcp__demo' });
/** @param {string[]} lines */
const patch = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');

const files = { 'app.txt': 'alpha\nbeta CANARY_FILE_b2c4\n', 'delete-me.txt': 'going away\n' };
const PROMPT = 'Please do the work CANARY_PROMPT_7f3a';
const OPENING = [think('Starting CANARY_THINKING_5c1e'), say('Looking around CANARY_ASSISTANT_9d20', 'commentary')];
const DONE = [say('All done CANARY_ASSISTANT_9d21', 'final_answer')];

const GOOD_COMMAND = { cmd: 'echo CANARY_CMD_a1b2' };
const BAD_COMMAND = { cmd: 'echo CANARY_OUTPUT_e5f6; echo CANARY_STDERR_c3d4 >&2; exit 3' };
const GOOD_PATCH = patch(
  '*** Add File: new-CANARY_PATH_2f4e.txt', '+new CANARY_FILE_d00d',
  '*** Update File: app.txt', '@@', '-alpha', '+ALPHA CANARY_EDIT_ab12',
  '*** Delete File: delete-me.txt');
const BAD_PATCH = patch('*** Update File: app.txt', '@@', '-absent CANARY_EDIT_cd34', '+x');

/**
 * The default model is offered one `exec` tool, which runs JavaScript that calls the other tools.
 * @type {(tool: string, input: Json | string, expectedOutcome: Outcome) => Json}
 */
const script = (tool, input, expectedOutcome) =>
  custom('exec', `text(await tools.${tool}(${JSON.stringify(input)}));`, expectedOutcome);

const minimal = () => ({ files, runs: [{ prompt: PROMPT }], replies: [[script('exec_command', GOOD_COMMAND, 'ok')], DONE] });

/** @type {Record<string, () => CodexScenario>} */
module.exports = {
  full: () => ({
    files,
    runs: [{ prompt: PROMPT }],
    replies: [
      [...OPENING, script('exec_command', GOOD_COMMAND, 'ok')],
      [script('exec_command', BAD_COMMAND, 'error')],
      [script('apply_patch', GOOD_PATCH, 'ok')],
      [script('apply_patch', BAD_PATCH, 'error')],
      [script('mcp__demo__echo', { text: 'CANARY_MCPARG_1a1a' }, 'ok')],
      [script('mcp__demo__refuse', { text: 'refused CANARY_MCPARG_2b2b' }, 'error')],
      [script('mcp__demo__die', { text: 'CANARY_MCPARG_4d4d' }, 'error')],
      DONE,
    ],
  }),
  // The same work as plain tool calls, as a model without `exec` makes them.
  'direct-tools': () => ({
    files,
    model: 'gpt-5.5',
    runs: [{ prompt: PROMPT }],
    replies: [
      [...OPENING, call('exec_command', GOOD_COMMAND, 'ok')],
      [call('exec_command', BAD_COMMAND, 'error')],
      [custom('apply_patch', GOOD_PATCH, 'ok')],
      [custom('apply_patch', BAD_PATCH, 'error')],
      [mcp('echo', 'CANARY_MCPARG_1a1a', 'ok')],
      [mcp('refuse', 'refused CANARY_MCPARG_2b2b', 'error')],
      [mcp('die', 'CANARY_MCPARG_4d4d', 'error')],
      DONE,
    ],
  }),
  subagent: () => ({
    files,
    runs: [{ prompt: PROMPT }],
    replies: [
      [script('exec_command', GOOD_COMMAND, 'ok')],
      [{ ...call('spawn_agent', { task_name: 'check', message: 'Check CANARY_BRIEF_6e6e' }, 'ok'), namespace: 'collaboration' }],
      [{ ...call('wait_agent', { timeout_ms: 60_000 }, 'ok'), namespace: 'collaboration' }],
      DONE,
    ],
    subagentReplies: [[script('exec_command', BAD_COMMAND, 'error')], DONE],
  }),
  // Tools that leave no item in the rollout, and two that do not exist.
  'other-tools': () => ({
    files,
    runs: [{ prompt: PROMPT, args: ['-c', 'tools.update_plan.enabled=true'] }],
    replies: [
      [script('update_plan', { plan: [{ step: 'CANARY_PLAN_3c3c', status: 'pending' }] }, 'ok')],
      [custom('exec', "await tools.update_plan({plan: [{step: 'next', status: 'pending'}]});", 'ok')],
      [script('view_image', { path: 'app.txt' }, 'error')],
      [script('clock__curr_time', {}, 'ok')],
      [script('CANARY_TOOL_5d5d', {}, 'error')],
      [call('CANARY_TOOL_5d5e', {}, 'error')],
      DONE,
    ],
  }),
  compact: () => ({
    files,
    runs: [{ prompt: PROMPT, args: ['-c', 'model_auto_compact_token_limit=9000'] }],
    replies: [[script('exec_command', GOOD_COMMAND, 'ok')], [say('So far CANARY_SUMMARY_8a8a', 'final_answer')], DONE],
  }),
  fork: () => ({
    files,
    runs: [{ prompt: PROMPT }, { prompt: 'Fork CANARY_PROMPT_0002', args: ['fork'] }],
    replies: [...minimal().replies, ...minimal().replies],
  }),
  minimal,
  'unapproved-hooks': () => ({ ...minimal(), approveHooks: false }),
  resume: () => ({
    files,
    runs: [{ prompt: PROMPT }, { prompt: 'Resume CANARY_PROMPT_0002', args: ['resume', '--last'] }],
    replies: [...minimal().replies, ...minimal().replies],
  }),
};
