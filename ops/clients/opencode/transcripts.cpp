// OpenCode: a session's messages and their parts, each a row with JSON in `data`. Here a line is a row: a
// message, and then its parts. The client changes a row as its work goes on, and deletes what is undone.

#include <algorithm>
#include <utility>

#include "config/text.h"
#include "hook/clients/opencode/call.h"
#include "ops/clients/opencode/sessions.h"
#include "ops/clients/table.h"
#include "ops/transcript/database.h"
#include "ops/transcript/lines.h"

namespace tacet::opencode {
namespace {

class OpenCodeDecoder final : public LineDecoder {
 public:
  using LineDecoder::LineDecoder;

  /// The last line that no call still running can come before.
  Count settledThrough(Count lastLine) const { return unfinishedFrom_.value_or(lastLine); }

  /// Takes over from the message before, so that no part is put down to that one.
  void startMessage() {
    finish();
    message_ = {.typedByUser = std::exchange(typedNext_, false)};
  }

  /// A message has the tokens of its last step, and needs them only if its steps are not there.
  void finish() override {
    if (message_.steps == 0) emitUsage(message_.counts, message_.microUsd);
    message_.steps = 1;
  }

 private:
  struct Message {
    bool read = false;
    bool fromUser = false;
    bool typedByUser = false;  ///< It holds a person's own shell command.
    bool isSummary = false;
    bool hasPrompt = false;
    bool inherited = false;
    Timestamp createdAt;
    std::string model;
    UsageCounts counts;
    std::optional<Count> microUsd;
    Count steps = 0;
  };

  bool atRest() const override { return false; }
  std::optional<Timestamp> timeOf(Node row) const override { return readTime(row["time_created"]); }

  /// A fork stores its parent's messages again, under new ids and with their old times.
  void emit(TranscriptEvent& event) override {
    event.inherited = message_.inherited;
    if (event.inherited) event.at = message_.createdAt;
    LineDecoder::emit(event);
  }

  void decode(Node row) override {
    const Node data = parser_.parse(row["data"].text());
    if (!data.isObject()) throw MalformedLine();
    row["message_id"].given() ? readPart(data) : readMessage(data);
  }

  static UsageCounts countsOf(Node tokens) {
    return {readCount(tokens["input"]), readCount(tokens["cache"]["write"]),
            readCount(tokens["cache"]["read"]), readCount(tokens["output"]) + readCount(tokens["reasoning"])};
  }

  /// It is zero for a model whose price the client does not know.
  static std::optional<Count> costOf(Node data) {
    const auto cost = readMicroUsd(data["cost"]);
    return cost > 0 ? cost : std::nullopt;
  }

  void readMessage(Node data) {
    const auto role = data["role"].text();
    if (role != "user" && role != "assistant") throw MalformedLine();
    TranscriptEvent compaction = event(EntryKind::Compaction);
    message_.read = true;
    message_.fromUser = role == "user";
    message_.createdAt = readTime(data["time"]["created"]).value_or(compaction.at);
    if (message_.fromUser) return;
    const bool completed = data["time"]["completed"].given();
    unfinishedFrom_ = completed ? std::nullopt : std::optional(compaction.line);
    message_.model = data["modelID"].text();
    message_.isSummary = data["summary"].isTrue();
    if (!completed) return;
    message_.counts = countsOf(data["tokens"]);
    message_.microUsd = costOf(data);
    if (!message_.isSummary || data["error"].given()) return;
    compaction.at = message_.createdAt;
    if (peak_ > 0) compaction.depth = std::exchange(peak_, 0);
    emit(compaction);
  }

  void readPart(Node part) {
    const auto type = part["type"].text();
    if (type.empty()) throw MalformedLine();
    // If the clock was only set back, the part's own row is older than the session too.
    const Timestamp start = source().startedAt;
    message_.inherited =
        message_.read && message_.createdAt < start && event(EntryKind::Metadata).at >= start;
    if (type == "step-finish") emitUsage(countsOf(part["tokens"]), costOf(part));
    if (!wantsText()) return;
    if (type == "text") readText(part);
    if (type == "reasoning") emitText(EntryKind::Thinking, part["text"].text());
    if (type == "tool") readCall(part);
    if (type == "file") emitAttachment(part["mime"].text());
  }

  /// A response has no id that a fork's copy keeps, so it is named by when it began and what it counted.
  void emitUsage(const UsageCounts& counts, std::optional<Count> microUsd) {
    TranscriptEvent used = event(EntryKind::Usage);
    if (message_.read) used.at = message_.createdAt;
    std::string origin = message_.model;
    for (const Count number :
         {message_.steps++, counts.input, counts.cacheWrite, counts.cacheRead, counts.output})
      origin += " " + std::to_string(number);
    if (counts.total() == 0) return;
    const std::string id = responseName("opencode:" + std::to_string(used.at.ms), responseTag(origin));
    used.id = id;
    used.model = message_.model;
    used.counts = counts;
    used.depth = counts.depth();
    used.microUsd = microUsd;
    if (!message_.isSummary) peak_ = std::max(peak_, counts.depth());
    emit(used);
  }

  void readText(Node part) {
    const auto text = part["text"].text();
    if (part["synthetic"].isTrue() || message_.isSummary || !message_.read) {
      typedNext_ = message_.fromUser && text == "The following tool was executed by the user";
      return emitText(EntryKind::Metadata, text);
    }
    if (!message_.fromUser) return emitText(EntryKind::Assistant, text);
    TranscriptEvent said = event(EntryKind::User);
    said.text = text;
    said.prompt = !std::exchange(message_.hasPrompt, true) && source().agentId.empty();
    emit(said);
  }

  void readCall(Node part) {
    const Node state = part["state"];
    const auto status = state["status"].text();
    // The model is still writing its input.
    if (status == "pending") return;
    TranscriptEvent call = event(EntryKind::ToolCall);
    const std::string input = state["input"].json();
    if (message_.typedByUser)
      return emitText(EntryKind::Metadata, input + "\n" + std::string(state["output"].text()));
    call.at = readTime(state["time"]["start"]).value_or(call.at);
    call.id = part["callID"].text();
    call.tool = part["tool"].text();
    call.input = input;
    if (!part["callID"].isString() || call.tool.empty()) throw MalformedLine();
    if (call.id.empty()) call.hookView = HookView::NoId;
    // The model may have been cut off while it wrote the call, before the client looked at its name.
    call.nameUnproven = status == "error" && state["error"].text() == "Tool execution aborted";
    if (call.nameUnproven) call.hookView = HookView::None;
    emit(call);
    const auto ended =
        status == "completed" || status == "error" ? JsonDocument::tryParse(state.json()) : std::nullopt;
    if (!ended) return;

    CallReport report = kOpenCode.describeTool(call.tool);
    report.tool = call.tool;
    readEndedState(ended->root(), report);
    TranscriptEvent result = event(EntryKind::ToolResult);
    result.at = readTime(state["time"]["end"]).value_or(call.at);
    result.id = call.id;
    result.text = state[status == "error" ? "error" : "output"].text();
    result.created = report.saysCreated;
    result.outcome = report.outcome;
    emit(result);
  }

  NodeParser parser_;
  Message message_;
  bool typedNext_ = false;
  std::optional<Count> unfinishedFrom_;
  Count peak_ = 0;  ///< Of the context's depth since the last compaction.
};

ReadResult readSession(const Source& source, const ReadRequest& request, const EventSink& sink) {
  const ForeignDatabase database(source.path);
  OpenCodeDecoder decoder(source, request, sink);
  ReadResult result;
  Count line = 0;
  const auto feed = [&](Node row) { decoder.feed(row, ++line, result); };
  // While the outer query is open, all of them see the database as it was at one moment.
  database.forEachRow(
      "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id",
      source.agentId.empty() ? source.sessionId : source.agentId, [&](Node message) {
        decoder.startMessage();
        feed(message);
        database.forEachRow(
            "SELECT message_id, time_created, data FROM part WHERE message_id = ? ORDER BY id",
            std::string(message["id"].text()), feed);
      });
  decoder.finish();
  result.next.line = decoder.settledThrough(line);
  return result;
}

std::vector<std::string> wholeDatabase(const std::string& root, const std::string& /*sessionId*/) {
  return {root};
}

}  // namespace
}  // namespace tacet::opencode

constinit const tacet::Adapter tacet::kOpenCodeAdapter{.runtime = Runtime::OpenCode,
                                                       .rules = "opencode.1",
                                                       .roots = opencode::databases,
                                                       .filesOf = opencode::wholeDatabase,
                                                       .recognise = opencode::sessionsIn,
                                                       .read = opencode::readSession,
                                                       .namesItsDatabase = opencode::namesItsDatabase,
                                                       .threadsOf = opencode::threadsOf,
                                                       .rewrites = true};
