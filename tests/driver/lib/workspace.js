// The throwaway home directory and git repository a session runs in.
const crypto = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { execFileSync } = require('node:child_process');
const { SYSTEM_PATH } = require('./isolate');

/** @import { Files, HookOptions, Workspace } from './types' */

/**
 * @param {string} dir
 * @param {string[]} extraEnv
 */
function createWorkspace(dir, extraEnv) {
  fs.mkdirSync(dir, { recursive: true });
  const root = fs.realpathSync(dir);
  if (fs.readdirSync(root).length > 0) throw new Error(`${root} is not empty`);
  /** @param {string} name */
  const subfolder = (name) => {
    fs.mkdirSync(path.join(root, name));
    return path.join(root, name);
  };
  const [home, project, tmp, logs, payloads] = ['home', 'project', 'tmp', 'logs', 'payloads'].map(subfolder);
  const env = {
    PATH: SYSTEM_PATH,
    HOME: home,
    TMPDIR: tmp,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    ...Object.fromEntries(extraEnv.map((pair) => pair.split(/=(.*)/s, 2))),
  };
  const workspace = { root, home, project, tmp, logs, payloads, env };
  writeFiles(home, { '.gitconfig': '[user]\nname = Dev\nemail = dev@example.invalid\n' });
  git(workspace, 'init', '-qb', 'main');
  return workspace;
}

/**
 * @param {Workspace} workspace
 * @param {string[]} args
 */
function git(workspace, ...args) {
  return execFileSync('git', args, { cwd: workspace.project, env: workspace.env, encoding: 'utf8' }).trim();
}

/**
 * @param {string} dir
 * @param {Files} files
 */
function writeFiles(dir, files = {}) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  }
}

/** @type {(dir: string) => string[]} */
function listFiles(dir) {
  if (!fs.existsSync(dir)) return [];
  return fs.readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(dir, entry.name);
    if (entry.isDirectory()) return entry.name === '.git' ? [] : listFiles(file);
    return entry.isFile() ? [file] : [];
  });
}

/** @param {string} dir */
function snapshot(dir) {
  /** @param {string} file */
  const sha256 = (file) => crypto.createHash('sha256').update(fs.readFileSync(file)).digest('hex');
  return Object.fromEntries(listFiles(dir).map((file) => [path.relative(dir, file), sha256(file)]));
}

/**
 * @param {Record<string, string>} before
 * @param {Record<string, string>} after
 */
function diffSnapshots(before, after) {
  return Object.keys({ ...before, ...after })
    .sort()
    .filter((name) => before[name] !== after[name])
    .map((name) => ({
      path: name,
      change: !before[name] ? 'created' : !after[name] ? 'deleted' : 'modified',
      sha256Before: before[name] ?? null,
      sha256After: after[name] ?? null,
    }));
}

/**
 * --hook and the capture hook. `event` names the captured file when the payload itself names no event.
 * @param {Workspace} workspace
 * @param {HookOptions} options
 */
function hookCommands(workspace, options, event = 'Incomplete') {
  const capture = `cat > '${workspace.payloads.replaceAll("'", "'\\''")}'/"$(date +%s%N)-$$.${event}"`;
  return [...(options.hook ? [options.hook] : []), ...(options.capture ? [capture] : [])];
}

/**
 * The user's settings file, if any, plus --hook and the capture hook on each of `events`.
 * @param {Workspace} workspace
 * @param {string[]} events
 * @param {HookOptions} options
 * @param {(command: string) => unknown} entry
 */
function hookSettings(workspace, events, options, entry = (command) => ({ hooks: [{ type: 'command', command }] })) {
  const settings = options.settings ? JSON.parse(fs.readFileSync(options.settings, 'utf8')) : {};
  for (const event of events) {
    for (const command of hookCommands(workspace, options, event)) {
      ((settings.hooks ??= {})[event] ??= []).push(entry(command));
    }
  }
  return settings;
}

/**
 * Renames captured payloads to NNN-<Event>.json, in the order their hooks started.
 * @param {Workspace} workspace
 */
function collectPayloads(workspace) {
  /** @param {string} file */
  const eventOf = (file) => {
    const text = fs.readFileSync(file, 'utf8');
    const named = /"hook_event_name":"([\w.-]+)"/.exec(text)?.[1];
    return named ?? (text.trimEnd().endsWith('}') ? path.extname(file).slice(1) : 'Incomplete');
  };
  return listFiles(workspace.payloads).sort().map((file, index) => {
    const event = eventOf(file);
    fs.renameSync(file, path.join(workspace.payloads, `${String(index + 1).padStart(3, '0')}-${event}.json`));
    return event;
  });
}

module.exports = {
  createWorkspace, git, writeFiles, listFiles, snapshot, diffSnapshots, hookCommands, hookSettings, collectPayloads,
};
