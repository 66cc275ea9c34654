#pragma once

// The enums that records hold. A spelling, once stored, is never changed or removed. Where a client chooses
// the word, `Other` takes whatever it sends tomorrow.

#include <cstdint>

#include "store/enum_names.h"

namespace tacet {

enum class Runtime : std::uint8_t { ClaudeCode, Codex, Cursor, Hermes, Copilot, Gemini, OpenCode, Unknown };
constexpr auto namesOf(Runtime /*tag*/) {
  return nameList("claude-code", "codex", "cursor", "hermes", "copilot", "gemini", "opencode", "unknown");
}
/// Assumed where nothing names the client.
inline constexpr Runtime kDefaultRuntime = Runtime::ClaudeCode;
/// Whose models the client runs, if that is known from the client alone.
constexpr std::optional<std::string_view> providerOf(std::optional<Runtime> runtime) {
  return runtime == Runtime::ClaudeCode ? std::optional<std::string_view>("anthropic") : std::nullopt;
}

enum class StartSource : std::uint8_t { Other, Startup, Resume, Clear, Compact, Fork };
constexpr auto namesOf(StartSource /*tag*/) {
  return nameList("other", "startup", "resume", "clear", "compact", "fork");
}

enum class EndReason : std::uint8_t { Other, Clear, Resume, Logout, PromptInputExit, BypassDisabled };
constexpr auto namesOf(EndReason /*tag*/) {
  return nameList("other", "clear", "resume", "logout", "prompt_input_exit", "bypass_permissions_disabled");
}

enum class PermissionMode : std::uint8_t { Other, Default, Manual, Plan, AcceptEdits, Auto, DontAsk, Bypass };
constexpr auto namesOf(PermissionMode /*tag*/) {
  return nameList("other", "default", "manual", "plan", "acceptEdits", "auto", "dontAsk",
                  "bypassPermissions");
}

enum class PromptOrigin : std::uint8_t { Other, User, Sdk, System, LoopWakeup, ScheduleWakeup, PollEvent };
constexpr auto namesOf(PromptOrigin /*tag*/) {
  return nameList("other", "user", "sdk", "system", "loop_wakeup", "schedule_wakeup", "poll_event");
}

enum class Category : std::uint8_t { Other, Shell, File, Search, Web, Mcp, Agent, Skill, Task, Interaction };
constexpr auto namesOf(Category /*tag*/) {
  return nameList("other", "shell", "file", "search", "web", "mcp", "agent", "skill", "task", "interaction");
}

enum class CallStatus : std::uint8_t { Unknown, Succeeded, Failed, Refused };
constexpr auto namesOf(CallStatus /*tag*/) {
  return nameList("unknown", "succeeded", "failed", "refused");
}

/// The phrase that showed an MCP server to be unreachable. The list is ccgrapher's.
enum class ConnectionLoss : std::uint8_t {};
constexpr auto namesOf(ConnectionLoss /*tag*/) {
  return nameList("not connected", "connection closed", "connection refused", "connection reset",
                  "failed to connect", "econnrefused", "econnreset", "enotfound", "epipe", "socket hang up",
                  "transport closed", "server disconnected", "server has closed",
                  "server closed the connection");
}

enum class CapabilityKind : std::uint8_t { Other, Mcp, Skill, Agent };
constexpr auto namesOf(CapabilityKind /*tag*/) {
  return nameList("other", "mcp", "skill", "agent");
}

/// The one word that qualifies a minor event: its trigger, source, type or action.
enum class Detail : std::uint8_t { Other };
constexpr auto namesOf(Detail /*tag*/) {
  return nameList("other", "manual", "auto", "init", "maintenance",  // triggers
                  "user_settings", "project_settings", "local_settings", "policy_settings", "skills",
                  "permission_prompt", "idle_prompt", "auth_success", "elicitation_dialog",  // notifications
                  "accept", "decline", "cancel", "stop", "permission_denied", "rewind",      // answers
                  "slash_command", "mcp_prompt", "change", "add", "unlink", "unknown", "rate_limit",
                  "authentication_failed", "billing_error", "invalid_request", "server_error",
                  "max_output_tokens");  // API errors
}

enum class FileState : std::uint8_t { Absent, Present, Unread };
constexpr auto namesOf(FileState /*tag*/) {
  return nameList("absent", "present", "unread");
}

enum class FileAction : std::uint8_t { Created, Modified, Deleted };
constexpr auto namesOf(FileAction /*tag*/) {
  return nameList("created", "modified", "deleted");
}

/// How a change is known. All but the first two were found by a scan, and may be anyone's.
enum class ChangeSource : std::uint8_t {
  Edit,
  Scan,          ///< It happened during a call of this session, and of no other.
  OutsideCalls,  ///< No call was known to be running, though a background job may have been.
  Overlap,       ///< Another session had a call or a background job running too.
  Untimed,       ///< When it happened is not known closely enough.
  Git,           ///< The call had git put stored content into the worktree.
};
constexpr auto namesOf(ChangeSource /*tag*/) {
  return nameList("edit", "scan", "outside_calls", "overlap", "untimed", "git");
}
/// Whether the change counts as the work of the session that recorded it.
constexpr bool isOwnWork(ChangeSource source) {
  return source == ChangeSource::Edit || source == ChangeSource::Scan;
}

enum class RecoveredBy : std::uint8_t { Reconcile, Import, VeritioImport };
constexpr auto namesOf(RecoveredBy /*tag*/) {
  return nameList("reconcile", "import", "veritio-import");
}

enum class GapReason : std::uint8_t {
  InputEmpty,
  InputNotJson,
  InputWronglyTyped,
  InputTooLarge,
  InputTooDeep,
  InputNotClosed,
  TornTail,
  StartNotSeen,
  FileUnread,
  InventoryTooLong,
  BaselineMissing,
  ScanFailed,
  ScanTimedOut,
  ScanTooManyFiles,
  TurnNotScanned,
  HistoryUnknown,
  NestedRepository,
  HookMissed,
  TranscriptLineUnread,
  ForkUnresolved,
  EventUnread,
  WorkNotFollowed,
  MayBeOverwritten,
  SessionKeyLost,
  LinkKeyLost,
};
constexpr auto namesOf(GapReason /*tag*/) {
  return nameList("input_empty", "input_not_json", "input_wrongly_typed", "input_too_large", "input_too_deep",
                  "input_not_closed", "torn_tail", "start_not_seen", "file_unread", "inventory_too_long",
                  "baseline_missing", "scan_failed", "scan_timed_out", "scan_too_many_files",
                  "turn_not_scanned", "history_unknown", "nested_repository", "hook_missed",
                  "transcript_line_unread", "fork_unresolved", "event_unread", "work_not_followed",
                  "may_be_overwritten", "session_key_lost", "link_key_lost");
}
/// Whether the gap comes of sessions sharing a worktree. It hides no content that lasted, and has no remedy.
constexpr bool isRoutine(GapReason reason) {
  return reason == GapReason::MayBeOverwritten;
}

}  // namespace tacet
