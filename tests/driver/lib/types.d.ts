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

/** A client calls this with its environment once its own configuration is written, and before it starts. */
export type Ready = (env: Env) => void;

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

/** Of Gemini CLI, Copilot CLI or OpenCode. Each file in scenarios/ names the members that its client reads. */
export interface SharedScenario extends ClaudeScenario {
  /** How many items these lists of the manifest must have. */
  expect?: { filesChanged?: number; commits?: number };
  model?: string;
  trustFolder?: boolean;
  approvalMode?: string;
  modelEvents?: boolean;
  eventNames?: 'PascalCase' | 'camelCase';
  permission?: Json;
  allEvents?: boolean;
}

/** Builds one client's calls. */
export interface Tools {
  shell: (command: string) => Json;
  read: (path: string) => Json;
  write: (path: string, content: string) => Json;
  edit: (path: string, before: string, after: string) => Json;
  glob?: (pattern: string) => Json;
  grep?: (pattern: string) => Json;
  mcp: (name: string, text: string) => Json;
  agent: (prompt: string) => Json;
  /** The subagent's last reply. */
  agentDone?: (response: string) => Json;
  apiErrorExitCode?: number;
}

export type SharedScenarios = Record<string, (project: string) => SharedScenario>;

/** A scripted model API. */
export interface Mock {
  close: () => void;
  unusedReplies: () => number;
  toolCalls: Map<string, Json>;
  responses: { usage: Record<string, number> }[];
}

/** How to start one client, and where to look afterwards. */
export interface Launch {
  client: string;
  binary: string;
  argsFor: (prompt: string, args: string[]) => string[];
  env: Env;
  /** Its first group is the id, in the client's stdout. */
  sessionId: RegExp;
  transcripts: () => string[];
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
