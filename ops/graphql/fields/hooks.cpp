#include "hook/event_types.h"
#include "ops/graphql/content.h"
#include "ops/graphql/fields/arguments.h"
#include "ops/graphql/fields/fields.h"

namespace tacet::graphql {
namespace {

using Hook = std::shared_ptr<const ListedEvent>;

/// What only one kind of record says.
Data::Members ownFields(const Record& record) {
  if (const auto* start = record.as<SessionStarted>()) return {{"source", start->source}};
  if (const auto* end = record.as<SessionEnded>()) return {{"reason", end->reason}};
  if (const auto* prompt = record.as<PromptRecorded>()) return {{"permissionMode", prompt->mode}};
  if (const auto* request = record.as<ToolRequested>())
    return {{"permissionMode", request->mode}, {"risk", request->risk}};
  if (const auto* called = record.as<ToolCalled>()) return {{"exitCode", called->exitCode}};
  if (const auto* notice = record.as<TaskNotified>()) return {{"exitCode", notice->exitCode}};
  if (const auto* started = record.as<SubagentStarted>()) return {{"agentType", started->agentType}};
  if (const auto* stopped = record.as<SubagentStopped>())
    return {{"agentType", stopped->agentType}, {"stopHookActive", stopped->stopHookActive}};
  if (const auto* turn = record.as<TurnEnded>())
    return {{"permissionMode", turn->mode}, {"stopHookActive", turn->stopHookActive}, {"error", turn->error}};
  const auto* observed = record.as<EventObserved>();
  if (observed == nullptr) return {};
  // `source` and `reason` have the names of the payload's members.
  const EventType& type = eventTypeNamed(observed->event.text());
  return {{"permissionMode", observed->mode},
          {"risk", observed->risk},
          {type.detailKey, observed->detail},
          {"toolName", type.nameKey == "tool_name" ? observed->name : std::nullopt}};
}

using Reading = Data (*)(const SessionContent&, const ListedEvent&, Budget&);

Data member(const Passage* passage, const std::string Passage::*text) {
  return passage == nullptr || (passage->*text).empty() ? Data() : passage->*text;
}

Data readPrompt(const SessionContent& content, const ListedEvent& hook, Budget& /*budget*/) {
  return member(content.prompt(hook.record), &Passage::text);
}

Data readInput(const SessionContent& content, const ListedEvent& hook, Budget& /*budget*/) {
  return member(content.call(hook.record), &Passage::json);
}

Data readParsedInput(const SessionContent& content, const ListedEvent& hook, Budget& budget) {
  const Passage* call = content.call(hook.record);
  if (call == nullptr || call->json.empty()) return {};
  budget.spend(std::ssize(call->json) / 64);
  return describeInput(call->tool, call->json);
}

Data readResponse(const SessionContent& content, const ListedEvent& hook, Budget& /*budget*/) {
  return member(content.result(hook.record), &Passage::json);
}

Data readSavedResponse(const SessionContent& content, const ListedEvent& hook, Budget& budget) {
  const Passage* result = content.result(hook.record);
  return result == nullptr ? Data() : content.savedOutput(*result, budget);
}

Data readError(const SessionContent& content, const ListedEvent& hook, Budget& /*budget*/) {
  return hook.status >= CallStatus::Failed ? member(content.result(hook.record), &Passage::text) : Data();
}

Data readReply(const SessionContent& content, const ListedEvent& hook, Budget& budget) {
  return member(content.lastReply(hook.record, budget), &Passage::text);
}

Data readFolder(const SessionContent& content, const ListedEvent& hook, Budget& /*budget*/) {
  const Passage* passage = callIdOf(hook.record) ? content.call(hook.record) : content.prompt(hook.record);
  const std::string& folder = passage == nullptr ? content.threads().front().cwd : passage->cwd;
  return folder.empty() ? Data() : folder;
}

Data readPath(const SessionContent& content, const ListedEvent& /*hook*/, Budget& /*budget*/) {
  return content.threads().front().path;
}

Data fromContent(RequestContext& context, const Hook& hook, Reading read) {
  return lazy([&context, hook, read] {
    const auto content = context.content(hook->file);
    return content ? read(*content, *hook, context.budget()) : Data();
  });
}

/// The fields of both `Hook` and `ToolError`. Of two with one name, the first counts.
Data hookFields(RequestContext& context, const Hook& hook) {
  context.budget().spend(kObjectCost);
  const Record& record = hook->record;
  const Data error = fromContent(context, hook, readError);
  const Data input = fromContent(context, hook, readInput);
  Data::Members members = ownFields(record);
  std::erase_if(members, [](const auto& own) { return own.second.isNull(); });
  members.insert(members.end(), {{"id", record.log.text() + ":" + std::to_string(record.seq)},
                                 {"sessionId", hook->file.id},
                                 {"session", describeSession(context, context.sessionOf(hook->file))},
                                 {"eventType", hookTypeOf(*hook)},
                                 {"recordedAt", record.occurredAt()},
                                 {"recovered", record.recovered() != nullptr},
                                 {"toolName", hook->tool},
                                 {"toolUseId", callIdOf(record)},
                                 {"callSeq", hook->callSeq},
                                 {"status", hook->status},
                                 {"risk", hook->risk},
                                 {"reasons", listOf(hook->reasons, std::identity())},
                                 {"labels", listOf(hook->labels, std::identity())},
                                 {"mode", hook->mode},
                                 {"asked", hook->asked ? Data(true) : Data()},
                                 {"durationMs", hook->durationMs},
                                 {"error", error},
                                 {"errorMessage", error},
                                 {"toolInput", input},
                                 {"input", input},
                                 {"cwd", fromContent(context, hook, readFolder)},
                                 {"transcriptPath", fromContent(context, hook, readPath)},
                                 {"prompt", fromContent(context, hook, readPrompt)},
                                 {"parsedInput", fromContent(context, hook, readParsedInput)},
                                 {"toolResponse", fromContent(context, hook, readResponse)},
                                 {"toolResponseFull", fromContent(context, hook, readSavedResponse)},
                                 {"lastAssistantMessage", fromContent(context, hook, readReply)}});
  return Data(std::move(members));
}

Data describeHooks(RequestContext& context, const HookChoice& choice, const EventPage& page) {
  return listOf(listHooks(context, choice, page), std::bind_front(describeHook, std::ref(context)));
}

}  // namespace

Data describeHook(RequestContext& context, const ListedEvent& hook) {
  return lazy(
      [&context, kept = std::make_shared<const ListedEvent>(hook)] { return hookFields(context, kept); });
}

Data hooksField(RequestContext& context, const HookChoice& among) {
  return withArguments([&context, among](const Data& arguments) {
    return describeHooks(context, choiceFrom(context, arguments["filter"], among),
                         {orderFrom(arguments), sizeFrom(arguments), offsetFrom(arguments)});
  });
}

Data describeErrors(RequestContext& context, HookChoice among, const EventPage& page) {
  among.onlyErrors = true;
  return describeHooks(context, among, page);
}

Data describeConnection(RequestContext& context, const Data& arguments) {
  const HookChoice choice = choiceFrom(context, arguments["filter"], choiceFrom(context, arguments));
  const Count size = sizeFrom(arguments, "first");
  const auto after = cursorFrom(arguments);
  std::vector<ListedEvent> hooks = listHooks(context, choice, {orderFrom(arguments), size + 1, 0, after});
  const bool more = std::ssize(hooks) > size;
  if (more) hooks.pop_back();
  const auto describeEdge = [&context](const ListedEvent& hook) {
    return object({{"node", describeHook(context, hook)}, {"cursor", cursorText(hook.cursor)}});
  };
  const Data pageInfo = object({{"hasNextPage", more},
                                {"hasPreviousPage", after.has_value()},
                                {"startCursor", hooks.empty() ? Data() : cursorText(hooks.front().cursor)},
                                {"endCursor", hooks.empty() ? Data() : cursorText(hooks.back().cursor)}});
  return object({{"edges", listOf(hooks, describeEdge)},
                 {"pageInfo", pageInfo},
                 {"totalCount", lazy([&context, choice] { return Data(countHooks(context, choice)); })}});
}

}  // namespace tacet::graphql
