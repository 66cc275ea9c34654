// Copilot CLI: `session-state/<session>/events.jsonl`. A subagent's lines are among its parent's, with its
// id.

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "config/text.h"
#include "hook/clients/copilot/call.h"
#include "hook/clients/copilot/outcome.h"
#include "hook/clients/event_reading.h"
#include "hook/identifiers.h"
#include "hook/worktree/repository.h"
#include "ops/clients/table.h"
#include "ops/transcript/folders.h"
#include "ops/transcript/lines.h"
#include "ops/transcript/transcript_file.h"

namespace tacet::copilot {
namespace {

constexpr std::string_view kEventsFile = "/events.jsonl";

class CopilotDecoder final : public LineDecoder {
 public:
  CopilotDecoder(const Source& source, const ReadRequest& request, const EventSink& sink)
      : LineDecoder(source, request, sink), cwd_(source.cwd) {}

 private:
  using CallKey = std::pair<std::string, std::string>;  ///< An agent's id and its call's.

  /// What a result is read by.
  struct OpenCall {
    Category category{};
    std::string mode;
    std::string tool;
    std::string shellId;
  };

  bool atRest() const override { return open_.empty() && requested_.empty(); }

  void emit(TranscriptEvent& event) override {
    if (!source().mixed && agent_ != source().agentId) return;
    event.agentId = agent_;
    event.cwd = cwd_;
    LineDecoder::emit(event);
  }

  void decode(Node line) override {
    const auto type = line["type"].text();
    const Node data = line["data"];
    if (type.empty() || !data.isObject()) throw MalformedLine();
    agent_ = line["agentId"].text();
    // The totals in `session.shutdown` run on across a resume, and say no more than these.
    if (type == "session.usage_record") readUsage(data["usage"], line["id"].text());
    if (type == "session.compaction_complete" && data["success"].isTrue()) readCompaction(data);
    if (type == "session.info") readInfo(data);
    if (!wantsText()) return;
    if (type == "user.message") readUser(data);
    if (type == "assistant.message") readAssistant(data);
    if (type == "tool.execution_start") readCall(data);
    if (type == "tool.execution_complete") readResult(data);
    if (type == "system.notification") readNotice(data);
    if (type == "system.message") emitText(EntryKind::Metadata, data["content"].text());
    if (type == "session.error") emitText(EntryKind::Metadata, data["message"].text());
    followSession(type, data);
  }

  void followSession(std::string_view type, Node data) {
    const Node context = type == "session.resume"            ? data["context"]
                         : type == "session.context_changed" ? data
                                                             : Node();
    if (agent_.empty() && context["cwd"].isString()) cwd_ = context["cwd"].text();
    if (type == "assistant.turn_end" || type == "abort")
      std::erase_if(requested_, [this](const CallKey& call) { return call.first == agent_; });
    if (!agent_.empty() || (type != "session.resume" && type != "session.shutdown")) return;
    // A call that the client died in never gets its result.
    open_.clear();
    requested_.clear();
  }

  void readUsage(Node usage, std::string_view lineId) {
    TranscriptEvent used = event(EntryKind::Usage);
    const Count input = readCount(usage["inputTokens"]);
    const Count read = std::min(input, readCount(usage["cacheReadTokens"]));
    const Count written = std::min(input - read, readCount(usage["cacheWriteTokens"]));
    if (lineId.empty() || !usage.isObject()) throw MalformedLine();
    // The client chose the line's id, so it does not repeat as a provider's can. A fork's copy keeps it.
    used.id = lineId;
    used.model = usage["model"].text();
    used.counts = {input - read - written, written, read, readCount(usage["outputTokens"])};
    used.depth = input;
    emit(used);
  }

  void readCompaction(Node data) {
    TranscriptEvent compaction = event(EntryKind::Compaction);
    if (const Count depth = readCount(data["preCompactionTokens"]); depth > 0) compaction.depth = depth;
    emit(compaction);
  }

  /// A fork's copy of its parent ends with such a line.
  void readInfo(Node data) {
    TranscriptEvent info = event(EntryKind::Metadata);
    info.text = data["message"].text();
    info.inherited = data["infoType"].text() == "fork" && info.text.starts_with("Forked from ");
    emit(info);
  }

  void readUser(Node data) {
    if (!data["content"].isString()) throw MalformedLine();
    const auto origin = data["source"].text();
    const bool typed = (origin.empty() || origin == "user" || origin.starts_with("command-")) &&
                       !data["isAutopilotContinuation"].isTrue() &&
                       !data["content"].text().starts_with("<system_notification>");
    TranscriptEvent said = event(typed || !agent_.empty() ? EntryKind::User : EntryKind::Metadata);
    said.text = data["content"].text();
    said.prompt = typed && agent_.empty();
    emit(said);
    data["attachments"].forEachItem(
        [this](Node file) { emitAttachment(file["mimeType"].text(), file["data"].text()); });
  }

  void readAssistant(Node data) {
    emitText(EntryKind::Thinking, data["reasoningText"].text());
    emitText(EntryKind::Assistant, data["content"].text());
    // After a notification the client writes a message of its own, which reads the work's output. Older
    // versions name the model and the turn in no message, but a provider does not give a call a UUID.
    const bool ofAModel = data["model"].given() || data["turnId"].given();
    data["toolRequests"].forEachItem([&](Node call) {
      const auto id = call["toolCallId"].text();
      if (ofAModel || !call["name"].text().starts_with("read_") || !isRandomId(id))
        requested_.emplace(agent_, id);
    });
  }

  void readCall(Node data) {
    TranscriptEvent call = event(EntryKind::ToolCall);
    const std::string input = data["arguments"].json();
    call.id = data["toolCallId"].text();
    call.tool = data["toolName"].text();
    if (!data["toolCallId"].isString() || call.tool.empty()) throw MalformedLine();
    // The client runs tools by itself too, and a person's own commands. Those belong to no turn of the
    // model's.
    if (requested_.erase({agent_, std::string(call.id)}) == 0 && !data["turnId"].given())
      return emitText(EntryKind::Metadata, std::string(call.tool) + " " + input);
    const std::string tool = nativeName(std::string(call.tool));
    call.tool = tool;
    call.input = input;
    call.hookView = HookView::NoId;
    const auto server = data["mcpServerName"].text();
    if (const auto name = data["mcpToolName"].text(); !server.empty() && !name.empty())
      call.mcp = NamedCapability{CapabilityKind::Mcp, std::string(name), std::string(server)};
    call.nameUnproven = !call.mcp && !data["toolTitle"].given();
    open_.emplace(CallKey(agent_, call.id),
                  OpenCall{call.mcp ? Category::Mcp : kCopilot.describeTool(tool).traits.category,
                           std::string(data["arguments"]["mode"].text()), tool,
                           std::string(data["arguments"]["shellId"].text())});
    emit(call);
  }

  void readResult(Node data) {
    TranscriptEvent result = event(EntryKind::ToolResult);
    result.id = data["toolCallId"].text();
    const bool ran = data["success"].isTrue();
    if (!ran && !data["success"].isFalse()) throw MalformedLine();
    result.text = (ran ? data["result"]["content"] : data["error"]["message"]).text();
    const CallKey key(agent_, result.id);
    if (!open_.contains(key)) return emitText(EntryKind::Metadata, result.text);
    const OpenCall call = open_.extract(open_.lower_bound(key)).mapped();
    result.outcome = outcomeOf(data, result.text, call);
    result.created = data["fileEdits"].at(0)["kind"].text() == "create" && !data["fileEdits"].at(1).given();
    emit(result);
    if (auto ended = endReportedBy(call.tool, call.shellId, result.text)) emitNotice("", std::move(*ended));
  }

  static Outcome outcomeOf(Node data, std::string_view text, const OpenCall& call) {
    if (const auto exitCode = data["shellExecution"]["exitCode"].integer();
        exitCode && call.category == Category::Shell)
      return outcomeOfExitCode(*exitCode);
    if (data["success"].isTrue()) return outcomeOfAnswer(text, call.category, call.mode);
    const auto code = data["error"]["code"].text();
    if (code == "denied" || code == "rejected") return {.status = CallStatus::Refused};
    return outcomeOfErrorText(text, call.category);
  }

  /// Its text quotes the model's description of the work, so nothing is read from that.
  void readNotice(Node data) {
    const Node kind = data["kind"];
    const auto type = kind["type"].text();
    Outcome outcome;
    if (const auto exitCode = kind["exitCode"].integer()) outcome = outcomeOfExitCode(*exitCode);
    if (type == "agent_completed" || type == "agent_idle")
      outcome.status = kind["status"].text() == "failed" ? CallStatus::Failed : CallStatus::Succeeded;
    const auto task = kind[type.starts_with("agent_") ? "agentId" : "shellId"].text();
    emitNotice(data["content"].text(),
               {.taskId = std::string(task), .status = outcome.status, .exitCode = outcome.exitCode});
  }

  void emitNotice(std::string_view text, TaskNotification told) {
    TranscriptEvent notice = event(EntryKind::Notice);
    notice.text = text;
    notice.told = std::move(told);
    emit(notice);
  }

  std::string agent_;  ///< Of the line being read.
  std::string cwd_;
  std::set<CallKey> requested_;  ///< The model asked for them, and they have not started.
  std::multimap<CallKey, OpenCall> open_;
};

std::vector<Source> recogniseEvents(const std::string& path) {
  std::vector<Source> sources;
  probeLines(path, [&sources](Node line) {
    const auto type = line["type"].text();
    const Node data = line["data"];
    if (!data.isObject() || !contains(type, ".") || !line["id"].isString()) return false;
    if (type != "session.start" && type != "user.message" && type != "assistant.message" &&
        type != "session.usage_record")
      return true;
    sources.push_back({.sessionId = std::string(data["sessionId"].text()),
                       .cwd = std::string(data["context"]["cwd"].text()),
                       .branch = std::string(data["context"]["branch"].text()),
                       .startedAt = readTime(line["timestamp"]).value_or(Timestamp{}),
                       .mixed = true,
                       .version = std::string(data["copilotVersion"].text())});
    return false;
  });
  if (!sources.empty() && sources.front().sessionId.empty()) {
    sources.front().sessionId = lastPartOf(parentOf(resolvedPath(path)));
    if (!isRandomId(sources.front().sessionId)) refuseWithoutHeader(path);
  }
  return sources;
}

ReadResult readEvents(const Source& source, const ReadRequest& request, const EventSink& sink) {
  const ReadResult result = CopilotDecoder(source, request, sink).readFile();
  // What is wrong with the file is told once, with the main thread.
  return source.agentId.empty() ? result : ReadResult{.next = result.next};
}

std::vector<std::string> stateRootsIn(const std::string& folder) {
  return {folder + "/session-state"};
}

std::vector<std::string> stateRoots(const Settings& /*settings*/) {
  const std::string folder = kCopilot.folder();
  return folder.empty() ? std::vector<std::string>() : stateRootsIn(folder);
}

bool mayBeEvents(std::string_view path) {
  return uncompressedName(path).ends_with(kEventsFile) &&
         parentOf(parentOf(std::string(path))).ends_with("/session-state");
}

std::vector<std::string> eventsOf(const std::string& root, const std::string& sessionId) {
  return {root + "/" + sessionId + std::string(kEventsFile)};
}

}  // namespace
}  // namespace tacet::copilot

constinit const tacet::Adapter tacet::kCopilotAdapter{.runtime = Runtime::Copilot,
                                                      .rules = "copilot.1",
                                                      .roots = copilot::stateRoots,
                                                      .filesOf = copilot::eventsOf,
                                                      .recognise = copilot::recogniseEvents,
                                                      .read = copilot::readEvents,
                                                      .rootsIn = copilot::stateRootsIn,
                                                      .mayBeItsOwn = copilot::mayBeEvents};
