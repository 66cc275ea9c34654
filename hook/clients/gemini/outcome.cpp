#include "hook/clients/gemini/outcome.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "config/text.h"
#include "hook/clients/event_reading.h"

namespace tacet::gemini {
namespace {

constexpr std::string_view kOpening = "<untrusted_context>\n";
constexpr std::string_view kClosing = "</untrusted_context>";
constexpr std::string_view kOutputLabel = "Output:";

/// One way to divide a result into the command's output and the client's lines after it.
struct Reading {
  std::string_view output;
  Outcome outcome;
};

std::string_view unwrapped(std::string_view content) {
  if (!content.starts_with(kOpening)) return content;
  content.remove_prefix(kOpening.size());
  // Inside, the client escapes the closing tag.
  content = content.substr(0, content.find(kClosing));
  return content.substr(0, content.size() - (content.ends_with('\n') ? 1 : 0));
}

/// Of a long result, a transcript keeps a line that says so, the start and the end. This is the end.
std::optional<std::string_view> endOfShortened(std::string_view content) {
  constexpr std::string_view kCut = " characters omitted] ...\n\n";
  if (!takeUntil(content, '\n').starts_with("Output too large. Showing first ")) return std::nullopt;
  content = unwrapped(content);
  const auto cut = content.find(kCut);
  if (!content.starts_with(kOutputLabel) || cut == std::string_view::npos) return std::nullopt;
  return content.substr(cut + kCut.size());
}

/// If the last line starts with `label`, removes it and returns the rest of it.
std::optional<std::string_view> takeLastLine(std::string_view& text, std::string_view label) {
  const auto end = text.rfind('\n');
  if (end == std::string_view::npos || !text.substr(end + 1).starts_with(label)) return std::nullopt;
  const auto value = text.substr(end + 1 + label.size());
  text = text.substr(0, end);
  return value;
}

/// The client prints neither line for a success, and output cannot come after them.
std::vector<Reading> readingsOf(std::string_view text) {
  const std::string_view whole = text;
  takeLastLine(text, "Background PIDs: ");
  std::vector<Reading> readings{{whole, {.status = CallStatus::Succeeded}}};
  if (text.size() < whole.size()) readings.push_back({text, {.status = CallStatus::Succeeded}});
  if (takeLastLine(text, "Signal: ")) readings.push_back({text, {.status = CallStatus::Failed}});
  if (const auto code = parseInteger(takeLastLine(text, "Exit Code: ").value_or("")); code.value_or(0) != 0)
    readings.push_back({text, {.status = CallStatus::Failed, .exitCode = code}});
  return readings;
}

/// A screen wraps and pads lines as it likes.
std::string withoutSpaces(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return kept;
}

std::string escapedLikeContent(std::string_view display) {
  std::string escaped;
  for (auto at = display.find(kClosing); at != std::string_view::npos; at = display.find(kClosing)) {
    escaped.append(display.substr(0, at)).append("&lt;/untrusted_context&gt;");
    display.remove_prefix(at + kClosing.size());
  }
  return escaped.append(display);
}

enum class Kept : std::uint8_t { Whole, End };

Outcome outcomeThatFits(const std::vector<Reading>& readings, Kept kept, std::string_view display) {
  const std::string shown = withoutSpaces(escapedLikeContent(display));
  std::vector<Outcome> endingSo;
  for (const Reading& reading : readings) {
    const std::string output = withoutSpaces(reading.output);
    if (output == shown) return reading.outcome;
    // In the place of no output, the client shows words of its own.
    if (kept == Kept::Whole && (output.empty() || output == "(empty)") &&
        (shown.empty() || display.starts_with("Command ")))
      return reading.outcome;
    // A screen keeps only the last lines.
    if ((!shown.empty() && output.ends_with(shown)) || (kept == Kept::End && shown.ends_with(output)))
      endingSo.push_back(reading.outcome);
  }
  return endingSo.size() == 1 ? endingSo.front() : Outcome{};
}

}  // namespace

Outcome outcomeOfCommand(std::string_view llmContent, std::string_view returnDisplay) {
  std::string_view text = unwrapped(llmContent);
  for (const std::string_view label :
       {"Command moved to background (PID: ", "Command is running in background. PID: "}) {
    if (const auto process = numberAfter(text, label)) return {.taskId = std::to_string(*process)};
  }
  // That is a time-out. A command that the user cancelled has no outcome.
  if (text.starts_with("Command was automatically cancelled ")) return {.status = CallStatus::Failed};
  const auto end = endOfShortened(llmContent);
  if (!end && !text.starts_with(kOutputLabel)) return {};
  text = end ? *end : text.substr(kOutputLabel.size());
  if (!takeLastLine(text, "Process Group PGID: ")) return {};
  const auto readings = readingsOf(text);
  if (readings.back().outcome.status == CallStatus::Succeeded) return readings.back().outcome;
  return outcomeThatFits(readings, end ? Kept::End : Kept::Whole, returnDisplay);
}

std::string displayedText(Json returnDisplay) {
  std::string text(returnDisplay.text());
  for (const Json line : returnDisplay.items()) {
    for (const Json piece : line.items()) text += piece["text"].text();
    text += '\n';
  }
  return text;
}

Outcome outcomeOfAnswer(std::string_view llmContent, Json returnDisplay, Category category) {
  if (category == Category::Shell) return outcomeOfCommand(llmContent, displayedText(returnDisplay));
  const bool gaveUp =
      category == Category::Agent && (returnDisplay["state"].text() == "error" ||
                                      returnDisplay["terminateReason"].string().value_or("GOAL") != "GOAL");
  return {.status = gaveUp ? CallStatus::Failed : CallStatus::Succeeded};
}

Outcome outcomeOfToolError(std::string_view message, Category category) {
  constexpr auto kRefusals = std::to_array<std::string_view>(
      {"Tool \"", "params ", "params/", "Tool execution denied", "Tool execution blocked",
       "Tool execution for \"", "[Operation Cancelled] Reason: User denied"});
  if (std::ranges::any_of(kRefusals, [message](auto opening) { return message.starts_with(opening); }))
    return {.status = CallStatus::Refused};
  if (message.starts_with("[Operation Cancelled]")) return {};
  // What comes before these words quotes the model's arguments.
  const auto answer = message.rfind(" with response: ");
  return failureWith(answer == std::string_view::npos ? message : message.substr(answer), category);
}

}  // namespace tacet::gemini
