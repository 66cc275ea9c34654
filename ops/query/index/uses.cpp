#include "ops/query/index/uses.h"

#include "hook/tools.h"

namespace tacet {
namespace {

void extend(Use& use, const Position& position, Count times) {
  if (std::pair(position.at, position.seq) < std::pair(use.first.at, use.first.seq)) use.first = position;
  use.lastAt = std::max(use.lastAt, position.at);
  use.count += times;
}

}  // namespace

std::optional<Identifier> mcpServerOf(const ToolCall& call) {
  if (call.capability && call.capability->server) return call.capability->server;
  if (call.category != Category::Mcp) return std::nullopt;
  // Only an outcome names the server, and a call may have none.
  const auto named = capabilityOf(call.tool.text());
  const auto server = named ? Identifier::parse(named->server) : std::nullopt;
  return server ? *server : Identifier::of(kUnknownName);
}

bool predatesReasons(const ToolCall& call, const Session& session) {
  if (call.routine || !call.reasons.empty() || !call.labels.empty()) return false;
  if (call.risk >= Risk::Config) return true;
  // Every release that gives reasons also names the session's key.
  const bool early = session.header && !session.header->sessionKeyId;
  return (early || call.recoveredBy == RecoveredBy::VeritioImport) &&
         (call.category == Category::Shell || call.category == Category::File ||
          call.category == Category::Search);
}

Use& UseCollector::note(UseKind kind, std::string_view name, const Position& position, Count times) {
  const auto [entry, isNew] = uses_.try_emplace({kind, std::string(name)});
  Use& use = entry->second;
  if (isNew) use = {kind, Identifier::of(name), {}, position, position.at};
  extend(use, position, times);
  return use;
}

/// A record that is neither a prompt nor a call counts only if it is the first to show its mode.
void UseCollector::noteMode(const std::optional<PermissionMode>& mode, const Position& position) {
  if (mode && !uses_.contains({UseKind::Mode, std::string(nameOf(*mode))}))
    note(UseKind::Mode, nameOf(*mode), position);
}

void UseCollector::add(const Record& record) {
  const Position position{record.seq, record.occurredAt()};
  if (const auto* request = record.as<ToolRequested>(); request != nullptr && request->mode) {
    note(UseKind::Mode, nameOf(*request->mode), position, 0);
  } else if (const auto* called = record.as<ToolCalled>(); called != nullptr && called->mode) {
    note(UseKind::Mode, nameOf(*called->mode), position, 0);
  } else if (const auto* opened = record.as<LogOpened>()) {
    actors_[record.seq] = opened->actorId;
  } else if (const auto* started = record.as<SessionStarted>()) {
    actors_[record.seq] = started->actorId;
  } else if (const auto* client = record.as<ClientIdentified>(); client != nullptr && client->version) {
    note(UseKind::Version, client->version->text(), position);
  } else if (const auto* prompt = record.as<PromptRecorded>(); prompt != nullptr && prompt->mode) {
    note(UseKind::Mode, nameOf(*prompt->mode), position);
  } else if (const auto* skill = record.as<SkillTyped>()) {
    note(UseKind::Skill, skill->name.text(), position);
  } else if (const auto* agent = record.as<SubagentStarted>(); agent != nullptr && agent->agentType) {
    note(UseKind::Subagent, agent->agentType->text(), position);
  } else if (const auto* ended = record.as<TurnEnded>()) {
    turnEnded_ = true;
    noteMode(ended->mode, position);
    if (ended->model) note(UseKind::Model, ended->model->text(), position);
  } else if (const auto* seen = record.as<EventObserved>()) {
    noteMode(seen->mode, position);
    if (seen->risk) requests_[record.seq] = {position, *seen};
  }
}

void UseCollector::noteCall(const ToolCall& call, const Session& session) {
  const auto tally = [&](UseKind kind, std::string_view name) {
    ++note(kind, name, call.position).endings.at(static_cast<std::size_t>(call.status));
  };
  if (call.mode) tally(UseKind::Mode, nameOf(*call.mode));
  if (const auto server = mcpServerOf(call)) tally(UseKind::McpServer, server->text());
  // The name of one that never started may be made up, and is digested.
  if (call.capability && (call.status == CallStatus::Succeeded || !call.capability->name.digested())) {
    if (call.capability->kind == CapabilityKind::Skill) tally(UseKind::Skill, call.capability->name.text());
    if (call.capability->kind == CapabilityKind::Agent)
      tally(UseKind::Subagent, call.capability->name.text());
  }
  for (const CallReason reason : call.reasons) tally(UseKind::Reason, nameOf(reason));
  for (const Identifier& label : call.labels) tally(UseKind::Reason, label.text());
  if (!predatesReasons(call, session)) return;
  const bool sudo = std::ranges::any_of(call.programs, [](Program each) { return nameOf(each) == "sudo"; });
  if (sudo) tally(UseKind::Reason, nameOf(CallReason::PrivilegeRaised));
  if (call.risk == Risk::Destructive || (call.risk == Risk::Permission && !sudo))
    tally(UseKind::Class, nameOf(*call.risk));
}

void UseCollector::noteClientAndModels(const Session& session) {
  const Count work = session.prompts + calls_;
  const auto throughout = [&](UseKind kind, std::string_view name) {
    note(kind, name, {1, session.startedAt}, std::max<Count>(1, work)).lastAt = session.lastSeenAt;
  };
  const auto runtime = session.header ? session.header->runtime : std::nullopt;
  throughout(UseKind::Client, runtime ? nameOf(*runtime) : kUnknownName);
  if (const auto& version = session.clientVersion) {
    note(UseKind::Version, version->text(), {session.records, session.lastSeenAt}, 0);
  } else {
    throughout(UseKind::Version, kUnknownName);
  }
  for (const auto& [model, position] : session.models) {
    Use& use = note(UseKind::Model, model.text(), position);
    if (model == session.model) use.lastAt = std::max(use.lastAt, session.lastSeenAt);
  }
  for (const auto& [model, responses] : responses_) {
    if (!session.models.contains(model)) continue;
    Use& use = note(UseKind::Model, model.text(), responses.first, responses.count);
    use.lastAt = std::max(use.lastAt, responses.lastAt);
  }
  if (!session.models.empty() || work == 0) return;
  throughout(UseKind::Model, kUnknownName);
  if (!turnEnded_ && !session.ended && !session.imported) throughout(UseKind::AwaitedModel, kUnknownName);
}

void UseCollector::count(const Session& part, const Session& soFar) {
  calls_ += std::ssize(part.toolCalls);
  for (const ToolCall& call : part.toolCalls) noteCall(call, soFar);
  for (const auto& [position, usage] : part.responses) {
    if (!usage.model || usage.inherited) continue;
    extend(responses_.try_emplace(*usage.model, Use{.first = position, .lastAt = position.at}).first->second,
           position, 1);
  }
  std::erase_if(requests_,
                [&soFar](const auto& request) { return !soFar.risksAskedFor.contains(request.first); });
}

std::vector<Use> UseCollector::finish(const Session& session, const SessionFile& file) {
  for (const auto& [seq, request] : requests_) {
    const auto& [position, seen] = request;
    noteCall({.position = position,
              .risk = seen.risk,
              .reasons = seen.reasons,
              .labels = seen.labels,
              .routine = seen.routine == true},
             session);
  }
  noteClientAndModels(session);
  if (file.from && file.from->actor) actors_.clear();
  std::vector<Use> uses;
  uses.reserve(uses_.size());
  for (auto& [key, use] : uses_) {
    const auto later = actors_.upper_bound(use.first.seq);
    use.actorId = later == actors_.begin() ? session.actorId : std::prev(later)->second;
    uses.push_back(std::move(use));
  }
  return uses;
}

}  // namespace tacet
