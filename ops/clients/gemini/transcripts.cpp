// Gemini CLI: a header, messages, and `$set` lines. A message is written again, whole, each time that it
// grows, and its calls are added only when they have ended. What a `$rewindTo` line takes back still
// happened.

#include <algorithm>
#include <map>
#include <utility>

#include "config/text.h"
#include "hook/clients/gemini/outcome.h"
#include "ops/clients/gemini/chat_files.h"
#include "ops/clients/table.h"
#include "ops/transcript/lines.h"

namespace tacet::gemini {
namespace {

/// How the messages begin that the client itself writes in the user's name.
bool isFromTheClient(std::string_view text) {
  constexpr auto kOpenings = std::to_array<std::string_view>(
      {kContextTag, "<state_snapshot>", "Here is the user's editor context",
       "Here is a summary of changes in the user's editor context", "- **Workspace Directories:**",
       "I ran the following shell command:", "System: Potential loop detected."});
  return std::ranges::any_of(kOpenings, [text](auto opening) { return text.starts_with(opening); });
}

/// As a hook is given it: the parts with nothing between them, and without what other hooks added.
std::string spokenIn(Node content) {
  std::string text(content.text());
  content.forEachItem([&text](Node part) {
    const auto piece = part["text"].text();
    if (!part["thought"].isTrue() && !piece.starts_with("<hook_context>")) text += piece;
  });
  return text;
}

/// The client shows an MCP tool as `TOOL (SERVER MCP Server)`, and one that it does not know by its name.
std::optional<NamedCapability> mcpToolOf(Node call) {
  constexpr std::string_view kEnding = " MCP Server)";
  std::string_view shown = call["displayName"].text();
  const auto open = shown.find(" (");
  if (shown == call["name"].text() || !shown.ends_with(kEnding)) return std::nullopt;
  shown.remove_suffix(kEnding.size());
  if (open == 0 || open >= shown.size() - 2 || shown.size() < 2) return std::nullopt;
  return NamedCapability{CapabilityKind::Mcp, std::string(shown.substr(0, open)),
                         std::string(shown.substr(open + 2))};
}

class GeminiDecoder final : public LineDecoder {
 public:
  GeminiDecoder(const Source& source, const ReadRequest& request, const EventSink& sink)
      : LineDecoder(source, request, sink),
        peak_(parseInteger(request.from.memory).value_or(0)),
        begun_(request.from.line > 0) {}

 private:
  /// How much of a message has been emitted.
  struct Progress {
    std::size_t text = 0;
    std::size_t thoughts = 0;
    Count tokens = 0;
    std::vector<bool> ended;  ///< For each call.
  };

  bool atRest() const override { return !growing_ && !replaying_; }
  std::string memory() const override { return std::to_string(peak_); }

  void decode(Node line) override {
    if (const Node history = line["$set"]["messages"]; history.given()) return readHistory(history);
    const auto type = line["type"].text();
    if (type.empty()) {
      if (!line["$set"].given() && !line["$rewindTo"].given() && !line["sessionId"].given())
        throw MalformedLine();
      return;
    }
    const std::string id(line["id"].text());
    if (id.empty()) throw MalformedLine();
    if (line["model"].given()) replaying_ = false;
    // To shorten old results, the client writes its whole history again under new ids.
    if (begun_ && type == "user" && line["content"].at(0)["text"].text().starts_with(kContextTag))
      replaying_ = true;
    if (replaying_) return;
    growing_ = type == "gemini";
    begun_ = begun_ || growing_;
    if (growing_) return readResponse(line, id);
    if (wantsText() && messages_.try_emplace(id).second) readSaid(type, line["content"]);
  }

  /// It repeats what has its own lines, unless it has just been compressed.
  void readHistory(Node history) {
    TranscriptEvent compaction = event(EntryKind::Compaction);
    if (std::exchange(replaying_, false)) return;
    if (!std::exchange(begun_, true))
      return emitText(EntryKind::Metadata, spokenIn(history.at(0)["content"]));
    const Node summary = history.at(1);
    const auto madeAt = readTime(summary["timestamp"]);
    if (madeAt <= compaction.at || !contains(spokenIn(summary["content"]), "<state_snapshot>")) return;
    compaction.at = madeAt.value_or(compaction.at);
    if (peak_ > 0) compaction.depth = std::exchange(peak_, 0);
    emit(compaction);
  }

  void readSaid(std::string_view type, Node content) {
    if (type == "user" && !content.given()) throw MalformedLine();
    const std::string text = spokenIn(content);
    bool answersACall = false;
    content.forEachItem([&](Node part) { answersACall = answersACall || part["functionResponse"].given(); });
    if (type != "user" || answersACall || trimmed(text).empty() || isFromTheClient(text)) {
      emitText(EntryKind::Metadata, text);
    } else {
      TranscriptEvent said = event(EntryKind::User);
      said.text = text;
      said.prompt = source().agentId.empty();
      emit(said);
    }
    content.forEachItem([this](Node part) {
      if (const Node data = part["inlineData"]; data.given())
        emitAttachment(data["mimeType"].text(), data["data"].text());
    });
  }

  void readResponse(Node message, const std::string& id) {
    Progress& progress = messages_[id];
    if (wantsText()) {
      std::size_t index = 0;
      message["thoughts"].forEachItem([&](Node thought) {
        if (index++ < progress.thoughts) return;
        progress.thoughts = index;
        emitText(EntryKind::Thinking,
                 std::string(thought["subject"].text()) + "\n" + std::string(thought["description"].text()));
      });
      if (const std::string text = spokenIn(message["content"]); text.size() > progress.text)
        emitText(EntryKind::Assistant,
                 std::string_view(text).substr(std::exchange(progress.text, text.size())));
      index = 0;
      message["toolCalls"].forEachItem([&](Node call) { readCall(call, id, index++, progress); });
    }
    readTokens(message, id, progress);
  }

  void readTokens(Node message, const std::string& id, Progress& progress) {
    const Node tokens = message["tokens"];
    TranscriptEvent used = event(EntryKind::Usage);
    const Count input = readCount(tokens["input"]);
    const Count cached = std::min(input, readCount(tokens["cached"]));
    used.counts = {.input = input - cached + readCount(tokens["tool"]),
                   .cacheRead = cached,
                   .output = readCount(tokens["output"]) + readCount(tokens["thoughts"])};
    if (used.counts.total() <= progress.tokens) return;
    progress.tokens = used.counts.total();
    used.id = id;
    used.model = message["model"].text();
    used.depth = input;
    peak_ = std::max(peak_, input);
    emit(used);
  }

  /// The client's id for a call holds the tool's name, which the model may have made up. Its place does not.
  void readCall(Node call, const std::string& messageId, std::size_t index, Progress& progress) {
    const std::string id = messageId + "_" + std::to_string(index);
    const auto status = call["status"].text();
    if (index == progress.ended.size()) {
      TranscriptEvent called = event(EntryKind::ToolCall);
      const std::string input = call["args"].json();
      called.id = id;
      called.tool = call["name"].text();
      if (called.tool.empty()) throw MalformedLine();
      called.input = input;
      called.hookView = HookView::NoId;
      called.mcp = mcpToolOf(call);
      called.nameUnproven = status != "success" && !called.mcp;
      progress.ended.push_back(false);
      emit(called);
    }
    if (progress.ended[index] || (status != "success" && status != "error" && status != "cancelled")) return;
    progress.ended[index] = true;
    readResult(call, id);
  }

  void readResult(Node call, const std::string& id) {
    TranscriptEvent result = event(EntryKind::ToolResult);
    const Node response = call["result"].at(0)["functionResponse"]["response"];
    const Node shown = call["resultDisplay"];
    const auto status = call["status"].text();
    const Category category = kGemini.describeTool(call["name"].text()).traits.category;
    result.id = id;
    result.at = readTime(call["timestamp"]).value_or(result.at);
    result.text = response[response["error"].given() ? "error" : "output"].text();
    result.created = shown["isNewFile"].isTrue();
    if (status == "success") {
      const auto display = JsonDocument::tryParse(shown.json());
      result.outcome = outcomeOfAnswer(result.text, display ? display->root() : Json(), category);
    } else {
      result.outcome = outcomeOfToolError(result.text, category);
      const bool refused = result.outcome.status == CallStatus::Refused;
      // A tool's own failure is shown in other words than the model is given. These may have come before any
      // hook.
      if (refused || status == "cancelled" || shown.text() == result.text) result.hookView = HookView::None;
    }
    emit(result);
  }

  std::map<std::string, Progress> messages_;
  Count peak_;  ///< Of the context's depth since the last compaction.
  bool begun_;  ///< It has a history already.
  bool growing_ = false;
  bool replaying_ = false;
};

ReadResult readChat(const Source& source, const ReadRequest& request, const EventSink& sink) {
  return GeminiDecoder(source, request, sink).readFile();
}

}  // namespace
}  // namespace tacet::gemini

constinit const tacet::Adapter tacet::kGeminiAdapter{.runtime = Runtime::Gemini,
                                                     .rules = "gemini.1",
                                                     .roots = gemini::chatRoots,
                                                     .filesOf = gemini::chatsOf,
                                                     .recognise = gemini::recogniseChat,
                                                     .read = gemini::readChat,
                                                     .rootsIn = gemini::chatRootsIn,
                                                     .mayBeItsOwn = gemini::mayBeAChat};
