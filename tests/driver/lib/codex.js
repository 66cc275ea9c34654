// Sets up and runs `codex exec`.
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');
const { spawn } = require('node:child_process');
const { packagedBinary, packagedVersion, runClient } = require('./isolate');
const { startMockOpenAI } = require('./mock-openai');
const { writeFiles, listFiles, hookSettings } = require('./workspace');

/** @import { CodexScenario, Env, HookOptions, Json, Ready, Workspace } from './types' */

const HOOK_EVENTS = `SessionStart SessionEnd UserPromptSubmit PreToolUse PermissionRequest PostToolUse
  PreCompact PostCompact SubagentStart SubagentStop Stop Interrupt`.split(/\s+/);

/**
 * @param {Workspace} workspace
 * @param {CodexScenario} scenario
 * @param {HookOptions} options
 */
function prepare(workspace, scenario, options) {
  writeFiles(workspace.project, { ...scenario.files, '.codex/hooks.json': hookSettings(workspace, HOOK_EVENTS, options) });
}

/**
 * @param {Workspace} workspace
 * @param {CodexScenario} scenario
 * @param {string} url
 */
const configToml = (workspace, scenario, url) => `
${scenario.model ? `model = "${scenario.model}"` : ''}
model_provider = "mock"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
notify = ["sh", "-c", 'printf "%s\\n" "$1" >> "$0"', ${JSON.stringify(path.join(workspace.logs, 'notify.jsonl'))}]

# Otherwise its sandbox makes and removes mount points in /tmp, on which runs at the same time trip.
[sandbox_workspace_write]
exclude_slash_tmp = true

[analytics]
enabled = false

[features]
plugins = false
apps = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"

[mcp_servers.demo]
command = ${JSON.stringify(process.execPath)}
args = [${JSON.stringify(path.join(__dirname, 'mock-mcp.js'))}]
default_tools_approval_mode = "approve"

[projects.${JSON.stringify(workspace.project)}]
trust_level = "trusted"
`;

/**
 * Asks the client which hooks it found, with the hash it would store once a user approves each.
 * @param {Workspace} workspace
 * @param {string} binary
 * @param {Env} env
 */
async function listHooks(workspace, binary, env) {
  const server = spawn(binary, ['app-server'], {
    cwd: workspace.project, env: { ...env, ...workspace.env }, stdio: ['pipe', 'pipe', 'ignore'], timeout: 20_000,
  });
  /** @param {Json} message */
  const send = (message) => server.stdin.write(JSON.stringify(message) + '\n');
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'driver', version: '1' } } });
  let hooks;
  for await (const line of readline.createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: 'hooks/list', params: { cwds: [workspace.project] } });
    if (id === 2) {
      writeFiles(workspace.logs, { 'hooks-list.json': line });
      hooks = result?.data[0].hooks;
      server.stdin.end();
    }
  }
  if (!hooks) throw new Error('codex app-server did not list its hooks');
  return hooks;
}

/**
 * @param {Workspace} workspace
 * @param {CodexScenario} scenario
 * @param {Ready} ready
 */
async function run(workspace, scenario, ready) {
  const target = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-unknown-linux-musl`;
  const binary = packagedBinary(`@openai/codex-linux-${process.arch}`, `vendor/${target}/bin/codex`);
  const mock = await startMockOpenAI(scenario, path.join(workspace.logs, 'api-requests.jsonl'));
  const env = { CODEX_HOME: path.join(workspace.home, '.codex'), MOCK_API_KEY: 'dummy-key-for-the-mock' };
  writeFiles(env.CODEX_HOME, { 'config.toml': configToml(workspace, scenario, mock.url) });
  ready(env);

  // Codex skips hooks until the user has approved them, so record that approval in the throwaway config.
  for (const hook of scenario.approveHooks === false ? [] : await listHooks(workspace, binary, env)) {
    const approval = `\n[hooks.state.${JSON.stringify(hook.key)}]\ntrusted_hash = "${hook.currentHash}"\n`;
    fs.appendFileSync(path.join(env.CODEX_HOME, 'config.toml'), approval);
  }

  const runs = [];
  for (const { prompt, args = [] } of scenario.runs) {
    // Unlike resume, fork has no --last.
    /** @type {string[]} */
    const parent = args[0] === 'fork' ? [runs.at(-1)?.sessionId ?? ''] : [];
    const result = await runClient(workspace, `run${runs.length + 1}`, binary, ['exec', '--json', ...args, ...parent, prompt], env);
    const sessionId = /"thread_id":"([^"]+)"/.exec(fs.readFileSync(result.stdout, 'utf8'))?.[1];
    runs.push({ prompt, sessionId, ...result });
  }
  mock.close();

  // A sandbox that cannot start fails every command without failing the session.
  const sandboxFailed = runs.some((r) => /bubblewrap|bwrap:/.test(fs.readFileSync(r.stdout, 'utf8')));
  if (sandboxFailed) console.error(`Codex's sandbox did not start; see ${runs[0].stdout}`);

  /** @param {(usage: Json) => number} pick */
  const sum = (pick) => mock.responses.reduce((total, { usage }) => total + pick(usage), 0);
  return {
    client: `codex ${packagedVersion('@openai/codex')}`,
    completed: !sandboxFailed && mock.unusedReplies() === 0 && runs.every((r) => r.exitCode === 0),
    transcripts: listFiles(path.join(env.CODEX_HOME, 'sessions')).sort(),
    runs,
    toolCalls: [...mock.toolCalls.values()],
    responses: mock.responses,
    tokens: {
      input_tokens: sum((usage) => usage.input_tokens),
      cached_input_tokens: sum((usage) => usage.input_tokens_details.cached_tokens),
      output_tokens: sum((usage) => usage.output_tokens),
      reasoning_output_tokens: sum((usage) => usage.output_tokens_details.reasoning_tokens),
    },
  };
}

module.exports = { prepare, run };
