#include "hook/mapping.h"

#include <set>

#include "hook/call_mapping.h"
#include "hook/clients/table.h"
#include "hook/identifiers.h"
#include "store/call_ids.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxInventory = 2048;

class EventMapper {
 public:
  EventMapper(const HookEvent& event, const MappingContext& context) : event_(event), context_(context) {}

  std::vector<Body> map() {
    if (event_.kind == EventKind::Ignored || (event_.mayBeRestated && endIsRecorded())) return {};
    if (startWasMissed()) add(Gap{.reason = GapReason::StartNotSeen});
    if (hidesWork() && !gapIsRecorded()) add(Gap{.reason = GapReason::EventUnread});
    addOwnRecords();
    for (const CallReport& call : event_.calls) mapCall(event_, call, context_, records_);
    if (event_.kind != EventKind::Prompt) addNotifications();
    if (event_.kind == EventKind::SessionStart || event_.kind == EventKind::Prompt) addClient();
    return std::move(records_);
  }

 private:
  void add(Body body) { records_.push_back(std::move(body)); }

  std::optional<Identifier> name(const std::string& text) const {
    return text.empty() ? std::nullopt : std::optional(context_.sessionKey.identifier(text));
  }

  std::optional<Identifier> agentId() const {
    if (event_.agentId.empty()) return std::nullopt;
    return agentIdentifier(event_.agentId, context_.sessionKey);
  }

  /// For a teammate, the client gives the name that the model chose.
  std::optional<Identifier> agentType() const {
    // These clients start no subagent of a type that they do not have.
    if (event_.inAnySession) return event_.subject.empty() ? startedType() : name(event_.subject);
    if (event_.subject.empty()) return std::nullopt;
    const Identifier hidden = context_.sessionKey.hidden(event_.subject);
    const auto namedSo = [&hidden](const Record& record) {
      const auto* request = record.as<ToolRequested>();
      return request != nullptr && request->agentName == hidden;
    };
    const bool chosen = !isRandomId(event_.agentId) || context_.history.newestNaming(hidden, namedSo);
    return chosen ? hidden : name(event_.subject);
  }

  std::optional<Identifier> startedType() const {
    const auto id = agentId();
    if (!id) return std::nullopt;
    const auto start = context_.history.newest(id->text(), Lookback::Far, [](const Record& record) {
      return record.as<SubagentStarted>() != nullptr;
    });
    return start ? start->as<SubagentStarted>()->agentType : std::nullopt;
  }

  /// A start that may be late has until the end of the first turn, which an unknown event may be.
  bool startWasMissed() const {
    if (clientOf(event_.runtime).startMayBeLate) {
      const bool ends = event_.kind == EventKind::Stop || event_.kind == EventKind::StopFailure ||
                        event_.kind == EventKind::SessionEnd || event_.kind == EventKind::Unknown;
      return ends && context_.history.firstTurnLacksStart();
    }
    const bool starts = event_.kind == EventKind::SessionStart && event_.source != StartSource::Compact;
    return !starts && event_.kind != EventKind::Preamble && context_.history.awaitsStart();
  }

  /// Whether the session, the turn or the subagent has done nothing since it last ended.
  bool endIsRecorded() const {
    if (const auto id = agentId(); id && event_.kind == EventKind::SubagentStop) {
      const auto last = context_.history.newest(
          id->text(), Lookback::Recent, [](const Record& record) { return record.recovered() == nullptr; });
      return last && last->as<SubagentStopped>() != nullptr;
    }
    if (event_.kind != EventKind::Stop && event_.kind != EventKind::SessionEnd) return false;
    const auto last = context_.history.newest("", Lookback::Recent, [](const Record& record) {
      return record.recovered() == nullptr &&
             (record.as<SessionStarted>() != nullptr || record.as<PromptRecorded>() != nullptr ||
              record.as<ToolRequested>() != nullptr || record.as<TurnEnded>() != nullptr ||
              record.as<SessionEnded>() != nullptr);
    });
    return last && (last->as<SessionEnded>() != nullptr ||
                    (event_.kind == EventKind::Stop && last->as<TurnEnded>() != nullptr));
  }

  /// An unknown event that bears no client's mark is harmless only where the session's work is being read.
  bool hidesWork() const {
    if (event_.partlyRead) return true;
    if (event_.kind != EventKind::Unknown || event_.runtime != kUnknownClient.runtime) return false;
    return !context_.history.newest("", Lookback::Recent, [](const Record& record) {
      return record.as<PromptRecorded>() != nullptr || record.as<ToolRequested>() != nullptr ||
             record.as<ToolCalled>() != nullptr;
    });
  }

  /// One gap stands for all such events up to the next prompt or start.
  bool gapIsRecorded() const {
    const auto last = context_.history.newest("", Lookback::Recent, [](const Record& record) {
      if (const auto* gap = record.as<Gap>()) return gap->reason == GapReason::EventUnread;
      return record.as<SessionStarted>() != nullptr || record.as<PromptRecorded>() != nullptr;
    });
    return last && last->as<Gap>() != nullptr;
  }

  Digest digest(std::string_view field, const std::optional<Identifier>& call = {}) const {
    return context_.sessionKey.digest(field, call ? call->text() : context_.at.text(),
                                      event_.message.value_or(Hash{}));
  }

  std::optional<Digest> message() const {
    return event_.message ? std::optional(digest("message")) : std::nullopt;
  }

  void addOwnRecords() {
    switch (event_.kind) {
      case EventKind::SessionStart:
        return addStart();
      case EventKind::SessionEnd:
        return add(SessionEnded{event_.endReason});
      case EventKind::Prompt:
        return addPrompt();
      case EventKind::PromptExpansion:
        if (event_.subject.empty() || event_.detail == enumNamed<Detail>("mcp_prompt")) return addObserved();
        return add(SkillTyped{*name(event_.subject)});
      case EventKind::ToolRequest:
      case EventKind::ToolResult:
      case EventKind::ToolFailure:
      case EventKind::ToolBatch:
        return;
      case EventKind::Stop:
      case EventKind::StopFailure:
        return addTurnEnd();
      case EventKind::SubagentStart:
        return add(SubagentStarted{agentId(), agentType()});
      case EventKind::SubagentStop:
        return add(SubagentStopped{agentId(), agentType(), message(), event_.stopHookActive});
      default:
        return addObserved();
    }
  }

  void addStart() {
    add(SessionStarted{.actorId = context_.actor,
                       .branch = context_.observed.branch,
                       .model = name(modelSpelling(event_.model)),
                       .repository = context_.observed.repository,
                       .source = event_.source});
    const std::size_t kept = std::min(event_.inventory.size(), kMaxInventory);
    for (std::size_t i = 0; i < kept; ++i) {
      if (i % kMaxListItems == 0) add(CapabilitiesListed{});
      std::get<CapabilitiesListed>(records_.back())
          .capabilities.push_back(checkedCapability(event_.inventory[i], context_.sessionKey));
    }
    if (const auto left = static_cast<Count>(event_.inventory.size() - kept); left > 0) {
      add(Gap{.count = left, .reason = GapReason::InventoryTooLong});
    }
  }

  void addClient() {
    const ClientIdentified client{.model = name(modelSpelling(event_.chosenModel)),
                                  .version = name(event_.clientVersion)};
    if (!client.model && !client.version) return;
    const auto last = context_.history.newest(
        ClientIdentified::kAction, Lookback::Far,
        [](const Record& record) { return record.as<ClientIdentified>() != nullptr; });
    const auto* known = last ? last->as<ClientIdentified>() : nullptr;
    if (known == nullptr || known->model != client.model || known->version != client.version) add(client);
  }

  void addPrompt() {
    if (event_.notifications.empty()) add(PromptRecorded{event_.mode, event_.origin, digest("prompt")});
    addNotifications();
  }

  void addNotifications() {
    for (const TaskNotification& notification : event_.notifications) {
      // These values come out of prompt text, so they are kept only for a call that this log knows.
      const auto call = callBehind(notification);
      if (!call && event_.kind != EventKind::Prompt) continue;
      add(TaskNotified{.exitCode = call ? notification.exitCode : std::nullopt,
                       .message = digest("message", call),
                       .status = notification.status,
                       .toolCallId = call});
    }
  }

  /// The task's id comes first, since several calls can have had the call's.
  std::optional<Identifier> callBehind(const TaskNotification& notification) const {
    std::optional<Identifier> call;
    if (!notification.taskId.empty()) {
      const Identifier task = taskIdentifier(notification.taskId, context_.sessionKey);
      context_.history.newestNaming(task, [&](const Record& record) {
        const auto* called = record.as<ToolCalled>();
        if (called != nullptr && called->taskId == task) call = called->toolCallId;
        return call.has_value();
      });
    }
    if (call || notification.toolCallId.empty()) return call;
    const Identifier id = callIdentifier(notification.toolCallId, context_.sessionKey);
    const auto consider = [&](const auto* body) {
      if (body != nullptr && firstCallId(body->toolCallId) == id.text()) call = body->toolCallId;
    };
    context_.history.newestNaming(id, [&](const Record& record) {
      consider(record.as<ToolRequested>());
      consider(record.as<ToolCalled>());
      return call.has_value();
    });
    return call;
  }

  void addTurnEnd() {
    TurnEnded turn{.backgroundTasks = event_.backgroundTasks,
                   .message = message(),
                   .mode = event_.mode,
                   .model = name(modelSpelling(event_.model)),
                   .stopHookActive = event_.stopHookActive};
    if (event_.kind == EventKind::StopFailure) turn.error = event_.detail.value_or(Detail::Other);
    add(std::move(turn));
  }

  void addObserved() {
    const bool madeUp = event_.partlyRead && !event_.subject.empty() && !traitsOf(event_.subject).builtIn;
    EventObserved seen{.agentId = agentId(),
                       .detail = event_.detail,
                       .event = context_.sessionKey.identifier(event_.name),
                       .message = message(),
                       .mode = event_.mode,
                       .name = madeUp ? context_.sessionKey.hidden(event_.subject) : name(event_.subject),
                       .risk = event_.risk};
    if (event_.mentionedCall) addReview(seen, *event_.mentionedCall);
    if (event_.mentionedCall && event_.asksPermission) seen.toolCallId = callAskedFor(*event_.mentionedCall);
    add(std::move(seen));
  }

  /// The turn's only request that awaits its outcome and has this id, or else this agent, tool and input.
  std::optional<Identifier> callAskedFor(const CallReport& call) const {
    const SessionKey& key = context_.sessionKey;
    const auto fits = [&](const ToolRequested& request) {
      if (!call.id.empty()) return firstCallId(request.toolCallId) == callIdentifier(call.id, key).text();
      return request.agentId == agentId() && namesTool(request.tool, call.tool, key) && request.input &&
             request.input == callDigest("input", request.toolCallId, call.input, key);
    };
    std::set<Identifier> answered;
    std::set<Identifier> open;
    context_.history.newest("", Lookback::Recent, [&](const Record& record) {
      if (const auto* called = record.as<ToolCalled>()) answered.insert(called->toolCallId);
      const auto* request = record.as<ToolRequested>();
      if (request != nullptr && !answered.contains(request->toolCallId) && fits(*request))
        open.insert(request->toolCallId);
      return record.as<PromptRecorded>() != nullptr && record.recovered() == nullptr;
    });
    return open.size() == 1 ? std::optional(*open.begin()) : std::nullopt;
  }

  const HookEvent& event_;
  const MappingContext& context_;
  std::vector<Body> records_;
};

}  // namespace

std::vector<Body> mapEvent(const HookEvent& event, const MappingContext& context) {
  return EventMapper(event, context).map();
}

}  // namespace tacet
