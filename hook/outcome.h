#pragma once

// How a call ended, from what the client reports. Long output is never searched for signs of failure.
// The functions read the wording of clients/claude_code/, which others copy, and are defined there.

#include <optional>
#include <string>
#include <vector>

#include "store/json.h"
#include "store/session_records.h"

namespace tacet {

struct Outcome {
  CallStatus status = CallStatus::Unknown;
  std::optional<Count> durationMs;
  std::optional<Count> exitCode;
  std::optional<ConnectionLoss> lost;
  std::string taskId;  ///< Set when the call went on in the background.
};

/// From a PostToolUse payload.
Outcome outcomeOfResult(Json payload, Category category);

/// From a PostToolUseFailure payload.
Outcome outcomeOfFailure(Json payload, Category category);

/// From the text of a result that a transcript flags as an error: `Refused` or `Failed`.
Outcome outcomeOfError(std::string_view text, Category category);

/// The phrase in an MCP call's short error that shows its server to be unreachable.
std::optional<ConnectionLoss> connectionLoss(std::string_view error);

/// The number that directly follows `label` at `at`.
std::optional<Count> numberAfter(std::string_view text, std::string_view label, std::size_t at = 0);

/// From the response in a PostToolBatch entry, which has no error flag: `Refused` or `Unknown`.
CallStatus statusOfBatchResponse(Json response);

/// What background work reports through UserPromptSubmit.
struct TaskNotification {
  std::string toolCallId;
  std::string taskId;
  CallStatus status = CallStatus::Unknown;
  std::optional<Count> exitCode;
};

/// None if the text is someone's prompt.
std::vector<TaskNotification> notificationsIn(std::string_view prompt);

}  // namespace tacet
