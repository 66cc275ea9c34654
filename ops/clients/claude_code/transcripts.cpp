// Claude Code: `projects/<slug>/<session>.jsonl`, and `<session>/subagents/**` beside it. Older versions kept
// `agent-<id>.jsonl` among the sessions.

#include <algorithm>
#include <map>
#include <utility>

#include "config/text.h"
#include "hook/clients/claude_code/payload.h"
#include "hook/identifiers.h"
#include "ops/clients/claude_code/responses.h"
#include "ops/clients/table.h"
#include "ops/transcript/folders.h"
#include "ops/transcript/lines.h"
#include "store/file.h"

namespace tacet::claude_code {
namespace {

/// The id of the task that a call left running, or "". A subagent's file has only the result's text.
std::string_view taskOf(Node response, std::string_view text, Category category) {
  constexpr std::string_view kBackground = "Command running in background with ID: ";
  if (category == Category::Agent && response["status"].text() == "async_launched") {
    return response["agentId"].text();
  }
  if (category != Category::Shell) return {};
  if (response.given() || !text.starts_with(kBackground)) return response["backgroundTaskId"].text();
  text.remove_prefix(kBackground.size());
  return takeUntil(text, '.');
}

/// For a response with no id. A teammate's id holds its name, so a slash then has the whole digested.
std::string nameOfLine(const Source& source, Count line) {
  const bool plain = source.agentId.empty() || isRandomId(source.agentId);
  return source.sessionId + (plain ? ":" : "/") + source.agentId + ":" + std::to_string(line);
}

class ClaudeDecoder final : public LineDecoder {
 public:
  ClaudeDecoder(const Source& source, const ReadRequest& request, const EventSink& sink)
      : LineDecoder(source, request, sink) {
    std::string_view memory = request.from.memory;
    names_ = ResponseNames(takeUntil(memory, ' '));
    peak_ = parseInteger(takeUntil(memory, ' ')).value_or(0);
    sideModel_ = takeUntil(memory, ' ');
    mode_ = enumNamed<PermissionMode>(memory);
  }

 private:
  void decode(Node line) override {
    line_ = line;
    const auto type = line["type"].text();
    if (const Node mode = line["permissionMode"]; mode.isString())
      mode_ = enumNamed<PermissionMode>(mode.text()).value_or(PermissionMode::Other);
    if (type == "assistant") readAssistant(line["message"]);
    if (type == "attachment") readAttachment(line["attachment"]);
    if (type == "cost-state") readCost();
    if (type == "system") readSystem();
    if (type == "user") names_.noteUserLine(line);
    if (type == "user" && wantsText()) readUser(line["message"]["content"]);
    if (type == "summary" && wantsText()) emitText(EntryKind::Metadata, line["summary"].text());
  }

  bool atRest() const override { return open_.empty(); }
  std::string memory() const override {
    return names_.memory() + " " + std::to_string(peak_) + " " +
           (Identifier::parse(sideModel_) ? sideModel_ : "") + " " + std::string(mode_ ? nameOf(*mode_) : "");
  }

  void emit(TranscriptEvent& event) override {
    const auto requester = line_["requestSessionId"].text();
    event.inherited =
        line_["forkedFrom"].given() || (!requester.empty() && requester != line_["sessionId"].text());
    if (const Node cwd = line_["cwd"]; cwd.isString()) event.cwd = cwd.text();
    LineDecoder::emit(event);
  }

  void readAssistant(Node message) {
    if (!message.isObject()) throw MalformedLine();
    if (wantsText()) {
      emitText(EntryKind::Assistant, message["content"].text());
      message["content"].forEachItem([this](Node block) {
        const auto type = block["type"].text();
        if (type == "text") emitText(EntryKind::Assistant, block["text"].text());
        if (type == "thinking") emitText(EntryKind::Thinking, block["thinking"].text());
        if (type == "tool_use") readCall(block);
      });
    }
    emitUsage(message["usage"], {message["id"], line_["requestId"]}, message["model"].text());
  }

  void emitUsage(Node usage, std::initializer_list<Node> ids, std::string_view model) {
    if (!usage.given()) return;
    const ResponseUsage read = readResponseUsage(usage, model);
    TranscriptEvent used = event(EntryKind::Usage);
    const Node* given = std::ranges::find_if(ids, [](Node candidate) { return !candidate.text().empty(); });
    std::string name = given != ids.end() ? names_.nameOf(line_, given->text(), used.line, read.counts)
                                          : std::string(line_["uuid"].text());
    if (name.empty()) name = nameOfLine(source(), used.line);
    TranscriptEvent other = used;
    used.id = name;
    if (given != ids.end() && given->text() != name) used.bareId = given->text();
    used.model = model;
    used.counts = read.counts;
    used.depth = read.depth;
    peak_ = std::max(peak_, read.depth);
    used.microUsd = readMicroUsd(line_["costUSD"]);
    emit(used);
    for (const ResponseUsage::OtherPass& pass : read.others) {
      const std::string passName = name + ":pass" + std::to_string(pass.index);
      other.id = passName;
      other.model = pass.model;
      other.counts = pass.counts;
      emit(other);
    }
  }

  void readCall(Node block) {
    TranscriptEvent call = event(EntryKind::ToolCall);
    const std::string input = block["input"].json();
    call.id = block["id"].text();
    call.tool = block["name"].text();
    call.input = input;
    if (!block["id"].isString() || call.tool.empty()) throw MalformedLine();
    if (call.id.empty()) call.hookView = HookView::NoId;
    // Some gateways leave every id empty, so several such calls can be open.
    if (call.id.empty() || !open_.contains(std::string(call.id)))
      open_.emplace(call.id, traitsOf(call.tool).category);
    call.mode = mode_;
    emit(call);
    // The transcript does not say which mode follows.
    if (call.tool == "EnterPlanMode" || call.tool == "ExitPlanMode") mode_.reset();
  }

  void readResult(Node block) {
    TranscriptEvent result = event(EntryKind::ToolResult);
    const std::string text = textOf(block["content"]);
    result.id = block["tool_use_id"].text();
    result.text = text;
    const auto call = open_.extract(std::string(result.id));
    const Category category = call ? call.mapped() : Category::Other;
    const Node response = line_["toolUseResult"];
    if (line_["toolDenialKind"].given()) {
      result.outcome.status = CallStatus::Refused;
    } else if (block["is_error"].isTrue() || response["interrupted"].isTrue()) {
      result.outcome = outcomeOfError(text, category);
    } else {
      result.outcome.taskId = taskOf(response, text, category);
      if (result.outcome.taskId.empty()) result.outcome.status = CallStatus::Succeeded;
      result.response = response;
      result.created = response["type"].text() == "create" || text.starts_with("File created successfully");
    }
    emit(result);
    emitArtifacts(block["content"]);
  }

  void readUser(Node content) {
    if (!content.given()) throw MalformedLine();
    bool answersACall = false;
    content.forEachItem([&](Node block) {
      if (block["type"].text() != "tool_result") return;
      answersACall = true;
      readResult(block);
    });
    if (answersACall || line_["isMeta"].isTrue() || line_["isCompactSummary"].isTrue()) {
      emitText(EntryKind::Metadata, textOf(content));
    } else if (readSaid(textOf(content))) {
      open_.clear();  // A call that the client died in never gets its result.
    }
    emitArtifacts(content);
  }

  /// Returns whether it was a prompt.
  bool readSaid(const std::string& text) {
    const auto start = trimmed(text);
    const auto wholly = [start](const std::string& tag) {
      return start.starts_with("<" + tag + ">") &&
             element(start, tag).size() + 2 * tag.size() + 7 >= start.size();
    };
    if (start.empty() || wholly("system-reminder") || start.starts_with("<local-command-") ||
        start.starts_with("<bash-std")) {
      emitText(EntryKind::Metadata, text);
      return false;
    }
    if (start.starts_with("<task-notification>") || start.starts_with("[Request interrupted by user")) {
      emitText(EntryKind::Notice, text);
      return false;
    }
    TranscriptEvent said = event(EntryKind::User);
    said.text = text;
    // A skill opens with <command-message>. A command that the client handles itself opens with its name.
    const std::string typed =
        start.starts_with("<command-")
            ? std::string(element(start, "command-name")) + " " + std::string(element(start, "command-args"))
            : "";
    if (!typed.empty()) said.text = trimmed(typed);
    said.prompt = source().agentId.empty() && !line_["isSidechain"].isTrue() &&
                  !start.starts_with("<command-name>") && !start.starts_with("<bash-input>");
    emit(said);
    return said.prompt;
  }

  void readAttachment(Node attachment) {
    const auto type = attachment["type"].text();
    if (type == "model_call") {
      // The client's own requests, such as compaction, are on no assistant line.
      if (const Node model = attachment["sent"]["model"]; model.isString()) sideModel_ = model.text();
      const Node came = attachment["came"];
      emitUsage(came["usage"], {came["requestId"]}, sideModel_);
      names_ = ResponseNames();  // It has this one line.
    } else if (wantsText() && type == "queued_command") {
      readSaid(textOf(attachment["prompt"]));
    } else if (wantsText()) {
      emitText(EntryKind::Metadata, "attachment: " + std::string(type));
    }
  }

  void readSystem() {
    const auto subtype = line_["subtype"].text();
    if (subtype == "compact_boundary") {
      TranscriptEvent compaction = event(EntryKind::Compaction);
      if (peak_ == 0) peak_ = readCount(line_["compactMetadata"]["preTokens"]);
      if (peak_ > 0) compaction.depth = std::exchange(peak_, 0);
      emit(compaction);
    } else if (wantsText()) {
      emitText(EntryKind::Metadata, line_["content"].isString() ? line_["content"].text() : subtype);
    }
  }

  void readCost() {
    line_["modelUsage"].forEachMember([this](std::string_view model, Node usage) {
      TranscriptEvent cost = event(EntryKind::Cost);
      cost.model = model;
      cost.microUsd = readMicroUsd(usage["costUSD"]);
      cost.costSince = readTime(line_["startTime"]).value_or(source().startedAt);
      if (cost.microUsd) emit(cost);
    });
  }

  Node line_;
  ResponseNames names_;
  std::multimap<std::string, Category> open_;
  Count peak_ = 0;  ///< Of the context's depth since the last compaction.
  std::string sideModel_;
  std::optional<PermissionMode> mode_;
};

bool isUuid(std::string_view text) {
  return text.size() == 36 && text.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
}

std::vector<Source> recognise(const std::string& path) {
  Source source;
  bool recognised = false;
  probeLines(path, [&](Node line) {
    const auto type = line["type"].text();
    const bool message = (type == "user" || type == "assistant") && line["message"].isObject();
    recognised = recognised || message || (!type.empty() && line["sessionId"].isString());
    if (source.sessionId.empty()) source.sessionId = line["sessionId"].text();
    if (source.startedAt.ms == 0) source.startedAt = readTime(line["timestamp"]).value_or(Timestamp{});
    if (!message && !line["cwd"].isString()) return !line["payload"].isObject() && !line["role"].isString();
    source.cwd = line["cwd"].text();
    source.branch = line["gitBranch"].text();
    source.agentId = line["agentId"].text();
    return !recognised;
  });
  if (!recognised) return {};
  const std::string stem = stemOf(path);
  if (source.agentId.empty() && stem.starts_with("agent-")) source.agentId = stem.substr(6);
  // A subagent's file may have a name that the model chose, which must not become a session's id.
  if (const auto at = path.rfind("/subagents/"); source.sessionId.empty() && at != std::string::npos) {
    source.sessionId = lastPartOf(std::string_view(path).substr(0, at));
  }
  // An older client began a resumed session's file with lines that name the session before.
  if (source.sessionId.empty() || isUuid(stem)) source.sessionId = stem;
  if (path.ends_with(".jsonl")) source.subagentFolder = path.substr(0, path.rfind('.')) + "/subagents";
  return {source};
}

std::vector<std::string> rootsIn(const std::string& folder) {
  return {folder + "/projects"};
}

std::vector<std::string> roots(const Settings& settings) {
  const std::string folder = kClaudeCode.folder(settings.claudeRoot);
  if (folder.empty()) return {};
  return settings.claudeRoot.empty() || isFolder(folder + "/projects") ? rootsIn(folder)
                                                                       : std::vector{folder};
}

/// Every project is tried, since entering a worktree moves the transcript to another.
std::vector<std::string> filesOf(const std::string& root, const std::string& sessionId) {
  std::vector<std::string> files;
  for (const std::string& project : listFolder(root)) {
    const std::string stem = root + "/" + project + "/" + sessionId;
    if (isRegularFile(stem + ".jsonl")) files.push_back(stem + ".jsonl");
    for (std::string& file : transcriptFilesUnder(stem + "/subagents")) files.push_back(std::move(file));
  }
  return files;
}

ReadResult read(const Source& source, const ReadRequest& request, const EventSink& sink) {
  return ClaudeDecoder(source, request, sink).readFile();
}

}  // namespace
}  // namespace tacet::claude_code

constinit const tacet::Adapter tacet::kClaudeAdapter{.runtime = Runtime::ClaudeCode,
                                                     .rules = "claude-code.3",
                                                     .copiesUnmarked = true,
                                                     .roots = claude_code::roots,
                                                     .filesOf = claude_code::filesOf,
                                                     .recognise = claude_code::recognise,
                                                     .read = claude_code::read,
                                                     .rootsIn = claude_code::rootsIn,
                                                     .rootSetting = &Settings::claudeRoot};
