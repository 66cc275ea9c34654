#pragma once

#include <string>
#include <string_view>

#include "hook/outcome.h"

namespace tacet::gemini {

/// How a shell command ended. The client puts its exit code after the output in `llmContent`, where output
/// can imitate it, and has the output alone in `returnDisplay`. `Unknown` where the two do not settle it.
Outcome outcomeOfCommand(std::string_view llmContent, std::string_view returnDisplay);

/// The text of a command's `returnDisplay`, which in the terminal UI is the screen's lines of styled pieces.
std::string displayedText(Json returnDisplay);

/// How a call ended for which the client reports no error.
Outcome outcomeOfAnswer(std::string_view llmContent, Json returnDisplay, Category category);

/// From the message of an error: `Refused`, `Failed`, or `Unknown` for a call that was interrupted.
Outcome outcomeOfToolError(std::string_view message, Category category);

}  // namespace tacet::gemini
