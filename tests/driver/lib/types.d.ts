// The shapes that the driver's files share. Only the type checker reads this.

export type Env = Record<string, string>;
/** File name to content; anything but a string is written as JSON. */
export type Files = Record<string, unknown>;
/** A message of a vendor's API, of which the mocks read only a few fields. */
export type Json = Record<string, any>;

export interface Workspace {
  root: string;
  home: string;
  project: string;
  tmp: string;
  logs: string;
  payloads: string;
  env: Env;
}

export interface HookOptions {
  hook?: string;
  settings?: string;
  capture?: boolean;
}

/** One client process. */
export interface Run {
  prompt: string;
  args?: string[];
  expectedExitCode?: number;
}

/** Content blocks, or an HTTP error. */
export type ClaudeReply = Json[] | { status: number; error: Json };
export type Threads = Record<string, ClaudeReply[]>;

export interface ClaudeScenario {
  files: Files;
  runs: Run[];
  threads: Threads;
  summary?: string;
  blockGapMs?: number;
}

export type Outcome = 'ok' | 'error';

export interface CodexScenario {
  files: Files;
  runs: Run[];
  replies: Json[][];
  subagentReplies?: Json[][];
  model?: string;
  approveHooks?: boolean;
}
