#include "hook/call_mapping.h"

#include <set>

#include "hook/change_records.h"

namespace tacet {
namespace {

class CallMapper {
 public:
  CallMapper(const HookEvent& event, const CallReport& call, const MappingContext& context)
      : event_(event), call_(call), context_(context), key_(context.sessionKey) {
    if (!event.agentId.empty()) agentId_ = key_.identifier(event.agentId);
    id_ = call.id.empty() ? inventedId() : key_.identifier(call.id);
    input_ = digest("input", call.input);
  }

  void addRequest(std::vector<Body>& records) const {
    const auto twin = [this](const Record& record) {
      const auto* request = record.as<ToolRequested>();
      return request != nullptr && isThisCall(*request) && request->input == input_;
    };
    if (context_.history.newest(id_.text(), Reach::Recent, twin)) return;
    ToolRequested request{.agentId = agentId_,
                          .category = call_.traits.category,
                          .input = input_,
                          .mode = event_.mode,
                          .programs = call_.shell.programs,
                          .risk = call_.shell.risk,
                          .tool = key_.identifier(call_.tool),
                          .toolCallId = id_};
    if (const auto& file = context_.observed.editedFile)
      request.file = {file->content, file->path, file->state};
    records.emplace_back(std::move(request));
  }

  void addOutcome(std::vector<Body>& records) const {
    // An outcome follows its request, so the search ends at whichever is newer.
    const bool batch = event_.kind == EventKind::ToolBatch;
    const Reach reach = batch || context_.observed.editedFile ? Reach::Far : Reach::Recent;
    const auto found = context_.history.newest(id_.text(), reach, [&](const Record& record) {
      if (const auto* request = record.as<ToolRequested>()) return isThisCall(*request);
      const auto* earlier = record.as<ToolCalled>();
      return earlier != nullptr && isThisCall(*earlier) &&
             (batch || (earlier->status == call_.outcome.status && earlier->input == input_));
    });
    if (found && found->as<ToolCalled>() != nullptr) return;
    const ToolRequested* request = found ? found->as<ToolRequested>() : nullptr;
    // Without an id, a batch entry that has no open request cannot be told from a call already recorded.
    if (batch && call_.id.empty() && request == nullptr && call_.outcome.status != CallStatus::Refused)
      return;

    records.emplace_back(outcome(request));
    if (context_.observed.editedFile && call_.outcome.status == CallStatus::Succeeded) {
      addEdit(*context_.observed.editedFile, request != nullptr ? request->file : std::nullopt, records);
    }
  }

 private:
  bool isThisCall(const auto& body) const { return body.toolCallId == id_ && body.agentId == agentId_; }

  /// A subagent's whole work lies between its request and its outcome.
  bool isLengthy() const { return call_.traits.category == Category::Agent; }

  std::optional<Digest> digest(std::string_view field, const std::optional<Hash>& raw) const {
    return raw ? std::optional(key_.digest(field, id_.text(), *raw)) : std::nullopt;
  }

  /// For clients that give no id. An outcome takes the id of the newest request like it that has none yet.
  Identifier inventedId() const {
    const std::string likeness =
        call_.tool + "\n" + event_.agentId + "\n" + call_.input.value_or(Hash{}).text();
    const std::string stem = "call_" + key_.hidden(likeness).text().substr(12, 16) + "_";
    std::set<Identifier> settled;
    const auto isOpen = [&settled](const Record& record) {
      if (const auto* called = record.as<ToolCalled>()) settled.insert(called->toolCallId);
      const auto* request = record.as<ToolRequested>();
      return request != nullptr && !settled.contains(request->toolCallId);
    };
    if (event_.kind != EventKind::ToolRequest) {
      const auto open = context_.history.newest(stem, isLengthy() ? Reach::Far : Reach::Recent, isOpen);
      if (open) return open->as<ToolRequested>()->toolCallId;
    }
    return Identifier::of(stem + std::to_string(context_.history.length()));
  }

  ToolCalled outcome(const ToolRequested* request) const {
    const Outcome& outcome = call_.outcome;
    // Only a batch can list a tool that does not exist, whose name is then the model's own text.
    const bool rejected = event_.kind == EventKind::ToolBatch && request == nullptr && !call_.traits.builtIn;
    ToolCalled called{.agentId = agentId_,
                      .category = call_.traits.category,
                      .durationMs = outcome.durationMs,
                      .exitCode = outcome.exitCode,
                      .input = input_,
                      .lost = outcome.lost,
                      .output = digest("output", call_.output),
                      .programs = call_.shell.programs,
                      .risk = call_.shell.risk,
                      .status = outcome.status,
                      .tool = rejected ? key_.hidden(call_.tool) : key_.identifier(call_.tool),
                      .toolCallId = id_};
    if (!outcome.taskId.empty()) called.taskId = key_.identifier(outcome.taskId);
    if (call_.capability && !rejected) {
      called.capability = checkedCapability(*call_.capability, key_);
      const bool started = outcome.status == CallStatus::Succeeded || called.taskId;
      if (!started && call_.capability->kind != CapabilityKind::Mcp) {
        called.capability->name = key_.hidden(call_.capability->name);
      }
    }
    return called;
  }

  void addEdit(const EditedFile& now, std::optional<FileBefore> before, std::vector<Body>& records) const {
    if (before && before->path != now.path) before.reset();
    if (before && now.content && before->content == now.content) return;
    const bool created =
        before && now.state != FileState::Absent ? before->state == FileState::Absent : call_.saysCreated;
    const FileChange change{.action = created ? FileAction::Created : FileAction::Modified,
                            .after = now.content,
                            .before = before ? before->content : std::nullopt,
                            .path = now.path};
    addChangeRecords({change},
                     {.linkKeyId = context_.linkKey.id(),
                      .repository = now.repository,
                      .source = ChangeSource::Edit,
                      .toolCallId = id_,
                      .worktree = now.worktree},
                     records);
  }

  const HookEvent& event_;
  const CallReport& call_;
  const MappingContext& context_;
  const SessionKey& key_;
  std::optional<Identifier> agentId_;
  Identifier id_;
  std::optional<Digest> input_;
};

}  // namespace

void mapCall(const HookEvent& event, const CallReport& call, const MappingContext& context,
             std::vector<Body>& records) {
  const CallMapper mapper(event, call, context);
  if (event.kind == EventKind::ToolRequest) {
    mapper.addRequest(records);
  } else {
    mapper.addOutcome(records);
  }
}

Capability checkedCapability(const NamedCapability& capability, const SessionKey& key) {
  Capability checked{.kind = capability.kind, .name = key.identifier(capability.name)};
  if (!capability.server.empty()) checked.server = key.identifier(capability.server);
  return checked;
}

}  // namespace tacet
