// The names and arguments are claudegql's, so that queries written for it are valid here.

#include "ops/graphql/schema_text.h"

#include "hook/event_types.h"
#include "ops/graphql/hook_list.h"

namespace tacet::graphql {
namespace {

constexpr std::string_view kDefinitions = R"sdl("""
Fields marked Content are read from the client's transcript at the moment of asking. They are null without
--content, and when this machine does not have that transcript. `actor`, `team` and `tenant` narrow a field as
the options of those names narrow a command.
"""
type Query {
  "By their latest activity, newest first."
  sessions(limit: Int = 100, offset: Int = 0, actor: String, team: String, tenant: String): [Session!]!
  "By its id, a unique prefix, or `last`."
  session(id: ID!, actor: String, team: String, tenant: String): Session
  "Newest first, unless sorted otherwise."
  hooks(filter: HooksFilter, sort: HooksSorting, limit: Int = 100, offset: Int = 0): [Hook!]!
  "Continues from a cursor, so that hooks which arrive meanwhile shift no page."
  hooksPaged(
    sessionId: String
    eventType: String
    toolName: String
    filter: HooksFilter
    sort: HooksSorting
    first: Int = 100
    after: String
  ): HookConnection!
  "Calls that failed or were refused, newest first."
  errors(
    sessionId: String, toolName: String, limit: Int = 100, offset: Int = 0
    actor: String, team: String, tenant: String
  ): [ToolError!]!
  stats(actor: String, team: String, tenant: String): Stats!
  "The git repositories in which sessions started."
  projects: [Project!]!
  "By a folder in it on this machine, or by its digest."
  project(path: String!): Project
  "The skills that recorded sessions listed or used."
  userSkills: [Skill!]!
  "Content."
  transcript(sessionId: ID!, limit: Int = 100, offset: Int = 0): [TranscriptMessage!]
  "Hooks whose metadata has these words, or with --content whose content has this text. Newest first."
  search(
    query: String!, sessionId: String, cwd: String, limit: Int = 100
    actor: String, team: String, tenant: String
  ): [SearchResult!]!
  "What broke the policy, oldest first."
  findings(limit: Int = 100, offset: Int = 0, actor: String, team: String, tenant: String): [Finding!]!
  inventory(actor: String, team: String, tenant: String): [InventoryItem!]!
}

type Finding {
  id: ID!
  rule: String!
  subject: String!
  sessionId: String!
  session: Session
  actorId: String!
  "From a server's roster."
  actorName: String
  seq: Long!
  at: Time!
  count: Long!
  "How many of those were calls that never ran."
  refused: Long!
  "Null while it is open."
  review: Review
}

type Review {
  actorId: String!
  at: Time!
  note: String!
  "The policy file's SHA-256, or null for the default."
  policy: String
}

type InventoryItem {
  "client, model, mcp_server, skill or subagent."
  kind: String!
  name: String!
  version: String
  firstUsedAt: Time!
  lastUsedAt: Time!
  people: Long!
  sessions: Long!
}

"Given as RFC 3339, a date, or an age such as `30d`. Returned as RFC 3339 in UTC."
scalar Time

"A whole number that may pass 2^31."
scalar Long

input HooksFilter {
  sessionId: String
  eventType: EventType
  toolName: String
  recordedAt: TimeRange
  "A project, as `Query.project` takes it."
  cwd: String
  actor: String
  team: String
  tenant: String
}

"Both ends are included, and so is the whole of a day."
input TimeRange {
  from: Time
  to: Time
}

input HooksSorting {
  field: HookSortField!
  direction: SortDirection!
}

enum HookSortField { recordedAt }

enum SortDirection { ASC DESC }

enum SessionStatus {
  "It has not stopped, and was seen in the last three minutes."
  ACTIVE
  IDLE
  "It has ended, or its latest hook is a stop."
  STOPPED
}

type Session {
  id: ID!
  runtime: String
  actorId: String!
  "From a server's roster, as `team` is."
  actorName: String
  team: String
  "On a server, the machine that delivered it."
  machine: String
  "Content."
  cwd: String
  firstSeenAt: Time!
  lastSeenAt: Time!
  durationSeconds: Float
  status: SessionStatus!
  model: String
  "Its name inside the repository or with --content, and otherwise its digest."
  gitBranch: String
  project: Project
  hookCount: Int!
  hooks(filter: HooksFilter, sort: HooksSorting, limit: Int = 100, offset: Int = 0): [Hook!]!
  toolUsage: [ToolStat!]!
  skillsUsed: [SkillUsage!]!
  errorCount: Int!
  "Oldest first."
  errors: [ToolError!]!
  "How many times something could not be observed."
  gapCount: Int!
  "Null until its transcript has been read."
  tokenUsage: TokenUsage
  subagents: [Subagent!]!
  "Every file that the session changed: its path inside the repository, and elsewhere its digest."
  editedFiles: [String!]!
  "Files that changed while the session ran, by an author who is not known."
  filesInDoubt: [String!]!
  "Content."
  prompts: [String!]
  "Content."
  transcript(limit: Int = 100, offset: Int = 0): [TranscriptMessage!]
  "Always null, since tacet calls no model."
  summary: String
}

type Subagent {
  id: String!
  agentType: String
  "Content: what its parent called the task."
  description: String
  "Content."
  transcript(limit: Int = 100, offset: Int = 0): [TranscriptMessage!]
}

"A record of one hook event."
type Hook {
  "Its log's id and its number there."
  id: ID!
  sessionId: String!
  session: Session
  eventType: EventType!
  recordedAt: Time!
  "It was taken from a transcript or another recorder's store, and no hook ran."
  recovered: Boolean!
  toolName: String
  toolUseId: String
  "On each hook of a call: its SEQ, as `tacet show` prints it and `tacet prove` takes it."
  callSeq: Long
  "On a call's last hook: succeeded, failed, refused or unknown."
  status: String
  risk: String
  "On a call's last hook, as are `labels`, `mode` and `asked`."
  reasons: [String!]!
  labels: [String!]!
  mode: String
  "True if the client was seen to ask for permission. It does not say who answered, or how."
  asked: Boolean
  durationMs: Long
  exitCode: Long
  permissionMode: String
  agentType: String
  "Of SessionEnd and Interrupt."
  reason: String
  "Of SessionStart and ConfigChange."
  source: String
  stopHookActive: Boolean
  "The kind of error of a StopFailure. For a call that failed, content."
  error: String
  "Content."
  cwd: String
  "Content."
  transcriptPath: String
  "Content."
  prompt: String
  "Content, as JSON."
  toolInput: String
  "Content."
  parsedInput: ToolInputPayload
  "Content, as JSON."
  toolResponse: String
  "Content: a long output that the client saved in a file of its own."
  toolResponseFull: String
  "Content: the reply whose digest a stop recorded."
  lastAssistantMessage: String
}

union ToolInputPayload = BashInput | ReadInput | EditInput | GrepInput | WriteInput | GlobInput | UnknownInput

type BashInput { command: String! description: String timeout: Int runInBackground: Boolean }

type ReadInput { filePath: String! limit: Int offset: Int }

type EditInput { filePath: String! oldString: String! newString: String! replaceAll: Boolean }

type GrepInput { pattern: String! path: String glob: String type: String outputMode: String }

type WriteInput { filePath: String! content: String! }

type GlobInput { pattern: String! path: String }

"Another tool's input, or one that lacks what its tool needs."
type UnknownInput { raw: String! }

type HookConnection { edges: [HookEdge!]! pageInfo: PageInfo! totalCount: Int! }

type HookEdge { node: Hook! cursor: String! }

type PageInfo { hasNextPage: Boolean! hasPreviousPage: Boolean! startCursor: String endCursor: String }

type ToolError {
  id: ID!
  sessionId: String!
  toolName: String!
  "As `tacet show` prints it and `tacet prove` takes it."
  callSeq: Long
  recordedAt: Time!
  "failed or refused."
  status: String!
  exitCode: Long
  "Content."
  errorMessage: String
  "Content, as JSON."
  input: String
}

type SearchResult {
  hook: Hook!
  matchField: String!
  "The match is between >>> and <<<."
  snippet: String!
}

type Stats {
  totalSessions: Int!
  totalHooks: Int!
  avgHooksPerSession: Float
  totalErrors: Int!
  topTools(limit: Int = 10): [ToolStat!]!
  "Worst first."
  toolErrorRates: [ToolErrorRate!]!
  hooksByEventType: [EventTypeStat!]!
  "The days in UTC, up to today, that have any. Newest first."
  hooksByDay(days: Int = 30): [DayStat!]!
  "By project, busiest first."
  hooksByCwd(limit: Int = 10): [CwdStat!]!
  totalTokenUsage: TokenUsage
}

type ToolStat { name: String! count: Int! }

type SkillUsage { name: String! count: Int! }

type EventTypeStat { eventType: String! count: Int! }

type DayStat { date: String! count: Int! }

type CwdStat { cwd: String! hookCount: Int! sessionCount: Int! }

type ToolErrorRate {
  toolName: String!
  totalCalls: Int!
  errorCount: Int!
  "From 0 to 1, among the calls whose outcome is known."
  errorRate: Float
}

type TokenUsage {
  "Without the cached ones."
  inputTokens: Long!
  outputTokens: Long!
  cacheReadTokens: Long!
  cacheCreationTokens: Long!
}

type Project {
  "Its folder inside the repository or with --content, and otherwise its digest."
  path: String!
  "The path, with a hyphen for all but letters and digits."
  encodedName: String!
  sessionCount: Int!
  sessions(limit: Int = 100, offset: Int = 0): [Session!]!
  toolUsage: [ToolStat!]!
  skillsUsed: [SkillUsage!]!
  "Content: how many of its sessions have a transcript on this machine."
  transcriptCount: Int
}

type Skill {
  name: String!
  "The same as its name."
  dirName: String!
  "Always null, since tacet reads no skill's files."
  description: String
}

"One line or row of a transcript."
type TranscriptMessage {
  "user, assistant or system."
  type: String!
  role: String
  timestamp: String
  "Its blocks' text."
  content: String
  contentBlocks: [ContentBlock!]
  isSidechain: Boolean!
  "On a response's last line only, so that sums are right."
  tokenUsage: TokenUsage
  uuid: String
  parentUuid: String
  "Null for a row of a database."
  raw: String
}

union ContentBlock = TextBlock | ToolUseBlock | ToolResultBlock | ThinkingBlock

type TextBlock { text: String! }

type ToolUseBlock { id: String! name: String! inputJson: String! }

type ToolResultBlock { toolUseId: String! content: String! isError: Boolean! }

type ThinkingBlock { thinking: String }
)sdl";

}  // namespace

std::string schemaText() {
  std::string text = std::string(kDefinitions) + "\nenum EventType {\n";
  for (const std::string_view type : hookTypes()) text.append("  ").append(type).append("\n");
  return text + "}\n";
}

const Schema& evidenceSchema() {
  static const Schema kSchema(schemaText());
  return kSchema;
}

}  // namespace tacet::graphql
