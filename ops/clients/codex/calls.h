#pragma once

// Codex's calls and results, spelled as its hooks spell them: `Bash`, `apply_patch` and `mcp__server__tool`.

#include <optional>
#include <string>

#include "ops/transcript/event.h"

namespace tacet::codex {

struct CodexCall {
  std::string tool;
  std::string input;
  HookView hookView = HookView::SameId;
  bool nameUnproven = false;
};

struct CodexResult {
  Outcome outcome;
  std::string text;
  Node response;
  bool noSuchTool = false;
};

/// From a `response_item` that calls a tool.
CodexCall callOfRequest(Node payload);
/// From the `response_item` that answers it.
CodexResult resultOfOutput(Node payload, const std::string& tool);

/// Whether a call of this tool that ran is followed by a completed item.
bool leavesAnItem(std::string_view tool);
/// From a completed item. Nothing if the item is not a call.
std::optional<CodexCall> callOfItem(Node item);
/// From a completed item, or from an older rollout's `exec_command_end`.
CodexResult resultOfItem(Node item, const std::string& tool);

/// What the JavaScript given to `exec` calls, as far as its text shows.
struct ScriptCalls {
  int count = 0;
  std::optional<CodexCall> sole;
};
ScriptCalls callsOfScript(std::string_view script);

}  // namespace tacet::codex
