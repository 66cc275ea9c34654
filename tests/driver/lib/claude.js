// Sets up and runs Claude Code in print mode.
const fs = require('node:fs');
const path = require('node:path');
const { packagedBinary, packagedVersion, runClient } = require('./isolate');
const { startMockAnthropic, totalUsage } = require('./mock-anthropic');
const { writeFiles, listFiles, hookSettings } = require('./workspace');

/** @import { ClaudeScenario, HookOptions, Ready, Workspace } from './types' */

// WorktreeCreate and WorktreeRemove are left out: a hook there replaces the client's own git handling.
const HOOK_EVENTS = `PreToolUse PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit
  UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt SubagentStart SubagentStop PreCompact
  PostCompact PreModelSwitch PostModelSwitch PermissionRequest PermissionDenied Setup TeammateIdle TaskCreated
  TaskCompleted Elicitation ElicitationResult ConfigChange InstructionsLoaded CwdChanged FileChanged
  DirectoryAdded MessageDisplay PreSkillShellCommand`.split(/\s+/);

const ALLOWED_TOOLS = 'Bash,Read,Write,Edit,NotebookEdit,Glob,Grep,Skill,Agent,mcp__demo';

/**
 * @param {Workspace} workspace
 * @param {ClaudeScenario} scenario
 * @param {HookOptions} options
 */
function prepare(workspace, scenario, options) {
  writeFiles(workspace.project, {
    ...scenario.files,
    '.claude/settings.json': hookSettings(workspace, HOOK_EVENTS, options),
  });
  writeFiles(workspace.root, {
    'mcp.json': { mcpServers: { demo: { command: process.execPath, args: [path.join(__dirname, 'mock-mcp.js')] } } },
  });
}

/**
 * @param {Workspace} workspace
 * @param {string} url
 */
function clientEnv(workspace, url) {
  return {
    CLAUDE_CONFIG_DIR: path.join(workspace.home, '.claude'),
    CLAUDE_CODE_TMPDIR: workspace.tmp,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'dummy-key-for-the-mock',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    DISABLE_AUTOUPDATER: '1',
  };
}

/**
 * @param {Workspace} workspace
 * @param {ClaudeScenario} scenario
 * @param {Ready} ready
 */
async function run(workspace, scenario, ready) {
  const binary = packagedBinary(`@anthropic-ai/claude-code-linux-${process.arch}`, 'claude');
  const mock = await startMockAnthropic(scenario, path.join(workspace.logs, 'api-requests.jsonl'));
  const env = clientEnv(workspace, mock.url);
  ready(env);

  const runs = [];
  for (const { prompt, args = [], expectedExitCode = 0 } of scenario.runs) {
    const argv = [
      '-p', prompt, '--output-format', 'stream-json', '--verbose', '--permission-mode', 'manual',
      '--allowedTools', ALLOWED_TOOLS, '--strict-mcp-config', '--mcp-config', path.join(workspace.root, 'mcp.json'),
      ...args,
    ];
    const result = await runClient(workspace, `run${runs.length + 1}`, binary, argv, env);
    const sessionId = /"session_id":"([^"]+)"[^\n]*\n?$/.exec(fs.readFileSync(result.stdout, 'utf8'))?.[1];
    runs.push({ prompt, sessionId, expectedExitCode, ...result });
  }
  mock.close();

  return {
    client: `claude-code ${packagedVersion('@anthropic-ai/claude-code')}`,
    completed: mock.unusedReplies() === 0 && runs.every((r) => r.exitCode === r.expectedExitCode),
    transcripts: listFiles(path.join(env.CLAUDE_CONFIG_DIR, 'projects')).filter((f) => f.endsWith('.jsonl')).sort(),
    runs,
    toolCalls: [...mock.toolCalls.values()],
    responses: mock.responses,
    tokens: totalUsage(mock.responses),
  };
}

module.exports = { prepare, run };
