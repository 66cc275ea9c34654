// Scripted Claude Code sessions. A scenario is a function of the project directory returning

/** @import { ClaudeScenario, Json, Threads } from '../lib/types' */

/**
 *   files:   the repository's initial content
 *   runs:    one {prompt, args} per client process
 *   threads: trigger text -> replies (see lib/mock-anthropic.js)
 * and optionally summary (the reply to a compaction request) and blockGapMs (streaming speed).
 * @param {string} text
 */
const say = (text) => ({ type: 'text', text });
/** @param {string} thinking */
const think = (thinking) => ({ type: 'thinking', thinking });
/** @type {(name: string, input: Json) => Json} */
const use = (name, input) => ({ type: 'tool_use', name, input });
/** @type {(command: string, extra?: Json) => Json} */
const bash = (command, extra) => use('Bash', { command, description: 'Run a step CANARY_DESC_3b6d', ...extra });

const PROMPT = 'CANARY_PROMPT_7f3a';
const SESSION_ID = '11111111-2222-4333-8444-555555555555';
const DONE = [think('Wrapping up CANARY_THINKING_5c1e'), say('All done CANARY_ASSISTANT_9d20')];

const files = {
  'CLAUDE.md': 'Project notes CANARY_MEMORY_41aa\n',
  'src/app.txt': 'alpha\nbeta CANARY_FILE_b2c4\ngamma\n',
  'overwrite.txt': 'old CANARY_FILE_0e11\n',
  'delete-me.txt': 'going away\n',
  'rename-me.txt': 'moving\n',
  'notes.ipynb': {
    cells: [{ id: 'c1', cell_type: 'code', source: 'x = 1', metadata: {}, outputs: [], execution_count: null }],
    metadata: {}, nbformat: 4, nbformat_minor: 5,
  },
  '.claude/skills/greet/SKILL.md': '---\nname: greet\ndescription: Says hello\n---\nSay hello CANARY_SKILL_77e0 $ARGUMENTS\n',
};

const shellSteps = () => [
  [think('Starting CANARY_THINKING_5c1e'), say('Looking around CANARY_ASSISTANT_9d20'),
    bash('echo CANARY_CMD_a1b2; echo CANARY_STDERR_c3d4 >&2')],
  [bash('echo CANARY_OUTPUT_e5f6; echo CANARY_STDERR_c3d4 >&2; exit 3')],
  [bash('grep absent src/app.txt')],
  [bash('echo CANARY_FILE_19ab > shell-CANARY_PATH_6a7b.txt && rm delete-me.txt && mv rename-me.txt renamed.txt')],
  [bash('git add -A && git commit -m "Change files CANARY_COMMIT_8c9d"')],
];

/** @param {string} project */
const fileSteps = (project) => [
  [use('Read', { file_path: `${project}/src/app.txt` })],
  [use('Write', { file_path: `${project}/new-CANARY_PATH_2f4e.txt`, content: 'new CANARY_FILE_d00d\n' })],
  [use('Read', { file_path: `${project}/overwrite.txt` }), use('Read', { file_path: `${project}/notes.ipynb` })],
  [use('Write', { file_path: `${project}/overwrite.txt`, content: 'replaced CANARY_FILE_f00f\n' })],
  [use('Edit', { file_path: `${project}/src/app.txt`, old_string: 'alpha', new_string: 'ALPHA CANARY_EDIT_ab12' })],
  [use('Edit', { file_path: `${project}/src/app.txt`, old_string: 'absent CANARY_EDIT_cd34', new_string: 'x' })],
  [use('NotebookEdit', { notebook_path: `${project}/notes.ipynb`, cell_id: 'c1', new_source: 'x = "CANARY_FILE_ee55"' })],
  [use('Read', { file_path: `${project}/missing-CANARY_PATH_0404.txt` })],
];

/** @param {string} project */
const parallelSteps = (project) => [
  [say('Several at once.'), use('Glob', { pattern: '**/*.txt' }),
    use('Grep', { pattern: 'CANARY_FILE_b2c4', output_mode: 'content' }),
    use('Read', { file_path: `${project}/CLAUDE.md` }), bash('ls')],
];

const skillSteps = () => [[use('Skill', { skill: 'greet', args: 'CANARY_SKILLARG_3e3e' })]];

const SUBAGENT_PROMPT = 'CANARY_SUBPROMPT_4d5e';
/** @param {Json} [extra] */
const agentSteps = (extra) => [[use('Agent', {
  subagent_type: 'general-purpose', description: 'Helper CANARY_DESC_3b6d', prompt: `Write a note ${SUBAGENT_PROMPT}`, ...extra,
})]];
/** @param {string} project */
const subagentThread = (project) => ({
  [SUBAGENT_PROMPT]: [
    [think('Planning CANARY_THINKING_5c1e'), say('On it.'), bash('echo CANARY_CMD_5ab5')],
    [use('Write', { file_path: `${project}/from-subagent.txt`, content: 'CANARY_FILE_5ab6\n' })],
    [say('Note written CANARY_ASSISTANT_5ab7')],
  ],
});

const mcpSteps = () => [
  [use('mcp__demo__echo', { text: 'CANARY_MCPARG_1a1a' })],
  [use('mcp__demo__refuse', { text: 'refused CANARY_MCPARG_2b2b' })],
  [use('mcp__demo__rpc_error', { text: 'broken CANARY_MCPARG_3c3c' })],
  [use('mcp__demo__die', { text: 'CANARY_MCPARG_4d4d' })],
  [use('mcp__demo__echo', { text: 'after the crash CANARY_MCPARG_5e5e' })],
];

// The first command matches a deny rule; the second needs an approval nobody is there to give.
const PERMISSION_ARGS = ['--settings', JSON.stringify({ permissions: { deny: ['Bash(touch denied*)'], ask: ['Bash(touch ask*)'] } })];
const deniedSteps = () => [[bash('touch denied-CANARY_PATH_dead')], [bash('touch ask-CANARY_PATH_beef')]];

const largeOutputSteps = () => [[bash('yes CANARY_OUTPUT_b166 | head -n 100000')]];

/** @type {(steps: Json[][], extra?: {args?: string[], threads?: Threads}) => ClaudeScenario} */
const oneRun = (steps, { args, threads } = {}) => ({
  files,
  runs: [{ prompt: `Please do the work ${PROMPT}`, args }],
  threads: { [PROMPT]: [...steps, DONE], ...threads },
});

/** @type {Record<string, (project: string) => ClaudeScenario>} */
module.exports = {
  full: (project) => oneRun(
    [...shellSteps(), ...fileSteps(project), ...parallelSteps(project), ...skillSteps(),
      ...agentSteps({ run_in_background: false }), ...mcpSteps(), ...deniedSteps(), ...largeOutputSteps()],
    { args: PERMISSION_ARGS, threads: subagentThread(project) }),
  minimal: () => oneRun([[bash('echo CANARY_CMD_a1b2')]]),
  shell: () => oneRun(shellSteps()),
  'shell-diff': () => oneRun(shellSteps(), { args: ['--settings', '{"bashEditDiffEnabled":true}'] }),
  files: (project) => oneRun(fileSteps(project)),
  parallel: (project) => oneRun(parallelSteps(project)),
  skill: () => oneRun(skillSteps()),
  subagent: (project) => oneRun(agentSteps({ run_in_background: false }), { threads: subagentThread(project) }),
  'subagent-default': (project) => oneRun(agentSteps(), { threads: subagentThread(project) }),
  mcp: () => oneRun(mcpSteps()),
  denied: () => oneRun(deniedSteps(), { args: PERMISSION_ARGS }),
  'large-output': () => oneRun(largeOutputSteps()),
  // Blocks arrive slowly, as from a real model, so tools start before their message is complete.
  'slow-stream': (project) => ({
    ...oneRun([shellSteps()[0], ...parallelSteps(project), ...agentSteps({ run_in_background: false })],
      { threads: subagentThread(project) }),
    blockGapMs: 400,
  }),
  'shell-edges': () => oneRun([
    [bash('cd src')],
    [bash('echo CANARY_OUTPUT_7177; sleep 3', { timeout: 500 })],
    [bash('sleep 0.3; echo CANARY_FILE_ba5e > later.txt; exit 4', { run_in_background: true })],
    [bash('sleep 1')],
    [use('NoSuchTool', { text: 'CANARY_INPUT_0bad' })],
    [use('Read', { wrong_field: 'CANARY_INPUT_1bad' })],
  ]),
  'large-file': (project) => ({
    ...oneRun([
      [use('Read', { file_path: `${project}/big.txt`, limit: 2 })],
      [use('Edit', { file_path: `${project}/big.txt`, old_string: 'first line', new_string: 'CANARY_EDIT_b166' })],
    ]),
    files: { 'big.txt': 'first line\n' + 'filler CANARY_FILE_b166\n'.repeat(200_000) },
  }),
  'slash-skill': () => ({ files, runs: [{ prompt: `/greet ${PROMPT}` }], threads: { [PROMPT]: [DONE] } }),
  'api-error': () => ({
    files,
    runs: [{ prompt: `Please do the work ${PROMPT}`, expectedExitCode: 1 }],
    threads: { [PROMPT]: [{ status: 402, error: { type: 'billing_error', message: 'Refused CANARY_ERROR_0402' } }] },
  }),
  'resume-compact': () => ({
    files,
    summary: 'Earlier work CANARY_SUMMARY_c0de',
    runs: [
      { prompt: `Start ${PROMPT}`, args: ['--session-id', SESSION_ID] },
      { prompt: 'Resume CANARY_PROMPT_0002', args: ['--resume', SESSION_ID] },
      { prompt: '/compact keep CANARY_PROMPT_0003', args: ['--continue'] },
      { prompt: 'Continue CANARY_PROMPT_0004', args: ['--continue'] },
      { prompt: 'Fork CANARY_PROMPT_0005', args: ['--resume', SESSION_ID, '--fork-session'] },
    ],
    threads: {
      [PROMPT]: [[say('First.'), bash('echo CANARY_CMD_0001')], DONE],
      CANARY_PROMPT_0002: [[bash('echo CANARY_CMD_0002')], DONE],
      CANARY_PROMPT_0004: [[bash('echo CANARY_CMD_0004')], DONE],
      CANARY_PROMPT_0005: [DONE],
    },
  }),
};
