// One piece of work, told in the tools of Gemini CLI, Copilot CLI or OpenCode. A scenario has the shape described
// in claude.js; a call's expectedOutcome is what truly happens, whatever the client then tells the model.

/** @import { Json, SharedScenario, SharedScenarios, Tools } from '../lib/types' */

/** @param {string} text */
const say = (text) => ({ type: 'text', text });
/** @param {string} thinking */
const think = (thinking) => ({ type: 'thinking', thinking });
/** @type {(name: string, input: Json) => Json} */
const use = (name, input) => ({ type: 'tool_use', name, input, expectedOutcome: 'ok' });
/** @param {Json} call */
const fails = (call) => ({ ...call, expectedOutcome: 'error' });

const PROMPT = 'CANARY_PROMPT_7f3a';
const SUBAGENT_PROMPT = 'CANARY_SUBPROMPT_4d5e';
const DESCRIPTION = 'Run a step CANARY_DESC_3b6d';
const DONE = [think('Wrapping up CANARY_THINKING_5c1e'), say('All done CANARY_ASSISTANT_9d20')];

const files = {
  'README.md': 'Project notes CANARY_FILE_41aa\n',
  'src/app.txt': 'alpha\nbeta CANARY_FILE_b2c4\ngamma\n',
  'delete-me.txt': 'going away\n',
  'rename-me.txt': 'moving\n',
};

/** @type {(steps: Json[][], more?: Partial<SharedScenario> & {args?: string[], last?: Json[]}) => SharedScenario} */
const oneRun = (steps, { args, threads, last = DONE, ...rest } = {}) => ({
  files,
  runs: [{ prompt: `Please do the work ${PROMPT}`, args }],
  threads: { [PROMPT]: [...steps, last], ...threads },
  ...rest,
});

/**
 * @param {Tools} tools
 * @param {string[]} resumeArgs
 * @returns {SharedScenarios}
 */
function scenariosFor(tools, resumeArgs) {
  const { shell, read, write, edit, glob, grep, mcp, agent, agentDone = say } = tools;
  const shellSteps = () => [
    [think('Starting CANARY_THINKING_5c1e'), say('Looking around CANARY_ASSISTANT_9d20'),
      shell('echo CANARY_CMD_a1b2; echo CANARY_STDERR_c3d4 >&2')],
    [fails(shell('echo CANARY_OUTPUT_e5f6; echo CANARY_STDERR_c3d4 >&2; exit 3'))],
    [shell('echo CANARY_FILE_19ab > shell-CANARY_PATH_6a7b.txt && rm delete-me.txt && mv rename-me.txt renamed.txt')],
    [shell('git add -A && git commit -m "Change files CANARY_COMMIT_8c9d"')],
  ];
  /** @param {string} project */
  const fileSteps = (project) => [
    [read(`${project}/src/app.txt`)],
    [write(`${project}/new-CANARY_PATH_2f4e.txt`, 'new CANARY_FILE_d00d\n')],
    [edit(`${project}/src/app.txt`, 'alpha', 'ALPHA CANARY_EDIT_ab12')],
    [fails(edit(`${project}/src/app.txt`, 'absent CANARY_EDIT_cd34', 'x'))],
    [fails(read(`${project}/missing-CANARY_PATH_0404.txt`))],
  ];
  /**
   * The last two calls are the same, so only an id can tell them apart.
   * @param {string} project
   */
  const parallelSteps = (project) => [
    [say('Several at once.'), glob?.('**/*.txt') ?? read(project), grep?.('CANARY_FILE_b2c4') ?? read(`${project}/src/app.txt`),
      read(`${project}/README.md`), shell('ls'), shell('ls')],
  ];
  const agentSteps = () => [[agent(`Write a note ${SUBAGENT_PROMPT}`)]];
  /** @param {string} project */
  const subagentThread = (project) => ({
    [SUBAGENT_PROMPT]: [
      [say('On it.'), shell('echo CANARY_CMD_5ab5')],
      [write(`${project}/from-subagent.txt`, 'CANARY_FILE_5ab6\n')],
      [agentDone('Note written CANARY_ASSISTANT_5ab7')],
    ],
  });
  const mcpSteps = () => [
    [mcp('echo', 'CANARY_MCPARG_1a1a')],
    [fails(mcp('refuse', 'refused CANARY_MCPARG_2b2b'))],
    [fails(mcp('rpc_error', 'broken CANARY_MCPARG_3c3c'))],
    [fails(mcp('die', 'CANARY_MCPARG_4d4d'))],
  ];
  const rejectedSteps = () => [
    [fails(use('no_such_tool', { text: 'CANARY_INPUT_0bad' }))],
    [fails(use(read('').name, { wrong_field: 'CANARY_INPUT_1bad' }))],
  ];
  const minimalSteps = () => [[shell('echo CANARY_CMD_a1b2')]];

  return {
    full: (project) => oneRun(
      [...shellSteps(), ...fileSteps(project), ...parallelSteps(project), ...agentSteps(), ...mcpSteps(), ...rejectedSteps()],
      { threads: subagentThread(project), expect: { filesChanged: 7, commits: 1 } }),
    minimal: () => oneRun(minimalSteps()),
    shell: () => oneRun(shellSteps()),
    files: (project) => oneRun(fileSteps(project)),
    parallel: (project) => oneRun(parallelSteps(project)),
    subagent: (project) => oneRun(agentSteps(), { threads: subagentThread(project) }),
    mcp: () => oneRun(mcpSteps()),
    resume: () => ({
      files,
      runs: [{ prompt: `Start ${PROMPT}` }, { prompt: 'Resume CANARY_PROMPT_0002', args: resumeArgs }],
      threads: { [PROMPT]: [...minimalSteps(), DONE], CANARY_PROMPT_0002: [[shell('echo CANARY_CMD_0002')], DONE] },
    }),
    'api-error': () => ({
      files,
      runs: [{ prompt: `Please do the work ${PROMPT}`, expectedExitCode: tools.apiErrorExitCode ?? 1 }],
      threads: { [PROMPT]: [{ status: 402, error: { type: 'billing_error', message: 'Refused CANARY_ERROR_0402' } }] },
    }),
  };
}

const PATCH = ['*** Begin Patch', '*** Add File: new-CANARY_PATH_2f4e.txt', '+new CANARY_FILE_d00d', '*** Update File: src/app.txt',
  '@@', '-alpha', '+ALPHA CANARY_EDIT_ab12', '*** Delete File: delete-me.txt', '*** End Patch', ''].join('\n');

module.exports = { DESCRIPTION, PATCH, say, use, fails, oneRun, scenariosFor };
