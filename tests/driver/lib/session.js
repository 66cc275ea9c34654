// What Gemini CLI, Copilot CLI and OpenCode share: running a scenario's prompts, and the manifest's middle part.
const fs = require('node:fs');
const { runClient } = require('./isolate');
const { totalUsage } = require('./mock-anthropic');

/** @import { Launch, Mock, SharedScenario, Workspace } from './types' */

/**
 * @param {Workspace} workspace
 * @param {SharedScenario} scenario
 * @param {Mock} mock
 * @param {Launch} launch
 */
async function runSession(workspace, scenario, mock, { client, binary, argsFor, env, sessionId, transcripts }) {
  const runs = [];
  for (const { prompt, args = [], expectedExitCode = 0 } of scenario.runs) {
    const result = await runClient(workspace, `run${runs.length + 1}`, binary, argsFor(prompt, args), env);
    runs.push({ prompt, sessionId: sessionId.exec(fs.readFileSync(result.stdout, 'utf8'))?.[1], expectedExitCode, ...result });
  }
  mock.close();
  return {
    client,
    completed: mock.unusedReplies() === 0 && runs.every((r) => r.exitCode === r.expectedExitCode),
    transcripts: transcripts().sort(),
    runs,
    toolCalls: [...mock.toolCalls.values()],
    responses: mock.responses,
    tokens: totalUsage(mock.responses),
  };
}

module.exports = { runSession };
