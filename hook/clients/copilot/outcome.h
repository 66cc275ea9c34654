#pragma once

// Copilot CLI calls every command that ran a success, and says how it ended only in words.

#include <optional>
#include <string_view>

#include "hook/outcome.h"

namespace tacet::copilot {

/// From the last line of the text for the model, which is the client's whatever the command printed.
Outcome outcomeOfCommand(std::string_view text);

/// From the text of a call that the client reports as an error: `Refused` or `Failed`.
Outcome outcomeOfErrorText(std::string_view error, Category category);

/// From the text of a call that the client reports as a success. `mode` is that member of its input.
Outcome outcomeOfAnswer(std::string_view text, Category category, std::string_view mode);

/// The background command whose end a call of `tool` reports, if any. No Notification follows for that.
std::optional<TaskNotification> endReportedBy(std::string_view tool, std::string_view shellId,
                                              std::string_view text);

/// What a Notification says of background work that has ended, if anything.
std::optional<TaskNotification> notificationIn(Json payload);

}  // namespace tacet::copilot
