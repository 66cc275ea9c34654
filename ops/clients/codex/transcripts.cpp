// Codex: `sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`, and `archived_sessions/`. A rollout says most
// things twice: as a `response_item` for the model, and as an `event_msg` for the screen.

#include <algorithm>
#include <map>
#include <set>

#include "config/text.h"
#include "ops/clients/codex/calls.h"
#include "ops/clients/codex/counters.h"
#include "ops/clients/codex/rollout_files.h"
#include "ops/clients/table.h"
#include "ops/transcript/lines.h"

namespace tacet::codex {
namespace {

enum class Stream : std::uint8_t { Model, Screen };

/// Context that the harness sends as if the user had.
bool isInjected(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with("# AGENTS.md instructions") || text.starts_with("<image") || text == "</image>")
    return true;
  if (!text.starts_with('<')) return false;
  const auto tag = text.substr(1, text.find('>') - 1);
  return (contains(tag, "_") || contains(tag, " instructions") || tag == "skill") &&
         text.ends_with("</" + std::string(tag) + ">");
}

/// OpenAI's own ids, which are random, have this form.
bool isOpenAis(std::string_view id) {
  constexpr std::string_view kPrefix = "resp_";
  return id.starts_with(kPrefix) && id.size() >= kPrefix.size() + 48 &&
         id.find_first_not_of("0123456789abcdef", kPrefix.size()) == std::string_view::npos;
}

class CodexDecoder final : public LineDecoder {
 public:
  CodexDecoder(const Source& source, const ReadRequest& request, const EventSink& sink)
      : LineDecoder(source, request, sink) {
    if (const auto fields = split(request.from.memory, ' '); fields.size() == 6) {
      model_ = fields[0];
      counters_ = Counters(fields[1]);
      peak_ = parseInteger(fields[2]).value_or(0);
      perResponse_ = fields[3] == "1";
      pastReplay_ = fields[4] == "1";
      mode_ = enumNamed<PermissionMode>(fields[5]);
    }
    if (replaying()) parent_ = findParentHistory(source, request.roots);
  }

  bool forkUnresolved() const { return replaying() && !parent_; }

  void finish() override {
    for (const auto& [id, call] : open_) {
      if (call.script && call.items == 0) emitScript(id, call, nullptr);
    }
    open_.clear();
  }

 private:
  struct OpenCall {
    CodexCall call;
    Timestamp at;
    std::optional<ScriptCalls> script;
    int items = 0;  ///< Completed while it was open: its own, or those of a script's calls.
  };

  void decode(Node line) override {
    const auto type = line["type"].text();
    const Node payload = line["payload"];
    if (type == "turn_context" && payload["model"].isString()) model_ = payload["model"].text();
    // In the words that Codex gives its hooks.
    if (const Node policy = payload["approval_policy"]; type == "turn_context" && policy.given())
      mode_ = policy.text() == "never" ? PermissionMode::Bypass : PermissionMode::Default;
    if (type == "token_usage_record") readResponseUsage(payload);
    if (type == "event_msg") readScreenEvent(payload);
    if (type == "compacted") readCompaction();
    if (type == "response_item" && wantsText()) readModelItem(payload);
    if (type == "session_meta" && wantsText())
      emitText(EntryKind::Metadata, "session started in " + source().cwd);
  }

  bool atRest() const override {
    return open_.empty() && std::ranges::count(unmirrored_, EntryKind::User, &Said::kind) == 0;
  }

  std::string memory() const override {
    return (Identifier::parse(model_) ? model_ : "") + " " + counters_.memory() + " " +
           std::to_string(peak_) + (perResponse_ ? " 1" : " 0") + (pastReplay_ ? " 1 " : " 0 ") +
           std::string(mode_ ? nameOf(*mode_) : "-");
  }

  bool replaying() const { return source().copiesParent && !pastReplay_; }

  /// With no parent to compare with, a reading is named as the parent would name it, should that turn up.
  std::string counterOwner() const {
    return forkUnresolved() ? source().parentId : source().sessionId + source().agentId;
  }

  void emitUsage(std::string_view id, Count tag, UsageCounts counts, Count depth, bool inherited) {
    TranscriptEvent used = event(EntryKind::Usage);
    const std::string name = responseName(id, tag);
    used.id = name;
    if (tag != 0) used.bareId = id;
    used.model = model_;
    used.inherited = inherited;
    // The parent may count a replayed response under another id, so the copy counts for nothing.
    if (!inherited) used.counts = counts;
    used.depth = depth;
    peak_ = std::max(peak_, depth);
    emit(used);
  }

  /// A fork replays its parent under new times. The replay ends at the first total that the parent never had.
  bool replays(const UsageCounts& total) {
    if (parent_ && !parent_->totals.contains(counterKey(total))) pastReplay_ = true;
    return parent_ && replaying();
  }

  void readResponseUsage(Node payload) {
    if (payload["response_id"].text().empty() || !payload["usage"].isObject()) return;
    const UsageCounts counts = codexCounts(payload["usage"]);
    perResponse_ = true;
    if (payload["model"].isString()) model_ = payload["model"].text();
    const auto id = payload["response_id"].text();
    const Node total = payload["thread_token_usage"];
    const UsageCounts soFar = codexCounts(total);
    const auto origin = [&] {
      return (payload["thread_id"].isString() ? std::string(payload["thread_id"].text()) : counterOwner()) +
             " " + payload["turn_id"].json() + " " +
             (total.isObject() ? counterKey(soFar) : std::to_string(event(EntryKind::Usage).line));
    };
    emitUsage(id, isOpenAis(id) ? 0 : responseTag(origin()), counts, counts.depth(), replays(soFar));
  }

  void readCounter(Node payload) {
    const Node info = payload["info"];
    if (perResponse_ || !info["total_token_usage"].isObject()) return;
    const UsageCounts total = codexCounts(info["total_token_usage"]);
    const UsageCounts last = codexCounts(info["last_token_usage"]);
    // A fork may also start from its parent's total without replaying how it was reached.
    const auto added = counters_.advance({total, last, payload["rate_limits"]["limit_id"].text()},
                                         !source().parentId.empty());
    if (!added) return;
    emitUsage(counterOwner() + ":" + std::to_string(counters_.breaks()) + ":" + counterKey(total), 0, *added,
              (last.total() > 0 ? last : *added).depth(), replays(total));
  }

  void readCompaction() {
    TranscriptEvent compaction = event(EntryKind::Compaction);
    if (peak_ > 0) compaction.depth = peak_;
    compaction.inherited = parent_ && replaying() && parent_->compactions-- > 0;
    peak_ = 0;
    emit(compaction);
  }

  void readScreenEvent(Node payload) {
    const auto type = payload["type"].text();
    if (type == "token_count") readCounter(payload);
    if (!wantsText()) return;
    if (type == "user_message") say(EntryKind::User, payload["message"].text(), Stream::Screen);
    if (type == "agent_message") say(EntryKind::Assistant, payload["message"].text(), Stream::Screen);
    if (type == "agent_reasoning") say(EntryKind::Thinking, payload["text"].text(), Stream::Screen);
    if (type == "exec_command_end") readCompleted(payload["call_id"].text(), payload, {});
    if (type != "item_completed") return;
    const Node item = payload["item"];
    const auto kind = item["type"].text();
    if (kind == "UserMessage") say(EntryKind::User, textOf(item["content"]), Stream::Screen);
    if (kind == "AgentMessage") say(EntryKind::Assistant, textOf(item["content"]), Stream::Screen);
    item["summary_text"].forEachItem(
        [this](Node part) { say(EntryKind::Thinking, part.text(), Stream::Screen); });
    if (kind == "CommandExecution" || kind == "FileChange" || kind == "McpToolCall") {
      readCompleted(item["id"].text(), item, readTime(payload["started_at_ms"]));
    }
  }

  void readModelItem(Node payload) {
    const auto type = payload["type"].text();
    if (type == "message") readMessage(payload);
    // What one agent tells another.
    if (type == "agent_message") {
      emitText(source().agentId.empty() ? EntryKind::Notice : EntryKind::User, textOf(payload["content"]));
    }
    if (type.ends_with("_call")) readRequest(payload);
    if (type.ends_with("_output")) readOutput(payload);
    payload["summary"].forEachItem(
        [this](Node part) { say(EntryKind::Thinking, part["text"].text(), Stream::Model); });
  }

  void readMessage(Node message) {
    const auto role = message["role"].text();
    const Node content = message["content"];
    if (role == "assistant") return say(EntryKind::Assistant, textOf(content), Stream::Model);
    const auto kind =
        message["internal_chat_message_metadata_passthrough"]["content_item_kinds"].at(0).text();
    const bool fromUser = role == "user" && (kind.empty() || kind == "unknown" || kind.starts_with("user."));
    std::string typed(content.text());
    content.forEachItem([&](Node block) {
      const auto text = block["text"].text();
      if (!fromUser || isInjected(text)) return emitText(EntryKind::Metadata, text);
      typed.append(typed.empty() || text.empty() ? "" : "\n").append(text);
    });
    if (fromUser) say(EntryKind::User, typed, Stream::Model);
    emitArtifacts(content);
  }

  /// Emits a text unless it mirrors one that the other stream has just given.
  void say(EntryKind kind, std::string_view text, Stream stream) {
    constexpr std::size_t kMostUnmirrored = 64;
    if (trimmed(text).empty()) return;
    const std::size_t hash = std::hash<std::string_view>()(trimmed(text));
    const auto twin = std::ranges::find_if(unmirrored_, [&](const Said& said) {
      return said.kind == kind && said.stream != stream && said.hash == hash;
    });
    if (twin != unmirrored_.end()) {
      unmirrored_.erase(twin);
      return;
    }
    std::erase_if(unmirrored_, [kind](const Said& said) { return said.kind != kind; });
    if (unmirrored_.size() < kMostUnmirrored) unmirrored_.push_back({kind, stream, hash});
    if (kind == EntryKind::User) finish();
    TranscriptEvent said = event(kind);
    said.text = text;
    said.prompt = kind == EntryKind::User && source().agentId.empty();
    emit(said);
  }

  void emitCall(std::string_view id, const CodexCall& call, Timestamp at) {
    TranscriptEvent called = event(EntryKind::ToolCall);
    called.at = at;
    called.id = id;
    called.tool = call.tool;
    called.input = call.input;
    called.hookView = call.hookView;
    called.mode = mode_;
    called.nameUnproven = call.nameUnproven;
    called.inherited = parent_ && replaying() && parent_->calls.contains(std::string(id));
    emit(called);
  }

  void emitResult(std::string_view id, const CodexResult& result) {
    TranscriptEvent answered = event(EntryKind::ToolResult);
    answered.id = id;
    answered.text = result.text;
    answered.outcome = result.outcome;
    answered.response = result.response;
    if (result.noSuchTool) answered.hookView = HookView::None;
    emit(answered);
  }

  void readRequest(Node payload) {
    OpenCall open{callOfRequest(payload), event(EntryKind::ToolCall).at};
    std::string id(payload["call_id"].isString() ? payload["call_id"].text() : payload["id"].text());
    if (id.empty()) id = "line_" + std::to_string(event(EntryKind::ToolCall).line);
    std::erase_if(unmirrored_, [](const Said& said) { return said.kind == EntryKind::User; });
    if (open.call.tool == "exec") {
      open.script = callsOfScript(payload["input"].text());
    } else {
      emitCall(id, open.call, open.at);
    }
    // The provider runs a search itself, so no output follows.
    if (open.call.tool == "web_search" && !payload["call_id"].given()) {
      return emitResult(id, resultOfItem(payload, open.call.tool));
    }
    open_[id] = std::move(open);
  }

  void readCompleted(std::string_view id, Node item, std::optional<Timestamp> startedAt) {
    if (const auto own = open_.find(id); own != open_.end()) {
      if (own->second.items++ == 0) emitResult(id, resultOfItem(item, own->second.call.tool));
      return;
    }
    auto call = callOfItem(item);
    if (call && id.empty()) throw MalformedLine();
    if (!call) return emitResult(id, resultOfItem(item, "Bash"));
    for (auto& [scriptId, open] : open_) {
      if (!open.script) continue;
      // The script has the patch's own text, which the item lacks.
      const auto& sole = open.script->sole;
      if (open.items++ == 0 && open_.size() == 1 && sole && sole->tool == "apply_patch" &&
          call->tool == sole->tool && !sole->input.empty()) {
        call = sole;
      }
    }
    emitCall(id, *call, startedAt.value_or(event(EntryKind::ToolCall).at));
    emitResult(id, resultOfItem(item, call->tool));
  }

  void readOutput(Node payload) {
    const auto found = open_.extract(std::string(payload["call_id"].text()));
    if (!found) return emitResult(payload["call_id"].text(), resultOfOutput(payload, ""));
    const OpenCall& open = found.mapped();
    if (open.script && open.items < std::max(open.script->count, 1)) emitScript(found.key(), open, &payload);
    if (!open.script && open.items == 0) emitResult(found.key(), resultOfOutput(payload, open.call.tool));
    emitArtifacts(payload["output"]);
  }

  /// For a script with a call that left no item. The script's outcome is that call's only if it made no
  /// other.
  void emitScript(std::string_view id, const OpenCall& open, const Node* output) {
    CodexCall call = open.script->sole.value_or(open.call);
    const auto result = output != nullptr ? resultOfOutput(*output, call.tool) : CodexResult{};
    const bool itemised = open.script->sole && leavesAnItem(call.tool);
    if (itemised && result.outcome.status == CallStatus::Unknown) return;  // Its item is still to come.
    if (call.hookView == HookView::SameId) call.hookView = HookView::OtherId;
    if (open.script->count > 0 && !open.script->sole) call.hookView = HookView::Parts;
    emitCall(id, call, open.at);
    if (output != nullptr) emitResult(id, result);
  }

  struct Said {
    EntryKind kind;
    Stream stream;
    std::size_t hash;
  };

  std::string model_;
  std::optional<PermissionMode> mode_;
  Counters counters_;
  Count peak_ = 0;
  bool perResponse_ = false;  ///< The rollout has a record for each response, so its counter adds nothing.
  bool pastReplay_ = false;
  std::optional<ParentHistory> parent_;
  std::map<std::string, OpenCall, std::less<>> open_;
  std::vector<Said> unmirrored_;
};

ReadResult read(const Source& source, const ReadRequest& request, const EventSink& sink) {
  CodexDecoder decoder(source, request, sink);
  ReadResult result = decoder.readFile();
  result.forkUnresolved = decoder.forkUnresolved();
  return result;
}

}  // namespace
}  // namespace tacet::codex

constinit const tacet::Adapter tacet::kCodexAdapter{.runtime = Runtime::Codex,
                                                    .rules = "codex.4",
                                                    .roots = codex::codexRoots,
                                                    .filesOf = codex::rolloutsOf,
                                                    .recognise = codex::recogniseRollout,
                                                    .read = codex::read,
                                                    .rootsIn = codex::rootsIn,
                                                    .rootSetting = &Settings::codexRoot};
