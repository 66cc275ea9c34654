#include "ops/veritio/mapping.h"

#include "hook/call_mapping.h"
#include "hook/change_records.h"
#include "hook/identifiers.h"
#include "ops/text/moment.h"

namespace tacet {
namespace {

using Kind = VeritioEvent::Kind;

constexpr std::string_view kRules = "veritio.1";

std::optional<Hash> hashIn(Json value) {
  constexpr std::string_view kPrefix = "sha256:";
  return value.text().starts_with(kPrefix) ? Hash::parse(value.text().substr(kPrefix.size())) : std::nullopt;
}

std::string repositoryIn(Json repository) {
  const std::string id(repository["id"].text());
  if (repository["provider"].text() == "github") return "github.com/" + id;
  return id.find(':') == std::string::npos ? id : normalisedRemote(id);
}

bool readFiles(Json event, VeritioEvent& read) {
  constexpr std::string_view kOfACall = "evt_filechange__tc_";
  if (const auto id = event["id"].text(); id.starts_with(kOfACall))
    read.callId = id.substr(kOfACall.size() - 3);
  for (const Json file : event["metadata"]["files"].items()) {
    const auto path = hashIn(file["pathHash"]);
    if (!path) return false;
    VeritioEvent::File change{FileAction::Modified, *path, hashIn(file["beforeHash"]),
                              hashIn(file["afterHash"])};
    if (file["action"].text() == "create") change.action = FileAction::Created;
    if (file["action"].text() == "delete") change = {FileAction::Deleted, *path, change.before};
    read.files.push_back(change);
  }
  return !read.files.empty();
}

std::vector<Body> mapChanges(const VeritioEvent& event, const VeritioContext& context,
                             const Recovered& recovered) {
  const LinkKey& key = context.linkKey;
  const auto content = [&key](const std::optional<Hash>& raw) {
    return raw ? std::optional(key.digest(Linkable::Content, *raw)) : std::nullopt;
  };
  // An edit's path is absolute, and a scan's is relative to the repository.
  FilesChanged model{.linkKeyId = key.id(), .source = ChangeSource::Edit, .recovered = recovered};
  if (event.callId.empty()) {
    model.repository = context.repository;
    model.source = ChangeSource::Scan;
  } else {
    model.toolCallId = context.sessionKey.identifier(event.callId);
  }
  std::vector<FileChange> changes;
  for (const VeritioEvent::File& file : event.files) {
    changes.push_back(
        {file.action, content(file.after), content(file.before), key.digest(Linkable::Path, file.path)});
  }
  std::vector<Body> records;
  addChangeRecords(changes, model, records);
  if (auto* gap = std::get_if<Gap>(&records.back())) gap->recovered = recovered;
  return records;
}

}  // namespace

std::optional<VeritioEvent> readVeritioEvent(Json event) {
  const Json metadata = event["metadata"];
  const auto at = parseDateTime(event["occurredAt"].text());
  const auto action = event["action"].text();
  VeritioEvent read{.sessionId = std::string(metadata["sessionId"].text())};
  if (!at || at->ms <= 0 || read.sessionId.empty()) return std::nullopt;
  read.at = *at;
  if (action == SessionStarted::kAction) {
    read.model = metadata["model"]["name"].text();
    read.branch = metadata["branch"].text();
    read.repository = repositoryIn(metadata["repository"]);
    return read;
  }
  if (action == PromptRecorded::kAction) {
    read.kind = Kind::Prompt;
    read.text = hashIn(metadata["promptHash"]);
    return read.text ? std::optional(read) : std::nullopt;
  }
  if (action == ToolCalled::kAction) {
    read.kind = Kind::ToolCall;
    read.callId = event["target"]["id"].text();
    read.tool = metadata["tool"].text();
    read.status = enumNamed<CallStatus>(metadata["status"].text()).value_or(CallStatus::Unknown);
    read.risk = enumNamed<Risk>(metadata["riskSignals"]["operationType"].text());
    read.text = hashIn(metadata["inputHash"]);
    return read.callId.empty() || read.tool.empty() ? std::nullopt : std::optional(read);
  }
  read.kind = Kind::FileChanges;
  return action == FilesChanged::kAction && readFiles(event, read) ? std::optional(read) : std::nullopt;
}

std::optional<VeritioHuman> readVeritioEdge(Json edge) {
  if (edge["relation"].text() != "caused_by" || edge["from"]["type"].text() != "agent_session" ||
      edge["to"]["type"].text() != "actor" || edge["to"]["id"].text().empty()) {
    return std::nullopt;
  }
  return VeritioHuman{std::string(edge["from"]["id"].text()), std::string(edge["to"]["id"].text())};
}

std::vector<Body> mapVeritioEvent(const VeritioEvent& event, const VeritioContext& context) {
  const Recovered recovered{event.at, RecoveredBy::VeritioImport, Identifier::of(kRules)};
  const SessionKey& key = context.sessionKey;
  if (event.kind == Kind::FileChanges) return mapChanges(event, context, recovered);
  if (event.kind == Kind::Prompt) {
    return {PromptRecorded{.prompt = key.digest("prompt", context.now.text(), event.text.value_or(Hash{})),
                           .recovered = recovered}};
  }
  if (event.kind == Kind::ToolCall) {
    CallReport call = describeCall(event.callId, event.tool, Json());
    call.input = event.text;
    call.shell.risk = event.risk;
    call.outcome.status = event.status;
    const ToolNameTrust name = showsThatItsToolExists(call) ? ToolNameTrust::Real : ToolNameTrust::Unproven;
    ToolCalled called = outcomeRecord(call, key.identifier(event.callId), name, key);
    called.recovered = recovered;
    return {std::move(called)};
  }
  SessionStarted start{.actorId = context.actor, .recovered = recovered};
  if (!event.model.empty()) start.model = key.identifier(event.model);
  if (!event.branch.empty()) start.branch = context.linkKey.digest(Linkable::Branch, event.branch);
  if (!event.repository.empty())
    start.repository = context.linkKey.digest(Linkable::Repository, event.repository);
  return {std::move(start)};
}

}  // namespace tacet
