#include "hook/call_mapping.h"

#include <algorithm>
#include <set>
#include <utility>

#include "hook/call_matching.h"
#include "hook/change_records.h"
#include "hook/clients/event_reading.h"
#include "hook/identifiers.h"

namespace tacet {
namespace {

constexpr std::string_view kInventedId = "call_";
constexpr std::size_t kLikenessDigits = 16;

class CallMapper {
 public:
  CallMapper(const HookEvent& event, const CallReport& call, const MappingContext& context,
             std::span<const Body> pending)
      : event_(event), call_(call), context_(context), key_(context.sessionKey) {
    if (!event.agentId.empty()) agentId_ = agentIdentifier(event.agentId, key_);
    match_ = matchCall(event, call, call.id.empty() ? inventedId() : callIdentifier(call.id, key_), context,
                       pending);
  }

  void addRequest(std::vector<Body>& records) const {
    if (match_.recorded) return;
    const bool madeUp = (event_.partlyRead || call_.nameInDoubt) && !call_.traits.builtIn;
    ToolRequested request{.agentId = agentId_,
                          .category = call_.traits.category,
                          .input = callDigest("input", match_.id, call_.input, key_),
                          .mode = event_.mode,
                          .programs = call_.shell.programs,
                          .risk = call_.shell.risk,
                          .tool = madeUp ? key_.hidden(call_.tool) : key_.identifier(call_.tool),
                          .toolCallId = match_.id};
    addReview(request, call_);
    if (call_.capability && !call_.capability->agentName.empty())
      request.agentName = key_.hidden(call_.capability->agentName);
    for (const EditedFile& file : context_.observed.editedFiles) {
      if (request.files.size() < kMaxListItems)
        request.files.push_back({file.content, file.path, file.state});
    }
    if (request.files.size() == 1) request.file = std::exchange(request.files, {}).front();
    records.emplace_back(std::move(request));
  }

  void addOutcome(std::vector<Body>& records) const {
    if (match_.recorded) return;
    const bool batch = event_.kind == EventKind::ToolBatch;
    const ToolRequested* request = match_.request ? &*match_.request : nullptr;
    // Without an id, a batch entry that has no open request cannot be told from a call already recorded.
    if (batch && call_.id.empty() && request == nullptr && call_.outcome.status != CallStatus::Refused)
      return;

    // A batch can list a tool that does not exist, whose name is then the model's own text.
    const std::set<Identifier> servers = announcedServers();
    const bool vouchedFor = !servers.empty() || (request != nullptr && !request->tool.digested());
    const bool unproven =
        event_.partlyRead || (batch && request == nullptr) || (call_.nameInDoubt && !vouchedFor);
    ToolCalled called =
        outcomeRecord(call_, match_.id, unproven ? ToolNameTrust::Unproven : ToolNameTrust::Real, key_);
    called.agentId = agentId_;
    if (request == nullptr || !request->mode) called.mode = event_.mode;
    // The command may have changed the client's folder, so only its request shows what its paths meant.
    if (request != nullptr && request->input == called.input) {
      called.reasons = request->reasons;
      called.labels = request->labels;
      called.routine = request->routine;
    }
    if (servers.size() == 1 && called.capability) called.capability->server = *servers.begin();
    records.emplace_back(std::move(called));
    if (call_.outcome.status != CallStatus::Succeeded) return;
    for (const EditedFile& file : context_.observed.editedFiles)
      addEdit(file, before(file, request), records);
  }

 private:
  /// Those that were announced for this tool and input since the last outcome before the call's request.
  std::set<Identifier> announcedServers() const {
    std::set<Identifier> servers;
    if (!call_.capability || !call_.capability->serverAnnounced) return servers;
    const Hash announcement = announcementOf(call_.capability->name, call_.input);
    bool beforeRequest = false;
    context_.history.newest("", Lookback::Far, [&](const Record& record) {
      const auto* seen = record.as<EventObserved>();
      if (seen != nullptr && seen->name &&
          seen->message == key_.digest("message", record.at.text(), announcement))
        servers.insert(*seen->name);
      const auto* request = record.as<ToolRequested>();
      beforeRequest = beforeRequest || (request != nullptr && request->toolCallId == match_.id);
      return record.as<TurnEnded>() != nullptr || (beforeRequest && record.as<ToolCalled>() != nullptr);
    });
    return servers;
  }

  /// A request that was denied stays open, and must not take the outcome of a later turn's call.
  bool turnEndedSince(Count seq) const {
    // Events with no `occurrence` can come from hooks that run late, and a subagent can outlast the turn.
    if (!event_.occurrence || agentId_) return false;
    const auto last = context_.history.newest("", Lookback::Far, [seq](const Record& record) {
      return record.seq <= seq || record.as<TurnEnded>() != nullptr;
    });
    return last && last->seq > seq;
  }

  /// This call, if it was taken from the transcript while it ran.
  std::optional<Identifier> importedWhileOpen() const {
    std::set<Identifier> settled;
    std::optional<Identifier> open;
    context_.history.newest("", Lookback::Recent, [&](const Record& record) {
      const auto* called = record.as<ToolCalled>();
      if (called != nullptr && settled.insert(called->toolCallId).second && called->recovered &&
          called->status == CallStatus::Unknown && !called->taskId && called->agentId == agentId_ &&
          namesTool(called->tool, call_.tool, key_) &&
          called->input == callDigest("input", called->toolCallId, call_.input, key_))
        open = called->toolCallId;
      return open || record.as<PromptRecorded>() != nullptr || record.as<TurnEnded>() != nullptr ||
             record.as<SessionStarted>() != nullptr;
    });
    return open;
  }

  /// For clients that give no id. An outcome takes the id of the newest request like it that has none yet.
  Identifier inventedId() const {
    const std::string likeness =
        call_.tool + "\n" + event_.agentId + "\n" + call_.input.value_or(Hash{}).text();
    const std::string stem =
        std::string(kInventedId) + key_.hidden(likeness).text().substr(12, kLikenessDigits) + "_";
    std::set<Identifier> settled;
    const auto isOpen = [&settled](const Record& record) {
      if (const auto* called = record.as<ToolCalled>()) settled.insert(called->toolCallId);
      const auto* request = record.as<ToolRequested>();
      return request != nullptr && !settled.contains(request->toolCallId);
    };
    if (event_.kind != EventKind::ToolRequest) {
      // Most entries of a batch have no open request. A subagent's whole work lies between its two events.
      const bool near = event_.kind == EventKind::ToolBatch && call_.traits.category != Category::Agent;
      const auto open = context_.history.newest(stem, near ? Lookback::Recent : Lookback::Far, isOpen);
      if (open && !turnEndedSince(open->seq)) return open->as<ToolRequested>()->toolCallId;
      if (const auto imported = importedWhileOpen()) return *imported;
    }
    return Identifier::of(stem + std::to_string(context_.history.length()));
  }

  static std::optional<FileBefore> before(const EditedFile& file, const ToolRequested* request) {
    if (request == nullptr) return std::nullopt;
    if (request->file && request->file->path == file.path) return request->file;
    const auto found = std::ranges::find(request->files, file.path, &FileBefore::path);
    return found == request->files.end() ? std::nullopt : std::optional(*found);
  }

  FileAction actionOn(const EditedFile& now, const std::optional<FileBefore>& before) const {
    if (!before || now.state == FileState::Absent)
      return call_.saysCreated ? FileAction::Created : now.intent;
    return before->state == FileState::Absent ? FileAction::Created : FileAction::Modified;
  }

  void addEdit(const EditedFile& now, const std::optional<FileBefore>& before,
               std::vector<Body>& records) const {
    if (before && now.content && before->content == now.content) return;
    const FileChange change{.action = actionOn(now, before),
                            .after = now.content,
                            .before = before ? before->content : std::nullopt,
                            .path = now.path};
    addChangeRecords({change},
                     {.linkKeyId = context_.linkKey.id(),
                      .repository = now.repository,
                      .source = ChangeSource::Edit,
                      .toolCallId = match_.id,
                      .worktree = now.worktree},
                     records);
  }

  const HookEvent& event_;
  const CallReport& call_;
  const MappingContext& context_;
  const SessionKey& key_;
  std::optional<Identifier> agentId_;
  CallMatch match_;
};

}  // namespace

void mapCall(const HookEvent& event, const CallReport& call, const MappingContext& context,
             std::vector<Body>& records) {
  const CallMapper mapper(event, call, context, records);
  if (event.kind == EventKind::ToolRequest) {
    mapper.addRequest(records);
  } else {
    mapper.addOutcome(records);
  }
}

bool isInventedId(const Identifier& id) {
  return id.text().starts_with(kInventedId) && id.text().rfind('_') == kInventedId.size() + kLikenessDigits;
}

std::optional<Digest> callDigest(std::string_view field, const Identifier& id, const std::optional<Hash>& raw,
                                 const SessionKey& key) {
  return raw ? std::optional(key.digest(field, id.text(), *raw)) : std::nullopt;
}

ToolCalled outcomeRecord(const CallReport& call, const Identifier& id, ToolNameTrust name,
                         const SessionKey& key) {
  const Outcome& outcome = call.outcome;
  const bool madeUp = name == ToolNameTrust::Unproven && !call.traits.builtIn;
  ToolCalled called{.category = call.traits.category,
                    .durationMs = outcome.durationMs,
                    .exitCode = outcome.exitCode,
                    .input = callDigest("input", id, call.input, key),
                    .lost = outcome.lost,
                    .output = callDigest("output", id, call.output, key),
                    .programs = call.shell.programs,
                    .risk = call.shell.risk,
                    .status = outcome.status,
                    .tool = madeUp ? key.hidden(call.tool) : key.identifier(call.tool),
                    .toolCallId = id};
  addReview(called, call);
  if (!outcome.taskId.empty()) called.taskId = taskIdentifier(outcome.taskId, key);
  if (call.capability && !madeUp) {
    called.capability = checkedCapability(*call.capability, key);
    const bool started = outcome.status == CallStatus::Succeeded || called.taskId;
    if (call.capability->unchecked || (!started && call.capability->kind != CapabilityKind::Mcp)) {
      called.capability->name = key.hidden(call.capability->name);
    }
    // A server that is the argument of a built-in tool may be made up, unless it answered.
    if (!started && call.traits.builtIn && call.capability->kind == CapabilityKind::Mcp)
      called.capability.reset();
  }
  return called;
}

Capability checkedCapability(const NamedCapability& capability, const SessionKey& key) {
  Capability checked{.kind = capability.kind, .name = key.identifier(capability.name)};
  if (!capability.server.empty()) checked.server = key.identifier(capability.server);
  return checked;
}

}  // namespace tacet
