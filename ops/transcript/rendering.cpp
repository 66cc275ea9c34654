#include "ops/transcript/rendering.h"

#include <algorithm>
#include <map>

#include "config/text.h"
#include "ops/transcript/plain_text.h"

namespace tacet {
namespace {

constexpr std::size_t kBriefWidth = 120;

/// An input's members as lines, led by the one that says most about the call.
std::string describeInput(std::string_view json) {
  NodeParser parser;
  const Node input = parser.parse(json);
  if (!input.isObject()) return std::string(input.isString() ? input.text() : json);
  constexpr auto kLeading = nameList("command", "file_path", "filePath", "notebook_path", "pattern", "path",
                                     "query", "url", "skill", "description");
  const auto* leading = std::ranges::find_if(kLeading, [input](auto key) { return input[key].isString(); });
  std::string text(leading == kLeading.end() ? "" : input[*leading].text());
  input.forEachMember([&](std::string_view key, Node value) {
    if (leading != kLeading.end() && key == *leading) return;
    text.append(text.empty() ? "" : "\n").append(key).append(": ");
    text += value.isString() ? std::string(value.text()) : value.json();
  });
  return text;
}

/// A patch opens with a line that says nothing, so its files stand for it.
std::string detailOf(const std::string& text) {
  std::string files;
  for (const auto line : split(text.starts_with("*** Begin Patch") ? text : std::string_view(), '\n')) {
    if (line.starts_with("*** ") && contains(line, ": "))
      files.append(files.empty() ? "" : ", ").append(line.substr(4));
  }
  return files.empty() ? excerpt(text.substr(0, text.find('\n')), kBriefWidth) : excerpt(files, kBriefWidth);
}

/// Turns events into entries: a first line's fields, and the whole text.
class Renderer {
 public:
  using Visitor = std::function<void(const TranscriptEvent& event, ViewLine entry)>;

  static ReadResult run(const Source& source, const std::vector<std::string>& roots, const Visitor& visit) {
    Renderer renderer;
    return source.adapter->read(source, {.roots = roots}, [&](const TranscriptEvent& event) {
      if (auto entry = renderer.render(event)) visit(event, std::move(*entry));
    });
  }

 private:
  std::optional<ViewLine> render(const TranscriptEvent& event) {
    if (event.kind == EntryKind::Usage || event.kind == EntryKind::Cost) return std::nullopt;
    ViewLine entry{.number = next_, .kind = event.kind, .opens = true, .at = event.at};
    entry.text = plainText(event.kind == EntryKind::ToolCall ? describeInput(event.input) : event.text);
    entry.text.erase(entry.text.find_last_not_of(" \n") + 1);
    entry.text.erase(0, entry.text.find_first_not_of('\n'));
    if (event.kind == EntryKind::Compaction) {
      entry.text =
          "context compacted" + (event.depth ? " at " + std::to_string(*event.depth) + " tokens" : "");
    } else if (event.kind == EntryKind::ToolCall) {
      entry.tool = excerpt(plainText(event.tool), kBriefWidth);
      open_[std::string(event.id)] = {entry.tool, event.at};
    } else if (event.kind == EntryKind::ToolResult) {
      describeResult(event, entry);
    } else if (entry.text.empty()) {
      return std::nullopt;
    }
    next_ += 1 + std::ranges::count(entry.text, '\n');
    return entry;
  }

  void describeResult(const TranscriptEvent& event, ViewLine& entry) {
    entry.status = event.outcome.status;
    entry.durationMs = event.outcome.durationMs;
    const auto call = open_.find(std::string(event.id));
    if (call == open_.end()) return;
    entry.tool = call->second.first;
    if (entry.status == CallStatus::Unknown) return;
    if (!entry.durationMs && event.at > call->second.second)
      entry.durationMs = event.at.ms - call->second.second.ms;
    open_.erase(call);
  }

  Count next_ = 1;
  std::map<std::string, std::pair<std::string, Timestamp>> open_;
};

}  // namespace

ReadResult renderFull(const Source& source, const std::vector<std::string>& roots, const ViewSink& sink) {
  return Renderer::run(source, roots, [&sink](const TranscriptEvent& /*event*/, ViewLine line) {
    const std::string text = std::move(line.text);
    std::string_view rest = text;
    do {
      line.text = takeUntil(rest, '\n');
      sink(line);
      line.opens = false;
      ++line.number;
    } while (!rest.empty());
  });
}

ReadResult renderBrief(const Source& source, const std::vector<std::string>& roots, const ViewSink& sink) {
  std::vector<ViewLine> lines;
  std::map<std::string, std::size_t, std::less<>> unsettled;
  std::map<std::string, std::string> callsByTask;
  const auto settle = [&](std::string_view id, CallStatus status, std::optional<Count> durationMs,
                          Timestamp at) {
    const auto found = unsettled.find(id);
    if (found == unsettled.end() || status == CallStatus::Unknown) return;
    ViewLine& call = lines[found->second];
    call.status = status;
    call.durationMs = durationMs || at <= call.at ? durationMs : at.ms - call.at.ms;
    unsettled.erase(found);
  };
  ReadResult result = Renderer::run(source, roots, [&](const TranscriptEvent& event, ViewLine line) {
    if (event.kind == EntryKind::ToolResult)
      settle(event.id, event.outcome.status, line.durationMs, event.at);
    if (!event.outcome.taskId.empty()) callsByTask[event.outcome.taskId] = event.id;
    for (const auto& told : event.notifications()) {
      settle(told.toolCallId.empty() ? callsByTask[told.taskId] : told.toolCallId, told.status, std::nullopt,
             event.at);
    }
    if (event.kind == EntryKind::ToolCall) {
      unsettled[std::string(event.id)] = lines.size();
      line.status = CallStatus::Unknown;
      line.text = detailOf(line.text);
    } else if (event.kind == EntryKind::User || event.kind == EntryKind::Assistant ||
               event.kind == EntryKind::Compaction) {
      line.text = excerpt(line.text, kBriefWidth);
    } else {
      return;
    }
    lines.push_back(std::move(line));
  });
  std::ranges::for_each(lines, sink);
  return result;
}

}  // namespace tacet
