// Keeps the client, the mocks and the hooks away from every network but a private loopback.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { execFileSync, spawn, spawnSync } = require('node:child_process');

/** @import { Env, Workspace } from './types' */

const SYSTEM_PATH = `${path.dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin`;
const CLIENT_TIMEOUT_MS = 300_000;

// Re-executes this script under `unshare -n env -i`. Only the inner copy returns.
function enterNetworkNamespace() {
  const current = fs.readlinkSync('/proc/self/ns/net');
  const outer = process.env.DRIVER_OUTER_NETNS;
  if (outer && outer !== current) {
    execFileSync('ip', ['link', 'set', 'lo', 'up']);
    return;
  }
  const flags = process.getuid?.() === 0 ? '-n' : '-rn';
  const env = [`PATH=${SYSTEM_PATH}`, `TMPDIR=${os.tmpdir()}`, `DRIVER_OUTER_NETNS=${current}`];
  const inner = spawnSync('unshare', [flags, 'env', '-i', ...env, ...process.argv], { stdio: 'inherit' });
  if (inner.error) throw inner.error;
  process.exit(inner.status ?? 2);
}

/**
 * Finds a client's program among the npm dependencies, never on PATH.
 * @param {string} packageName
 * @param {string} relativePath
 */
function packagedBinary(packageName, relativePath) {
  const file = ['..', '../more']
    .map((folder) => path.join(__dirname, folder, 'node_modules', packageName, relativePath))
    .find((candidate) => fs.existsSync(candidate));
  if (!file) throw new Error(`${packageName} is missing; run scripts/deps test, and scripts/deps clients`);
  return file;
}

/** @param {string} packageName */
function packagedVersion(packageName) {
  return require(packagedBinary(packageName, 'package.json')).version;
}

/**
 * Runs --prepare where the client will run. Its output goes to stderr, since stdout is the manifest's.
 * @param {Workspace} workspace
 * @param {string} command
 * @param {Env} env
 */
function runPrepare(workspace, command, env) {
  const { status, signal } = spawnSync('sh', ['-c', command], {
    cwd: workspace.project,
    env: { ...env, ...workspace.env },
    stdio: ['ignore', 2, 2],
    timeout: CLIENT_TIMEOUT_MS,
  });
  if (status !== 0) throw new Error(`--prepare failed (${signal ?? `exit ${status}`})`);
}

/**
 * Runs the client once, with its output in <root>/logs/<label>.{stdout,stderr}.
 * @param {Workspace} workspace
 * @param {string} label
 * @param {string} binary
 * @param {string[]} args
 * @param {Env} env
 */
function runClient(workspace, label, binary, args, env) {
  /** @param {string} suffix */
  const log = (suffix) => path.join(workspace.logs, `${label}.${suffix}`);
  const output = [fs.openSync(log('stdout'), 'w'), fs.openSync(log('stderr'), 'w')];
  const started = Date.now();
  const child = spawn(binary, args, {
    cwd: workspace.project,
    env: { ...env, ...workspace.env },
    stdio: ['ignore', ...output],
    timeout: CLIENT_TIMEOUT_MS,
  });
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', (exitCode) => {
      output.forEach((fd) => fs.closeSync(fd));
      resolve({ exitCode, wallMs: Date.now() - started, stdout: log('stdout'), stderr: log('stderr') });
    });
  });
}

module.exports = { SYSTEM_PATH, enterNetworkNamespace, packagedBinary, packagedVersion, runPrepare, runClient };
