// Every public declaration in the headers of release 0.1.0, generated from Clang's syntax tree of them.
// It is a record of that release: when a line fails, mend the header.

#include "config/config_file.h"
namespace tacet::released {
static_assert(sizeof(ConfigFile) > 0);
FIELD(ConfigFile::path, std::string);
FIELD(ConfigFile::values, std::map<std::string, std::string, std::less<>>);
FIELD(ConfigFile::error, std::string);
AGGREGATE(ConfigFile, std::string, std::map<std::string, std::string, std::less<>>, std::string);
FUNCTION(readConfigFile, ConfigFile (const std::string&));
}

#include "config/settings.h"
namespace tacet::released {
CONSTANT(kDefaultActorId, const std::string_view);
CONSTANT(kManagedConfigFile, const std::string_view);
static_assert(sizeof(SettingOrigin) > 0);
FIELD(SettingOrigin::key, std::string);
FIELD(SettingOrigin::value, std::string);
FIELD(SettingOrigin::origin, std::string);
AGGREGATE(SettingOrigin, std::string, std::string, std::string);
static_assert(sizeof(SettingProblem) > 0);
VALUE(SettingProblem::Area::Capture);
VALUE(SettingProblem::Area::Delivery);
FIELD(SettingProblem::area, SettingProblem::Area);
FIELD(SettingProblem::message, std::string);
FIELD(SettingProblem::target, std::string);
AGGREGATE(SettingProblem, SettingProblem::Area, std::string, std::string);
CONSTANT(kIngestTarget, const std::string_view);
static_assert(sizeof(TargetSettings) > 0);
FIELD(TargetSettings::name, std::string);
FIELD(TargetSettings::url, std::string);
FIELD(TargetSettings::key, std::string);
FIELD(TargetSettings::user, std::string);
FIELD(TargetSettings::organization, std::string);
FIELD(TargetSettings::table, std::string);
FIELD(TargetSettings::caFile, std::string);
FIELD(TargetSettings::allowHttp, bool);
FIELD(TargetSettings::timeoutMs, std::int64_t);
FIELD(TargetSettings::hardBatches, std::int64_t);
FIELD(TargetSettings::hardBytes, std::int64_t);
FIELD(TargetSettings::configured, bool);
FIELD(TargetSettings::active, bool);
METHOD(TargetSettings, takesMachines, bool () const);
AGGREGATE(TargetSettings, std::string, std::string, std::string, std::string, std::string, std::string, std::string, bool, std::int64_t, std::int64_t, std::int64_t, bool, bool);
static_assert(sizeof(Settings) > 0);
FIELD(Settings::dir, std::string);
FIELD(Settings::tenantId, std::string);
FIELD(Settings::actorId, std::string);
FIELD(Settings::agentActorId, std::string);
FIELD(Settings::environment, std::string);
FIELD(Settings::workspaceId, std::string);
FIELD(Settings::activityEpisodeId, std::string);
FIELD(Settings::sharedLinkKey, std::string);
FIELD(Settings::traceDir, std::string);
FIELD(Settings::traceName, std::string);
FIELD(Settings::scanTimeoutMs, std::int64_t);
FIELD(Settings::retentionMinDays, std::int64_t);
FIELD(Settings::background, bool);
FIELD(Settings::contentAccess, bool);
FIELD(Settings::claudeRoot, std::string);
FIELD(Settings::codexRoot, std::string);
FIELD(Settings::hermesRoot, std::string);
FIELD(Settings::ingest, TargetSettings);
FIELD(Settings::clickhouse, TargetSettings);
FIELD(Settings::loki, TargetSettings);
FIELD(Settings::otlp, TargetSettings);
FIELD(Settings::witnessKey, std::string);
FIELD(Settings::witnessUrl, std::string);
FIELD(Settings::origins, std::vector<SettingOrigin>);
FIELD(Settings::problems, std::vector<SettingProblem>);
METHOD(Settings, targets, std::vector<const TargetSettings*> () const);
METHOD(Settings, configuredTargets, std::vector<const TargetSettings*> () const);
METHOD(Settings, activeTargets, std::vector<const TargetSettings*> () const);
METHOD(Settings, problemOf, std::string (const TargetSettings&) const);
AGGREGATE(Settings, std::string, std::string, std::string, std::string, std::string, std::string, std::string, std::string, std::string, std::string, std::int64_t, std::int64_t, bool, bool, std::string, std::string, std::string, TargetSettings, TargetSettings, TargetSettings, TargetSettings, std::string, std::string, std::vector<SettingOrigin>, std::vector<SettingProblem>);
static_assert(std::same_as<Environment, std::function<std::optional<std::string> (const std::string&)>>);
FUNCTION(processVariable, std::optional<std::string> (const std::string&));
FUNCTION(loadSettings, Settings (const Environment&, std::string_view));
CALL(loadSettings, );
FUNCTION(settingVariables, std::vector<std::string> ());
}

#include "config/delivery.h"
namespace tacet::released {
FUNCTION(variableFor, std::string (std::string_view));
FUNCTION(decideDelivery, void (Settings&));
}

#include "config/endpoint.h"
namespace tacet::released {
static_assert(sizeof(Endpoint) > 0);
FIELD(Endpoint::encrypted, bool);
FIELD(Endpoint::loopback, bool);
AGGREGATE(Endpoint, bool, bool);
FUNCTION(inspectUrl, std::optional<Endpoint> (std::string_view));
}

#include "config/joining.h"
namespace tacet::released {
TEMPLATE(joined);
FUNCTION(shellQuoted, std::string (std::string_view));
}

#include "config/login_name.h"
namespace tacet::released {
FUNCTION(loginName, std::string (const Environment&));
}

#include "config/secret_file.h"
namespace tacet::released {
FUNCTION(readSecretFile, std::optional<std::string> (const std::string&));
}

#include "config/text.h"
namespace tacet::released {
FUNCTION(trimmed, std::string_view (std::string_view));
FUNCTION(withoutBom, std::string_view (std::string_view));
FUNCTION(lowercased, std::string (std::string_view));
FUNCTION(contains, bool (std::string_view, std::string_view));
FUNCTION(takeUntil, std::string_view (std::string_view&, char));
FUNCTION(split, std::vector<std::string_view> (std::string_view, char));
FUNCTION(parseInteger, std::optional<std::int64_t> (std::string_view));
}

#include "config/version.h"
namespace tacet::released {
FUNCTION(version, std::string_view ());
}

#include "hook/event_types.h"
namespace tacet::released {
VALUE(EventKind::SessionStart);
VALUE(EventKind::SessionEnd);
VALUE(EventKind::Prompt);
VALUE(EventKind::PromptExpansion);
VALUE(EventKind::ToolRequest);
VALUE(EventKind::ToolResult);
VALUE(EventKind::ToolFailure);
VALUE(EventKind::ToolBatch);
VALUE(EventKind::ToolDenied);
VALUE(EventKind::Stop);
VALUE(EventKind::StopFailure);
VALUE(EventKind::Interrupt);
VALUE(EventKind::SubagentStart);
VALUE(EventKind::SubagentStop);
VALUE(EventKind::CwdChanged);
VALUE(EventKind::Minor);
VALUE(EventKind::Preamble);
VALUE(EventKind::Unknown);
VALUE(EventKind::Ignored);
static_assert(sizeof(EventType) > 0);
FIELD(EventType::name, std::string_view);
FIELD(EventType::kind, EventKind);
FIELD(EventType::timeoutSeconds, int);
FIELD(EventType::messageKey, std::string_view);
FIELD(EventType::detailKey, std::string_view);
FIELD(EventType::nameKey, std::string_view);
AGGREGATE(EventType, std::string_view, EventKind, int, std::string_view, std::string_view, std::string_view);
FUNCTION(eventTypes, std::span<const EventType> ());
FUNCTION(eventTypeNamed, const EventType&(std::string_view));
}

#include "store/error.h"
namespace tacet::released {
static_assert(sizeof(Error) > 0);
static_assert(std::derived_from<Error, std::runtime_error>);
VALUE(Error::Kind::Failed);
VALUE(Error::Kind::Usage);
CONSTRUCTOR(Error, const std::string&, Error::Kind);
CONSTRUCTOR(Error, const std::string&);
METHOD(Error, kind, Error::Kind () const);
}

#include "store/sha256.h"
namespace tacet::released {
static_assert(sizeof(Hash) > 0);
FIELD(Hash::bytes, std::array<std::uint8_t, 32>);
FUNCTION(Hash::parse, std::optional<Hash> (std::string_view));
METHOD(Hash, text, std::string () const);
METHOD(Hash, view, std::string_view () const);
static_assert(std::three_way_comparable<Hash>);
static_assert(sizeof(Sha256) > 0);
CONSTRUCTOR(Sha256);
METHOD(Sha256, add, Sha256&(std::string_view));
METHOD(Sha256, finish, Hash ());
FUNCTION(sha256, Hash (std::string_view));
FUNCTION(hmacSha256, Hash (std::string_view, std::initializer_list<std::string_view>));
FUNCTION(leafHash, Hash (std::string_view));
}

#include "store/json.h"
namespace tacet::released {
CONSTANT(kMaxJsonDepth, const std::size_t);
CONSTANT(kMaxJsonValues, const std::size_t);
static_assert(sizeof(JsonError) > 0);
static_assert(std::derived_from<JsonError, Error>);
VALUE(JsonError::Cause::Syntax);
VALUE(JsonError::Cause::TooDeep);
VALUE(JsonError::Cause::TooManyValues);
CONSTRUCTOR(JsonError, JsonError::Cause, const std::string&);
METHOD(JsonError, cause, JsonError::Cause () const);
static_assert(sizeof(Json) > 0);
CONSTRUCTOR(Json);
METHOD(Json, operator[], Json (std::string_view) const);
METHOD(Json, at, Json (std::size_t) const);
METHOD(Json, firstOf, Json (std::initializer_list<std::string_view>) const);
METHOD(Json, given, bool () const);
METHOD(Json, present, bool () const);
METHOD(Json, isObject, bool () const);
METHOD(Json, isArray, bool () const);
METHOD(Json, string, std::optional<std::string_view> () const);
METHOD(Json, text, std::string_view () const);
METHOD(Json, boolean, std::optional<bool> () const);
METHOD(Json, number, std::optional<double> () const);
METHOD(Json, integer, std::optional<std::int64_t> () const);
METHOD(Json, items, std::vector<Json> () const);
METHOD(Json, members, std::vector<std::pair<std::string_view, Json>> () const);
METHOD(Json, canonical, std::string () const);
METHOD(Json, contentHash, Hash () const);
static_assert(sizeof(JsonDocument) > 0);
CONSTRUCTOR(JsonDocument, std::string);
FUNCTION(JsonDocument::tryParse, std::optional<JsonDocument> (std::string));
METHOD(JsonDocument, root, Json () const);
METHOD(JsonDocument, operator[], Json (std::string_view) const);
}

#include "store/enum_names.h"
namespace tacet::released {
TEMPLATE(NamedEnum);
TEMPLATE(nameList);
TEMPLATE(kNames);
TEMPLATE(nameOf);
TEMPLATE(enumNamed);
}

#include "store/risk.h"
namespace tacet::released {
VALUE(Risk::Create);
VALUE(Risk::Update);
VALUE(Risk::Config);
VALUE(Risk::Permission);
VALUE(Risk::Delete);
VALUE(Risk::Destructive);
CALL(namesOf, Risk);
FUNCTION(reversibilityOf, std::string_view (Risk));
VALUE(Criticality::Sandbox);
VALUE(Criticality::Development);
VALUE(Criticality::Staging);
VALUE(Criticality::Production);
CALL(namesOf, Criticality);
CALL(namesOf, Program);
}

#include "store/timestamp.h"
namespace tacet::released {
CONSTANT(kDayMs, const std::int64_t);
static_assert(sizeof(Timestamp) > 0);
FIELD(Timestamp::ms, std::int64_t);
FUNCTION(Timestamp::now, Timestamp ());
FUNCTION(Timestamp::parse, std::optional<Timestamp> (std::string_view));
METHOD(Timestamp, text, std::string () const);
static_assert(std::three_way_comparable<Timestamp>);
}

#include "store/values.h"
namespace tacet::released {
static_assert(sizeof(Digest) > 0);
FIELD(Digest::value, Hash);
FUNCTION(Digest::parse, std::optional<Digest> (std::string_view));
METHOD(Digest, text, std::string () const);
static_assert(std::three_way_comparable<Digest>);
static_assert(sizeof(Identifier) > 0);
CONSTRUCTOR(Identifier);
CONSTRUCTOR(Identifier, const Digest&);
FUNCTION(Identifier::parse, std::optional<Identifier> (std::string_view));
FUNCTION(Identifier::of, Identifier (std::string_view));
METHOD(Identifier, text, const std::string&() const);
METHOD(Identifier, digested, bool () const);
static_assert(std::three_way_comparable<Identifier>);
static_assert(sizeof(CommitId) > 0);
FUNCTION(CommitId::parse, std::optional<CommitId> (std::string_view));
METHOD(CommitId, text, const std::string&() const);
static_assert(std::three_way_comparable<CommitId>);
static_assert(sizeof(Reason) > 0);
FUNCTION(Reason::parse, std::optional<Reason> (std::string_view));
METHOD(Reason, text, const std::string&() const);
}

#include "store/vocabulary.h"
namespace tacet::released {
VALUE(Runtime::ClaudeCode);
VALUE(Runtime::Codex);
VALUE(Runtime::Cursor);
VALUE(Runtime::Hermes);
CALL(namesOf, Runtime);
VALUE(StartSource::Other);
VALUE(StartSource::Startup);
VALUE(StartSource::Resume);
VALUE(StartSource::Clear);
VALUE(StartSource::Compact);
VALUE(StartSource::Fork);
CALL(namesOf, StartSource);
VALUE(EndReason::Other);
VALUE(EndReason::Clear);
VALUE(EndReason::Resume);
VALUE(EndReason::Logout);
VALUE(EndReason::PromptInputExit);
VALUE(EndReason::BypassDisabled);
CALL(namesOf, EndReason);
VALUE(PermissionMode::Other);
VALUE(PermissionMode::Default);
VALUE(PermissionMode::Manual);
VALUE(PermissionMode::Plan);
VALUE(PermissionMode::AcceptEdits);
VALUE(PermissionMode::Auto);
VALUE(PermissionMode::DontAsk);
VALUE(PermissionMode::Bypass);
CALL(namesOf, PermissionMode);
VALUE(PromptOrigin::Other);
VALUE(PromptOrigin::User);
VALUE(PromptOrigin::Sdk);
VALUE(PromptOrigin::System);
VALUE(PromptOrigin::LoopWakeup);
VALUE(PromptOrigin::ScheduleWakeup);
VALUE(PromptOrigin::PollEvent);
CALL(namesOf, PromptOrigin);
VALUE(Category::Other);
VALUE(Category::Shell);
VALUE(Category::File);
VALUE(Category::Search);
VALUE(Category::Web);
VALUE(Category::Mcp);
VALUE(Category::Agent);
VALUE(Category::Skill);
VALUE(Category::Task);
VALUE(Category::Interaction);
CALL(namesOf, Category);
VALUE(CallStatus::Unknown);
VALUE(CallStatus::Succeeded);
VALUE(CallStatus::Failed);
VALUE(CallStatus::Refused);
CALL(namesOf, CallStatus);
CALL(namesOf, ConnectionLoss);
VALUE(CapabilityKind::Other);
VALUE(CapabilityKind::Mcp);
VALUE(CapabilityKind::Skill);
VALUE(CapabilityKind::Agent);
CALL(namesOf, CapabilityKind);
VALUE(Detail::Other);
CALL(namesOf, Detail);
VALUE(FileState::Absent);
VALUE(FileState::Present);
VALUE(FileState::Unread);
CALL(namesOf, FileState);
VALUE(FileAction::Created);
VALUE(FileAction::Modified);
VALUE(FileAction::Deleted);
CALL(namesOf, FileAction);
VALUE(ChangeSource::Edit);
VALUE(ChangeSource::Scan);
CALL(namesOf, ChangeSource);
VALUE(RecoveredBy::Reconcile);
VALUE(RecoveredBy::Import);
VALUE(RecoveredBy::VeritioImport);
CALL(namesOf, RecoveredBy);
VALUE(GapReason::InputEmpty);
VALUE(GapReason::InputNotJson);
VALUE(GapReason::InputWronglyTyped);
VALUE(GapReason::InputTooLarge);
VALUE(GapReason::InputTooDeep);
VALUE(GapReason::InputNotClosed);
VALUE(GapReason::TornTail);
VALUE(GapReason::StartNotSeen);
VALUE(GapReason::FileUnread);
VALUE(GapReason::InventoryTooLong);
VALUE(GapReason::BaselineMissing);
VALUE(GapReason::ScanFailed);
VALUE(GapReason::ScanTimedOut);
VALUE(GapReason::ScanTooManyFiles);
VALUE(GapReason::TurnNotScanned);
VALUE(GapReason::HistoryUnknown);
VALUE(GapReason::NestedRepository);
VALUE(GapReason::HookMissed);
VALUE(GapReason::TranscriptLineUnread);
VALUE(GapReason::ForkUnresolved);
CALL(namesOf, GapReason);
}

#include "store/session_records.h"
namespace tacet::released {
static_assert(std::same_as<Count, std::int64_t>);
static_assert(sizeof(Recovered) > 0);
FIELD(Recovered::at, Timestamp);
FIELD(Recovered::by, RecoveredBy);
FIELD(Recovered::rules, Identifier);
MEMBER_TEMPLATE(Recovered, members);
AGGREGATE(Recovered, Timestamp, RecoveredBy, Identifier);
static_assert(sizeof(LogOpened) > 0);
CONSTANT(LogOpened::kAction, const std::string_view);
FIELD(LogOpened::actorId, Identifier);
FIELD(LogOpened::agentActorId, std::optional<Identifier>);
FIELD(LogOpened::criticality, Criticality);
FIELD(LogOpened::environment, Identifier);
FIELD(LogOpened::episodeId, std::optional<Identifier>);
FIELD(LogOpened::linkKeyId, Identifier);
FIELD(LogOpened::runtime, std::optional<Runtime>);
FIELD(LogOpened::version, Identifier);
FIELD(LogOpened::workspaceId, std::optional<Identifier>);
MEMBER_TEMPLATE(LogOpened, members);
AGGREGATE(LogOpened, Identifier, std::optional<Identifier>, Criticality, Identifier, std::optional<Identifier>, Identifier, std::optional<Runtime>, Identifier, std::optional<Identifier>);
static_assert(sizeof(Gap) > 0);
CONSTANT(Gap::kAction, const std::string_view);
FIELD(Gap::bytes, std::optional<Count>);
FIELD(Gap::count, std::optional<Count>);
FIELD(Gap::reason, GapReason);
FIELD(Gap::line, std::optional<Count>);
FIELD(Gap::recovered, std::optional<Recovered>);
MEMBER_TEMPLATE(Gap, members);
AGGREGATE(Gap, std::optional<Count>, std::optional<Count>, GapReason, std::optional<Count>, std::optional<Recovered>);
static_assert(sizeof(SessionStarted) > 0);
CONSTANT(SessionStarted::kAction, const std::string_view);
FIELD(SessionStarted::actorId, Identifier);
FIELD(SessionStarted::branch, std::optional<Digest>);
FIELD(SessionStarted::model, std::optional<Identifier>);
FIELD(SessionStarted::repository, std::optional<Digest>);
FIELD(SessionStarted::source, StartSource);
FIELD(SessionStarted::recovered, std::optional<Recovered>);
MEMBER_TEMPLATE(SessionStarted, members);
AGGREGATE(SessionStarted, Identifier, std::optional<Digest>, std::optional<Identifier>, std::optional<Digest>, StartSource, std::optional<Recovered>);
static_assert(sizeof(SessionEnded) > 0);
CONSTANT(SessionEnded::kAction, const std::string_view);
FIELD(SessionEnded::reason, EndReason);
MEMBER_TEMPLATE(SessionEnded, members);
static_assert(sizeof(Capability) > 0);
FIELD(Capability::kind, CapabilityKind);
FIELD(Capability::name, Identifier);
FIELD(Capability::server, std::optional<Identifier>);
static_assert(std::equality_comparable<Capability>);
MEMBER_TEMPLATE(Capability, members);
AGGREGATE(Capability, CapabilityKind, Identifier, std::optional<Identifier>);
static_assert(sizeof(CapabilitiesListed) > 0);
CONSTANT(CapabilitiesListed::kAction, const std::string_view);
FIELD(CapabilitiesListed::capabilities, std::vector<Capability>);
MEMBER_TEMPLATE(CapabilitiesListed, members);
static_assert(sizeof(PromptRecorded) > 0);
CONSTANT(PromptRecorded::kAction, const std::string_view);
FIELD(PromptRecorded::mode, std::optional<PermissionMode>);
FIELD(PromptRecorded::origin, std::optional<PromptOrigin>);
FIELD(PromptRecorded::prompt, Digest);
FIELD(PromptRecorded::recovered, std::optional<Recovered>);
MEMBER_TEMPLATE(PromptRecorded, members);
AGGREGATE(PromptRecorded, std::optional<PermissionMode>, std::optional<PromptOrigin>, Digest, std::optional<Recovered>);
static_assert(sizeof(SkillTyped) > 0);
CONSTANT(SkillTyped::kAction, const std::string_view);
FIELD(SkillTyped::name, Identifier);
MEMBER_TEMPLATE(SkillTyped, members);
static_assert(sizeof(FileBefore) > 0);
FIELD(FileBefore::content, std::optional<Digest>);
FIELD(FileBefore::path, Digest);
FIELD(FileBefore::state, FileState);
MEMBER_TEMPLATE(FileBefore, members);
AGGREGATE(FileBefore, std::optional<Digest>, Digest, FileState);
static_assert(sizeof(ToolRequested) > 0);
CONSTANT(ToolRequested::kAction, const std::string_view);
FIELD(ToolRequested::agentId, std::optional<Identifier>);
FIELD(ToolRequested::category, Category);
FIELD(ToolRequested::file, std::optional<FileBefore>);
FIELD(ToolRequested::input, std::optional<Digest>);
FIELD(ToolRequested::mode, std::optional<PermissionMode>);
FIELD(ToolRequested::programs, std::vector<Program>);
FIELD(ToolRequested::risk, std::optional<Risk>);
FIELD(ToolRequested::tool, Identifier);
FIELD(ToolRequested::toolCallId, Identifier);
FIELD(ToolRequested::files, std::vector<FileBefore>);
MEMBER_TEMPLATE(ToolRequested, members);
AGGREGATE(ToolRequested, std::optional<Identifier>, Category, std::optional<FileBefore>, std::optional<Digest>, std::optional<PermissionMode>, std::vector<Program>, std::optional<Risk>, Identifier, Identifier, std::vector<FileBefore>);
static_assert(sizeof(ToolCalled) > 0);
CONSTANT(ToolCalled::kAction, const std::string_view);
FIELD(ToolCalled::agentId, std::optional<Identifier>);
FIELD(ToolCalled::capability, std::optional<Capability>);
FIELD(ToolCalled::category, Category);
FIELD(ToolCalled::durationMs, std::optional<Count>);
FIELD(ToolCalled::exitCode, std::optional<Count>);
FIELD(ToolCalled::input, std::optional<Digest>);
FIELD(ToolCalled::lost, std::optional<ConnectionLoss>);
FIELD(ToolCalled::output, std::optional<Digest>);
FIELD(ToolCalled::programs, std::vector<Program>);
FIELD(ToolCalled::risk, std::optional<Risk>);
FIELD(ToolCalled::status, CallStatus);
FIELD(ToolCalled::taskId, std::optional<Identifier>);
FIELD(ToolCalled::tool, Identifier);
FIELD(ToolCalled::toolCallId, Identifier);
FIELD(ToolCalled::recovered, std::optional<Recovered>);
MEMBER_TEMPLATE(ToolCalled, members);
AGGREGATE(ToolCalled, std::optional<Identifier>, std::optional<Capability>, Category, std::optional<Count>, std::optional<Count>, std::optional<Digest>, std::optional<ConnectionLoss>, std::optional<Digest>, std::vector<Program>, std::optional<Risk>, CallStatus, std::optional<Identifier>, Identifier, Identifier, std::optional<Recovered>);
static_assert(sizeof(TaskNotified) > 0);
CONSTANT(TaskNotified::kAction, const std::string_view);
FIELD(TaskNotified::exitCode, std::optional<Count>);
FIELD(TaskNotified::message, Digest);
FIELD(TaskNotified::status, CallStatus);
FIELD(TaskNotified::toolCallId, std::optional<Identifier>);
FIELD(TaskNotified::recovered, std::optional<Recovered>);
MEMBER_TEMPLATE(TaskNotified, members);
AGGREGATE(TaskNotified, std::optional<Count>, Digest, CallStatus, std::optional<Identifier>, std::optional<Recovered>);
static_assert(sizeof(TurnEnded) > 0);
CONSTANT(TurnEnded::kAction, const std::string_view);
FIELD(TurnEnded::backgroundTasks, Count);
FIELD(TurnEnded::error, std::optional<Detail>);
FIELD(TurnEnded::message, std::optional<Digest>);
FIELD(TurnEnded::mode, std::optional<PermissionMode>);
FIELD(TurnEnded::model, std::optional<Identifier>);
FIELD(TurnEnded::stopHookActive, std::optional<bool>);
MEMBER_TEMPLATE(TurnEnded, members);
AGGREGATE(TurnEnded, Count, std::optional<Detail>, std::optional<Digest>, std::optional<PermissionMode>, std::optional<Identifier>, std::optional<bool>);
static_assert(sizeof(SubagentStarted) > 0);
CONSTANT(SubagentStarted::kAction, const std::string_view);
FIELD(SubagentStarted::agentId, std::optional<Identifier>);
FIELD(SubagentStarted::agentType, std::optional<Identifier>);
MEMBER_TEMPLATE(SubagentStarted, members);
AGGREGATE(SubagentStarted, std::optional<Identifier>, std::optional<Identifier>);
static_assert(sizeof(SubagentStopped) > 0);
CONSTANT(SubagentStopped::kAction, const std::string_view);
FIELD(SubagentStopped::agentId, std::optional<Identifier>);
FIELD(SubagentStopped::agentType, std::optional<Identifier>);
FIELD(SubagentStopped::message, std::optional<Digest>);
FIELD(SubagentStopped::stopHookActive, std::optional<bool>);
MEMBER_TEMPLATE(SubagentStopped, members);
AGGREGATE(SubagentStopped, std::optional<Identifier>, std::optional<Identifier>, std::optional<Digest>, std::optional<bool>);
static_assert(sizeof(EventObserved) > 0);
CONSTANT(EventObserved::kAction, const std::string_view);
FIELD(EventObserved::agentId, std::optional<Identifier>);
FIELD(EventObserved::detail, std::optional<Detail>);
FIELD(EventObserved::event, Identifier);
FIELD(EventObserved::message, std::optional<Digest>);
FIELD(EventObserved::mode, std::optional<PermissionMode>);
FIELD(EventObserved::name, std::optional<Identifier>);
FIELD(EventObserved::risk, std::optional<Risk>);
MEMBER_TEMPLATE(EventObserved, members);
AGGREGATE(EventObserved, std::optional<Identifier>, std::optional<Detail>, Identifier, std::optional<Digest>, std::optional<PermissionMode>, std::optional<Identifier>, std::optional<Risk>);
static_assert(sizeof(FileChange) > 0);
FIELD(FileChange::action, FileAction);
FIELD(FileChange::after, std::optional<Digest>);
FIELD(FileChange::before, std::optional<Digest>);
FIELD(FileChange::path, Digest);
MEMBER_TEMPLATE(FileChange, members);
AGGREGATE(FileChange, FileAction, std::optional<Digest>, std::optional<Digest>, Digest);
static_assert(sizeof(FilesChanged) > 0);
CONSTANT(FilesChanged::kAction, const std::string_view);
FIELD(FilesChanged::files, std::vector<FileChange>);
FIELD(FilesChanged::linkKeyId, Identifier);
FIELD(FilesChanged::repository, std::optional<Digest>);
FIELD(FilesChanged::risk, Risk);
FIELD(FilesChanged::source, ChangeSource);
FIELD(FilesChanged::toolCallId, std::optional<Identifier>);
FIELD(FilesChanged::worktree, std::optional<Digest>);
FIELD(FilesChanged::recovered, std::optional<Recovered>);
MEMBER_TEMPLATE(FilesChanged, members);
AGGREGATE(FilesChanged, std::vector<FileChange>, Identifier, std::optional<Digest>, Risk, ChangeSource, std::optional<Identifier>, std::optional<Digest>, std::optional<Recovered>);
static_assert(sizeof(CommitCreated) > 0);
CONSTANT(CommitCreated::kAction, const std::string_view);
FIELD(CommitCreated::commit, CommitId);
FIELD(CommitCreated::repository, Digest);
MEMBER_TEMPLATE(CommitCreated, members);
AGGREGATE(CommitCreated, CommitId, Digest);
}

#include "hook/outcome.h"
namespace tacet::released {
static_assert(sizeof(Outcome) > 0);
FIELD(Outcome::status, CallStatus);
FIELD(Outcome::durationMs, std::optional<Count>);
FIELD(Outcome::exitCode, std::optional<Count>);
FIELD(Outcome::lost, std::optional<ConnectionLoss>);
FIELD(Outcome::taskId, std::string);
AGGREGATE(Outcome, CallStatus, std::optional<Count>, std::optional<Count>, std::optional<ConnectionLoss>, std::string);
FUNCTION(outcomeOfResult, Outcome (Json, Category));
FUNCTION(outcomeOfFailure, Outcome (Json, Category));
FUNCTION(outcomeOfError, Outcome (std::string_view, Category));
FUNCTION(numberAfter, std::optional<Count> (std::string_view, std::string_view, std::size_t));
CALL(numberAfter, std::string_view, std::string_view);
FUNCTION(statusOfBatchResponse, CallStatus (Json));
static_assert(sizeof(TaskNotification) > 0);
FIELD(TaskNotification::toolCallId, std::string);
FIELD(TaskNotification::taskId, std::string);
FIELD(TaskNotification::status, CallStatus);
FIELD(TaskNotification::exitCode, std::optional<Count>);
AGGREGATE(TaskNotification, std::string, std::string, CallStatus, std::optional<Count>);
FUNCTION(notificationsIn, std::vector<TaskNotification> (std::string_view));
}

#include "hook/shell_risk.h"
namespace tacet::released {
static_assert(sizeof(ShellSignals) > 0);
FIELD(ShellSignals::risk, std::optional<Risk>);
FIELD(ShellSignals::programs, std::vector<Program>);
AGGREGATE(ShellSignals, std::optional<Risk>, std::vector<Program>);
FUNCTION(classifyCommand, ShellSignals (std::string_view));
}

#include "hook/tools.h"
namespace tacet::released {
static_assert(sizeof(ToolTraits) > 0);
FIELD(ToolTraits::category, Category);
FIELD(ToolTraits::editedPathKey, std::string_view);
FIELD(ToolTraits::builtIn, bool);
AGGREGATE(ToolTraits, Category, std::string_view, bool);
FUNCTION(traitsOf, ToolTraits (std::string_view));
static_assert(sizeof(EditTarget) > 0);
FIELD(EditTarget::path, std::string);
FIELD(EditTarget::action, FileAction);
AGGREGATE(EditTarget, std::string, FileAction);
FUNCTION(editTargetsOf, std::vector<EditTarget> (std::string_view, Json));
static_assert(sizeof(NamedCapability) > 0);
FIELD(NamedCapability::kind, CapabilityKind);
FIELD(NamedCapability::name, std::string);
FIELD(NamedCapability::server, std::string);
static_assert(std::three_way_comparable<NamedCapability>);
AGGREGATE(NamedCapability, CapabilityKind, std::string, std::string);
FUNCTION(capabilityOf, std::optional<NamedCapability> (std::string_view, Json));
CALL(capabilityOf, std::string_view);
FUNCTION(inventoryOf, std::vector<NamedCapability> (Json));
}

#include "hook/event.h"
namespace tacet::released {
static_assert(sizeof(CallReport) > 0);
FIELD(CallReport::id, std::string);
FIELD(CallReport::tool, std::string);
FIELD(CallReport::traits, ToolTraits);
FIELD(CallReport::input, std::optional<Hash>);
FIELD(CallReport::output, std::optional<Hash>);
FIELD(CallReport::shell, ShellSignals);
FIELD(CallReport::capability, std::optional<NamedCapability>);
FIELD(CallReport::outcome, Outcome);
FIELD(CallReport::edits, std::vector<EditTarget>);
FIELD(CallReport::saysCreated, bool);
AGGREGATE(CallReport, std::string, std::string, ToolTraits, std::optional<Hash>, std::optional<Hash>, ShellSignals, std::optional<NamedCapability>, Outcome, std::vector<EditTarget>, bool);
static_assert(sizeof(HookEvent) > 0);
FIELD(HookEvent::kind, EventKind);
FIELD(HookEvent::name, std::string);
FIELD(HookEvent::sessionId, std::string);
FIELD(HookEvent::runtime, Runtime);
FIELD(HookEvent::wronglyTyped, bool);
FIELD(HookEvent::cwd, std::string);
FIELD(HookEvent::previousCwd, std::string);
FIELD(HookEvent::agentId, std::string);
FIELD(HookEvent::model, std::string);
FIELD(HookEvent::mode, std::optional<PermissionMode>);
FIELD(HookEvent::message, std::optional<Hash>);
FIELD(HookEvent::detail, std::optional<Detail>);
FIELD(HookEvent::subject, std::string);
FIELD(HookEvent::risk, std::optional<Risk>);
FIELD(HookEvent::source, StartSource);
FIELD(HookEvent::inventory, std::vector<NamedCapability>);
FIELD(HookEvent::endReason, EndReason);
FIELD(HookEvent::origin, std::optional<PromptOrigin>);
FIELD(HookEvent::notifications, std::vector<TaskNotification>);
FIELD(HookEvent::calls, std::vector<CallReport>);
FIELD(HookEvent::backgroundTasks, Count);
FIELD(HookEvent::stopHookActive, std::optional<bool>);
AGGREGATE(HookEvent, EventKind, std::string, std::string, Runtime, bool, std::string, std::string, std::string, std::string, std::optional<PermissionMode>, std::optional<Hash>, std::optional<Detail>, std::string, std::optional<Risk>, StartSource, std::vector<NamedCapability>, EndReason, std::optional<PromptOrigin>, std::vector<TaskNotification>, std::vector<CallReport>, Count, std::optional<bool>);
FUNCTION(describeCall, CallReport (std::string, std::string, Json));
FUNCTION(readEvent, HookEvent (Json));
}

#include "store/file.h"
namespace tacet::released {
FUNCTION(throwSystemError, void (std::string_view, std::string_view));
VALUE(Durability::Synced);
VALUE(Durability::Unsynced);
static_assert(sizeof(File) > 0);
FUNCTION(File::openToRead, std::optional<File> (const std::string&));
FUNCTION(File::openToAppend, File (const std::string&));
FUNCTION(File::openFolder, File (const std::string&, Durability));
CALL(File::openFolder, const std::string&);
CONSTRUCTOR(File, int, std::string);
CONSTRUCTOR(File, File&&);
METHOD(File, operator=, File&(File&&) noexcept);
METHOD(File, fd, int () const);
METHOD(File, path, const std::string&() const);
METHOD(File, size, std::int64_t () const);
METHOD(File, linked, bool () const);
METHOD(File, read, std::string (std::int64_t, std::size_t) const);
METHOD(File, readInto, std::size_t (std::int64_t, char*, std::size_t) const);
METHOD(File, write, void (std::string_view) const);
METHOD(File, replaceTail, void (std::int64_t, std::string_view) const);
METHOD(File, sync, void () const);
METHOD(File, tryLock, bool (std::chrono::milliseconds) const);
CALL_METHOD(tryLock, File&);
METHOD(File, lock, void (std::chrono::milliseconds) const);
METHOD(File, unlock, void () const);
FUNCTION(openLocked, File (const std::string&, std::chrono::milliseconds));
FUNCTION(replaceFile, void (const std::string&, std::string_view, Durability));
FUNCTION(replaceFile, void (const std::string&, std::string_view, Durability, const std::string&));
FUNCTION(moveFile, bool (const std::string&, const std::string&));
FUNCTION(readFile, std::optional<std::string> (const std::string&));
FUNCTION(makeFolders, void (const std::string&, Durability));
CALL(makeFolders, const std::string&);
FUNCTION(syncFolder, void (const std::string&));
FUNCTION(listFolder, std::vector<std::string> (const std::string&));
FUNCTION(pathExists, bool (const std::string&));
FUNCTION(isReadable, bool (const std::string&));
FUNCTION(removeFile, bool (const std::string&));
FUNCTION(createMarker, bool (const std::string&));
FUNCTION(occupyStandardDescriptors, void ());
FUNCTION(parentOf, std::string (std::string_view));
FUNCTION(lastPartOf, std::string_view (std::string_view));
}

#include "store/line_reader.h"
namespace tacet::released {
CONSTANT(kMaxLineBytes, const std::size_t);
static_assert(sizeof(LineReader) > 0);
static_assert(std::same_as<LineReader::Visitor, std::function<bool (std::string_view)>>);
CONSTANT(LineReader::kWholeFile, const std::int64_t);
CONSTRUCTOR(LineReader, const File&);
METHOD(LineReader, end, std::int64_t () const);
METHOD(LineReader, tornBytes, std::int64_t () const);
METHOD(LineReader, forwards, std::int64_t (const LineReader::Visitor&, std::int64_t) const);
CALL_METHOD(forwards, LineReader&, const LineReader::Visitor&);
METHOD(LineReader, backwards, void (const LineReader::Visitor&, std::int64_t) const);
CALL_METHOD(backwards, LineReader&, const LineReader::Visitor&);
METHOD(LineReader, lineStart, std::int64_t (std::int64_t) const);
}

#include "store/hex.h"
namespace tacet::released {
FUNCTION(toHex, std::string (std::span<const std::uint8_t>));
FUNCTION(fromHex, bool (std::string_view, std::span<std::uint8_t>));
FUNCTION(randomHex, std::string (std::size_t));
}

#include "store/proof_records.h"
namespace tacet::released {
TEMPLATE(HexBytes);
static_assert(std::same_as<PublicKey, HexBytes<32>>);
static_assert(std::same_as<Signature, HexBytes<64>>);
static_assert(sizeof(SessionSealed) > 0);
CONSTANT(SessionSealed::kAction, const std::string_view);
FIELD(SessionSealed::head, Hash);
FIELD(SessionSealed::length, Count);
FIELD(SessionSealed::logId, Identifier);
FIELD(SessionSealed::sessionId, Identifier);
MEMBER_TEMPLATE(SessionSealed, members);
AGGREGATE(SessionSealed, Hash, Count, Identifier, Identifier);
VALUE(Refusal::LogShortened);
VALUE(Refusal::LogRewritten);
VALUE(Refusal::LogBroken);
VALUE(Refusal::LogUnlisted);
VALUE(Refusal::CheckpointMissing);
VALUE(Refusal::CheckpointInvalid);
VALUE(Refusal::LedgerRewritten);
VALUE(Refusal::KeyMissing);
CALL(namesOf, Refusal);
static_assert(sizeof(SealRefused) > 0);
CONSTANT(SealRefused::kAction, const std::string_view);
FIELD(SealRefused::cause, Refusal);
FIELD(SealRefused::logId, std::optional<Identifier>);
FIELD(SealRefused::sessionId, std::optional<Identifier>);
MEMBER_TEMPLATE(SealRefused, members);
AGGREGATE(SealRefused, Refusal, std::optional<Identifier>, std::optional<Identifier>);
static_assert(sizeof(SignerAdopted) > 0);
CONSTANT(SignerAdopted::kAction, const std::string_view);
FIELD(SignerAdopted::actorId, Identifier);
FIELD(SignerAdopted::key, PublicKey);
FIELD(SignerAdopted::reason, std::optional<Reason>);
MEMBER_TEMPLATE(SignerAdopted, members);
AGGREGATE(SignerAdopted, Identifier, PublicKey, std::optional<Reason>);
static_assert(sizeof(SignerRotated) > 0);
CONSTANT(SignerRotated::kAction, const std::string_view);
FIELD(SignerRotated::actorId, Identifier);
FIELD(SignerRotated::key, PublicKey);
FIELD(SignerRotated::newSignature, Signature);
FIELD(SignerRotated::oldSignature, Signature);
MEMBER_TEMPLATE(SignerRotated, members);
AGGREGATE(SignerRotated, Identifier, PublicKey, Signature, Signature);
}

#include "store/server_records.h"
namespace tacet::released {
VALUE(ServerAct::KeyAdded);
VALUE(ServerAct::KeyRevoked);
VALUE(ServerAct::TenantPaused);
VALUE(ServerAct::TenantResumed);
VALUE(ServerAct::MachineAdmitted);
VALUE(ServerAct::MachineRetired);
CALL(namesOf, ServerAct);
static_assert(sizeof(ServerOperated) > 0);
CONSTANT(ServerOperated::kAction, const std::string_view);
FIELD(ServerOperated::act, ServerAct);
FIELD(ServerOperated::actorId, Identifier);
FIELD(ServerOperated::keyId, std::optional<Identifier>);
FIELD(ServerOperated::machineId, std::optional<Identifier>);
FIELD(ServerOperated::reason, std::optional<Reason>);
FIELD(ServerOperated::tenantId, Identifier);
MEMBER_TEMPLATE(ServerOperated, members);
AGGREGATE(ServerOperated, ServerAct, Identifier, std::optional<Identifier>, std::optional<Identifier>, std::optional<Reason>, Identifier);
}

#include "store/spool_records.h"
namespace tacet::released {
VALUE(SpoolAct::Pause);
VALUE(SpoolAct::Resume);
VALUE(SpoolAct::Requeue);
VALUE(SpoolAct::Discard);
VALUE(SpoolAct::Resend);
CALL(namesOf, SpoolAct);
static_assert(sizeof(SpoolOperated) > 0);
CONSTANT(SpoolOperated::kAction, const std::string_view);
FIELD(SpoolOperated::act, SpoolAct);
FIELD(SpoolOperated::actorId, Identifier);
FIELD(SpoolOperated::entryId, std::optional<Identifier>);
FIELD(SpoolOperated::reason, std::optional<Reason>);
FIELD(SpoolOperated::target, Identifier);
MEMBER_TEMPLATE(SpoolOperated, members);
AGGREGATE(SpoolOperated, SpoolAct, Identifier, std::optional<Identifier>, std::optional<Reason>, Identifier);
}

#include "store/ledger_records.h"
namespace tacet::released {
static_assert(sizeof(SessionListed) > 0);
CONSTANT(SessionListed::kAction, const std::string_view);
FIELD(SessionListed::logId, Identifier);
FIELD(SessionListed::sessionId, Identifier);
MEMBER_TEMPLATE(SessionListed, members);
AGGREGATE(SessionListed, Identifier, Identifier);
VALUE(ErasureCause::Request);
VALUE(ErasureCause::Retention);
CALL(namesOf, ErasureCause);
static_assert(sizeof(SessionErased) > 0);
CONSTANT(SessionErased::kAction, const std::string_view);
FIELD(SessionErased::actorId, Identifier);
FIELD(SessionErased::cause, ErasureCause);
FIELD(SessionErased::logId, Identifier);
FIELD(SessionErased::reason, std::optional<Reason>);
FIELD(SessionErased::sessionId, Identifier);
MEMBER_TEMPLATE(SessionErased, members);
AGGREGATE(SessionErased, Identifier, ErasureCause, Identifier, std::optional<Reason>, Identifier);
static_assert(sizeof(ErasureFinished) > 0);
CONSTANT(ErasureFinished::kAction, const std::string_view);
FIELD(ErasureFinished::logId, Identifier);
FIELD(ErasureFinished::sessionId, Identifier);
MEMBER_TEMPLATE(ErasureFinished, members);
AGGREGATE(ErasureFinished, Identifier, Identifier);
static_assert(sizeof(HoldPlaced) > 0);
CONSTANT(HoldPlaced::kAction, const std::string_view);
FIELD(HoldPlaced::actorId, Identifier);
FIELD(HoldPlaced::holdId, Identifier);
FIELD(HoldPlaced::reason, Reason);
FIELD(HoldPlaced::sessionId, std::optional<Identifier>);
FIELD(HoldPlaced::subjectId, std::optional<Identifier>);
MEMBER_TEMPLATE(HoldPlaced, members);
AGGREGATE(HoldPlaced, Identifier, Identifier, Reason, std::optional<Identifier>, std::optional<Identifier>);
static_assert(sizeof(HoldReleased) > 0);
CONSTANT(HoldReleased::kAction, const std::string_view);
FIELD(HoldReleased::actorId, Identifier);
FIELD(HoldReleased::holdId, Identifier);
FIELD(HoldReleased::reason, Reason);
MEMBER_TEMPLATE(HoldReleased, members);
AGGREGATE(HoldReleased, Identifier, Identifier, Reason);
static_assert(sizeof(HooksChanged) > 0);
CONSTANT(HooksChanged::kAction, const std::string_view);
FIELD(HooksChanged::actorId, Identifier);
FIELD(HooksChanged::registered, bool);
FIELD(HooksChanged::runtime, Runtime);
MEMBER_TEMPLATE(HooksChanged, members);
AGGREGATE(HooksChanged, Identifier, bool, Runtime);
TEMPLATE(WithLedgerRecords);
}

#include "store/transcript_records.h"
namespace tacet::released {
static_assert(sizeof(UsageCounts) > 0);
FIELD(UsageCounts::input, Count);
FIELD(UsageCounts::cacheWrite, Count);
FIELD(UsageCounts::cacheRead, Count);
FIELD(UsageCounts::output, Count);
METHOD(UsageCounts, depth, Count () const);
METHOD(UsageCounts, total, Count () const);
METHOD(UsageCounts, operator+=, UsageCounts&(const UsageCounts&));
static_assert(std::equality_comparable<UsageCounts>);
MEMBER_TEMPLATE(UsageCounts, members);
AGGREGATE(UsageCounts, Count, Count, Count, Count);
static_assert(sizeof(UsageRecorded) > 0);
CONSTANT(UsageRecorded::kAction, const std::string_view);
FIELD(UsageRecorded::agentId, std::optional<Identifier>);
FIELD(UsageRecorded::contextDepth, std::optional<Count>);
FIELD(UsageRecorded::costMicroUsd, std::optional<Count>);
FIELD(UsageRecorded::counts, UsageCounts);
FIELD(UsageRecorded::inherited, std::optional<bool>);
FIELD(UsageRecorded::model, std::optional<Identifier>);
FIELD(UsageRecorded::project, std::optional<Digest>);
FIELD(UsageRecorded::responseId, Identifier);
FIELD(UsageRecorded::recovered, std::optional<Recovered>);
MEMBER_TEMPLATE(UsageRecorded, members);
AGGREGATE(UsageRecorded, std::optional<Identifier>, std::optional<Count>, std::optional<Count>, UsageCounts, std::optional<bool>, std::optional<Identifier>, std::optional<Digest>, Identifier, std::optional<Recovered>);
static_assert(sizeof(CostReported) > 0);
CONSTANT(CostReported::kAction, const std::string_view);
FIELD(CostReported::microUsd, Count);
FIELD(CostReported::model, std::optional<Identifier>);
FIELD(CostReported::since, Timestamp);
FIELD(CostReported::recovered, std::optional<Recovered>);
MEMBER_TEMPLATE(CostReported, members);
AGGREGATE(CostReported, Count, std::optional<Identifier>, Timestamp, std::optional<Recovered>);
static_assert(sizeof(ContextCompacted) > 0);
CONSTANT(ContextCompacted::kAction, const std::string_view);
FIELD(ContextCompacted::agentId, std::optional<Identifier>);
FIELD(ContextCompacted::peakDepth, std::optional<Count>);
FIELD(ContextCompacted::recovered, std::optional<Recovered>);
MEMBER_TEMPLATE(ContextCompacted, members);
AGGREGATE(ContextCompacted, std::optional<Identifier>, std::optional<Count>, std::optional<Recovered>);
static_assert(sizeof(AuditCompleted) > 0);
CONSTANT(AuditCompleted::kAction, const std::string_view);
FIELD(AuditCompleted::complete, Count);
FIELD(AuditCompleted::erased, Count);
FIELD(AuditCompleted::hooksRegistered, std::vector<Runtime>);
FIELD(AuditCompleted::neverRecorded, Count);
FIELD(AuditCompleted::repaired, Count);
FIELD(AuditCompleted::since, std::optional<Timestamp>);
FIELD(AuditCompleted::unverifiable, Count);
FIELD(AuditCompleted::version, Identifier);
MEMBER_TEMPLATE(AuditCompleted, members);
AGGREGATE(AuditCompleted, Count, Count, std::vector<Runtime>, Count, Count, std::optional<Timestamp>, Count, Identifier);
}

#include "store/record.h"
namespace tacet::released {
static_assert(sizeof(Unrecognised) > 0);
static_assert(std::constructible_from<AnyBody, Unrecognised>);
static_assert(std::constructible_from<AnyBody, LogOpened>);
static_assert(std::constructible_from<AnyBody, Gap>);
static_assert(std::constructible_from<AnyBody, SessionStarted>);
static_assert(std::constructible_from<AnyBody, SessionEnded>);
static_assert(std::constructible_from<AnyBody, CapabilitiesListed>);
static_assert(std::constructible_from<AnyBody, PromptRecorded>);
static_assert(std::constructible_from<AnyBody, SkillTyped>);
static_assert(std::constructible_from<AnyBody, ToolRequested>);
static_assert(std::constructible_from<AnyBody, ToolCalled>);
static_assert(std::constructible_from<AnyBody, TaskNotified>);
static_assert(std::constructible_from<AnyBody, TurnEnded>);
static_assert(std::constructible_from<AnyBody, SubagentStarted>);
static_assert(std::constructible_from<AnyBody, SubagentStopped>);
static_assert(std::constructible_from<AnyBody, EventObserved>);
static_assert(std::constructible_from<AnyBody, FilesChanged>);
static_assert(std::constructible_from<AnyBody, CommitCreated>);
static_assert(std::constructible_from<AnyBody, UsageRecorded>);
static_assert(std::constructible_from<AnyBody, CostReported>);
static_assert(std::constructible_from<AnyBody, ContextCompacted>);
static_assert(std::constructible_from<AnyBody, AuditCompleted>);
static_assert(std::constructible_from<AnyBody, SessionListed>);
static_assert(std::constructible_from<AnyBody, SessionErased>);
static_assert(std::constructible_from<AnyBody, ErasureFinished>);
static_assert(std::constructible_from<AnyBody, HoldPlaced>);
static_assert(std::constructible_from<AnyBody, HoldReleased>);
static_assert(std::constructible_from<AnyBody, HooksChanged>);
static_assert(std::constructible_from<AnyBody, SessionSealed>);
static_assert(std::constructible_from<AnyBody, SealRefused>);
static_assert(std::constructible_from<AnyBody, SignerAdopted>);
static_assert(std::constructible_from<AnyBody, SignerRotated>);
static_assert(std::constructible_from<AnyBody, ServerOperated>);
static_assert(std::constructible_from<AnyBody, SpoolOperated>);
static_assert(sizeof(Body) > 0);
static_assert(std::derived_from<Body, AnyBody>);
CONSTRUCTOR(Body);
CONSTRUCTOR(Body, const Body&);
CONSTRUCTOR(Body, Body&&);
METHOD(Body, operator=, Body&(const Body&));
METHOD(Body, operator=, Body&(Body&&) noexcept);
static_assert(sizeof(Record) > 0);
FIELD(Record::at, Timestamp);
FIELD(Record::body, Body);
FIELD(Record::log, Identifier);
FIELD(Record::prev, std::optional<Hash>);
FIELD(Record::seq, Count);
FIELD(Record::session, std::optional<Identifier>);
FIELD(Record::tenant, Identifier);
MEMBER_TEMPLATE(Record, as);
METHOD(Record, recovered, const Recovered*() const);
METHOD(Record, occurredAt, Timestamp () const);
AGGREGATE(Record, Timestamp, Body, Identifier, std::optional<Hash>, Count, std::optional<Identifier>, Identifier);
CONSTANT(kMaxListItems, const std::size_t);
FUNCTION(encodeRecord, std::string (const Record&));
FUNCTION(decodeRecord, std::optional<Record> (std::string_view));
FUNCTION(hasAction, bool (std::string_view, std::string_view));
FUNCTION(actionOf, std::string_view (const Body&));
}

#include "hook/history.h"
namespace tacet::released {
VALUE(Reach::Recent);
VALUE(Reach::Far);
VALUE(Reach::Whole);
static_assert(sizeof(History) > 0);
CONSTRUCTOR(History);
CONSTRUCTOR(History, const LineReader&);
METHOD(History, newest, std::optional<Record> (std::string_view, Reach, const std::function<bool (const Record&)>&) const);
METHOD(History, length, Count () const);
METHOD(History, awaitsStart, bool () const);
METHOD(History, idle, bool () const);
}

#include "store/digests.h"
namespace tacet::released {
VALUE(Linkable::Path);
VALUE(Linkable::Content);
VALUE(Linkable::Repository);
VALUE(Linkable::Branch);
VALUE(Linkable::Worktree);
VALUE(Linkable::Name);
CALL(namesOf, Linkable);
static_assert(sizeof(LinkKey) > 0);
CONSTRUCTOR(LinkKey, std::string);
METHOD(LinkKey, id, Identifier () const);
METHOD(LinkKey, digest, Digest (Linkable, const Hash&) const);
METHOD(LinkKey, digest, Digest (Linkable, std::string_view) const);
METHOD(LinkKey, identifier, Identifier (std::string_view) const);
METHOD(LinkKey, actor, Identifier (std::string_view) const);
static_assert(sizeof(SessionKey) > 0);
CONSTRUCTOR(SessionKey, std::string);
METHOD(SessionKey, fieldKey, Hash (std::string_view, std::string_view, const Hash&) const);
METHOD(SessionKey, digest, Digest (std::string_view, std::string_view, const Hash&) const);
METHOD(SessionKey, hidden, Identifier (std::string_view) const);
METHOD(SessionKey, identifier, Identifier (std::string_view) const);
FUNCTION(digestUnder, Digest (const Hash&, const Hash&));
}

#include "hook/worktree/repository.h"
namespace tacet::released {
static_assert(sizeof(Repository) > 0);
FUNCTION(Repository::containing, std::optional<Repository> (const std::string&));
METHOD(Repository, root, const std::string&() const);
METHOD(Repository, gitFolder, const std::string&() const);
METHOD(Repository, commonFolder, std::string () const);
METHOD(Repository, identity, std::string () const);
METHOD(Repository, branch, std::optional<std::string> () const);
METHOD(Repository, digest, Digest (const LinkKey&) const);
METHOD(Repository, worktreeDigest, Digest (const LinkKey&) const);
FUNCTION(normalisedRemote, std::string (std::string_view));
FUNCTION(resolvedPath, std::string (const std::string&, const std::string&));
CALL(resolvedPath, const std::string&);
static_assert(sizeof(Location) > 0);
FIELD(Location::absolute, std::string);
FIELD(Location::repository, std::optional<Repository>);
FIELD(Location::name, std::string);
AGGREGATE(Location, std::string, std::optional<Repository>, std::string);
FUNCTION(locate, Location (const std::string&));
}

#include "hook/observations.h"
namespace tacet::released {
static_assert(sizeof(EditedFile) > 0);
FIELD(EditedFile::path, Digest);
FIELD(EditedFile::repository, std::optional<Digest>);
FIELD(EditedFile::worktree, std::optional<Digest>);
FIELD(EditedFile::state, FileState);
FIELD(EditedFile::content, std::optional<Digest>);
FIELD(EditedFile::intent, FileAction);
AGGREGATE(EditedFile, Digest, std::optional<Digest>, std::optional<Digest>, FileState, std::optional<Digest>, FileAction);
static_assert(sizeof(Observations) > 0);
FIELD(Observations::repository, std::optional<Digest>);
FIELD(Observations::branch, std::optional<Digest>);
FIELD(Observations::editedFiles, std::vector<EditedFile>);
AGGREGATE(Observations, std::optional<Digest>, std::optional<Digest>, std::vector<EditedFile>);
FUNCTION(observe, Observations (const HookEvent&, const LinkKey&));
FUNCTION(nameFile, EditedFile (const Location&, const LinkKey&));
}

#include "hook/mapping.h"
namespace tacet::released {
static_assert(sizeof(MappingContext) > 0);
FIELD(MappingContext::sessionKey, const SessionKey&);
FIELD(MappingContext::linkKey, const LinkKey&);
FIELD(MappingContext::actor, Identifier);
FIELD(MappingContext::at, Timestamp);
FIELD(MappingContext::history, History);
FIELD(MappingContext::observed, Observations);
AGGREGATE(MappingContext, const SessionKey&, const LinkKey&, Identifier, Timestamp, History, Observations);
FUNCTION(mapEvent, std::vector<Body> (const HookEvent&, const MappingContext&));
}

#include "hook/call_mapping.h"
namespace tacet::released {
FUNCTION(mapCall, void (const HookEvent&, const CallReport&, const MappingContext&, std::vector<Body>&));
FUNCTION(callDigest, std::optional<Digest> (std::string_view, const Identifier&, const std::optional<Hash>&, const SessionKey&));
FUNCTION(isInventedId, bool (const Identifier&));
VALUE(ToolName::Real);
VALUE(ToolName::Unproven);
FUNCTION(outcomeRecord, ToolCalled (const CallReport&, const Identifier&, ToolName, const SessionKey&));
FUNCTION(checkedCapability, Capability (const NamedCapability&, const SessionKey&));
}

#include "hook/change_records.h"
namespace tacet::released {
FUNCTION(riskOf, Risk (const std::vector<FileChange>&));
FUNCTION(addChangeRecords, void (const std::vector<FileChange>&, const FilesChanged&, std::vector<Body>&));
}

#include "hook/input.h"
namespace tacet::released {
CONSTANT(kMaxInputBytes, const std::size_t);
static_assert(sizeof(Input) > 0);
FIELD(Input::text, std::string);
FIELD(Input::bytes, Count);
FIELD(Input::fault, std::optional<GapReason>);
AGGREGATE(Input, std::string, Count, std::optional<GapReason>);
FUNCTION(readInput, Input (int));
}

#include "spool/ranges.h"
namespace tacet::released {
static_assert(sizeof(SeqRange) > 0);
FIELD(SeqRange::first, Count);
FIELD(SeqRange::last, Count);
METHOD(SeqRange, size, Count () const);
static_assert(std::equality_comparable<SeqRange>);
AGGREGATE(SeqRange, Count, Count);
static_assert(sizeof(RangeSet) > 0);
METHOD(RangeSet, add, void (SeqRange));
METHOD(RangeSet, add, void (const RangeSet&));
METHOD(RangeSet, dropFrom, void (Count));
METHOD(RangeSet, ranges, const std::vector<SeqRange>&() const);
METHOD(RangeSet, missing, std::vector<SeqRange> (SeqRange) const);
static_assert(std::same_as<LogRanges, std::map<Identifier, RangeSet>>);
}

#include "spool/acknowledged.h"
namespace tacet::released {
static_assert(sizeof(Acknowledged) > 0);
CONSTRUCTOR(Acknowledged, std::string);
METHOD(Acknowledged, of, RangeSet (const Identifier&) const);
METHOD(Acknowledged, add, void (const LogRanges&) const);
METHOD(Acknowledged, forget, void (const Identifier&) const);
METHOD(Acknowledged, forgetFrom, void (const Identifier&, Count) const);
}

#include "store/layout.h"
namespace tacet::released {
static_assert(sizeof(Provenance) > 0);
FIELD(Provenance::tenant, Identifier);
FIELD(Provenance::machine, Identifier);
FIELD(Provenance::actor, std::optional<Identifier>);
AGGREGATE(Provenance, Identifier, Identifier, std::optional<Identifier>);
static_assert(sizeof(SessionFile) > 0);
FIELD(SessionFile::id, Identifier);
FIELD(SessionFile::path, std::string);
FIELD(SessionFile::from, std::optional<Provenance>);
AGGREGATE(SessionFile, Identifier, std::string, std::optional<Provenance>);
static_assert(sizeof(Layout) > 0);
CONSTRUCTOR(Layout, std::string);
METHOD(Layout, root, const std::string&() const);
METHOD(Layout, ledger, std::string () const);
METHOD(Layout, checkpoint, std::string () const);
METHOD(Layout, witnessed, std::string () const);
METHOD(Layout, machines, std::string () const);
METHOD(Layout, sessions, std::string () const);
METHOD(Layout, sessionLog, std::string (const Identifier&) const);
METHOD(Layout, keys, std::string () const);
METHOD(Layout, linkKey, std::string () const);
METHOD(Layout, signingKey, std::string () const);
METHOD(Layout, witnessKey, std::string () const);
METHOD(Layout, sessionKeys, std::string () const);
METHOD(Layout, sessionKey, std::string (const Identifier&) const);
METHOD(Layout, runs, std::string () const);
METHOD(Layout, spool, std::string () const);
METHOD(Layout, cache, std::string () const);
METHOD(Layout, sessionCache, std::string (const Identifier&) const);
METHOD(Layout, isServers, bool () const);
METHOD(Layout, listSessions, std::vector<SessionFile> () const);
}

#include "store/log.h"
namespace tacet::released {
static_assert(std::same_as<RecordVisitor, std::function<void (const Record&, std::string_view)>>);
FUNCTION(forEachRecord, Count (const LineReader&, const RecordVisitor&, Count));
CALL(forEachRecord, const LineReader&, const RecordVisitor&);
FUNCTION(offsetOfRecord, std::int64_t (const LineReader&, Count));
FUNCTION(firstRecord, std::optional<Record> (const LineReader&));
FUNCTION(lastRecord, std::optional<Record> (const LineReader&));
static_assert(sizeof(LogSlice) > 0);
FIELD(LogSlice::path, std::string);
FIELD(LogSlice::log, Identifier);
FIELD(LogSlice::first, Count);
FIELD(LogSlice::last, Count);
FIELD(LogSlice::offset, std::optional<std::int64_t>);
FIELD(LogSlice::from, std::optional<Provenance>);
AGGREGATE(LogSlice, std::string, Identifier, Count, Count, std::optional<std::int64_t>, std::optional<Provenance>);
static_assert(std::same_as<AppendListener, std::function<void (LogSlice)>>);
static_assert(sizeof(LogWriter) > 0);
CONSTRUCTOR(LogWriter, const std::string&, std::optional<Identifier>, Identifier, AppendListener);
CONSTRUCTOR(LogWriter, const std::string&, std::optional<Identifier>, Identifier);
METHOD(LogWriter, id, const Identifier&() const);
METHOD(LogWriter, length, Count () const);
METHOD(LogWriter, head, const std::optional<Hash>&() const);
METHOD(LogWriter, lines, LineReader () const);
METHOD(LogWriter, sync, void () const);
METHOD(LogWriter, open, void (const LogOpened&, Timestamp));
METHOD(LogWriter, append, void (std::span<const Body>, Timestamp));
METHOD(LogWriter, append, void (const Body&, Timestamp));
}

#include "spool/batch.h"
namespace tacet::released {
static_assert(sizeof(BatchLimits) > 0);
FIELD(BatchLimits::records, Count);
FIELD(BatchLimits::bytes, std::int64_t);
AGGREGATE(BatchLimits, Count, std::int64_t);
static_assert(sizeof(Batch) > 0);
FIELD(Batch::text, std::string);
FIELD(Batch::records, Count);
AGGREGATE(Batch, std::string, Count);
FUNCTION(cutBatch, Batch (std::deque<LogSlice>&, BatchLimits));
static_assert(sizeof(BatchedRecord) > 0);
FIELD(BatchedRecord::record, const Record&);
FIELD(BatchedRecord::line, std::string_view);
FIELD(BatchedRecord::header, const LogOpened*);
FIELD(BatchedRecord::from, const Provenance*);
AGGREGATE(BatchedRecord, const Record&, std::string_view, const LogOpened*, const Provenance*);
FUNCTION(forEachBatched, void (std::string_view, const std::function<void (const BatchedRecord&)>&));
FUNCTION(actionIn, std::string_view (std::string_view));
FUNCTION(addRangesOf, void (std::string_view, LogRanges&));
FUNCTION(withoutLogs, Batch (std::string_view, const std::function<bool (const Identifier&)>&));
}

#include "spool/entry.h"
namespace tacet::released {
VALUE(QueueState::Pending);
VALUE(QueueState::Held);
VALUE(QueueState::Quarantine);
CALL(namesOf, QueueState);
CONSTANT(kLiveMark, const std::string_view);
CONSTANT(kBacklogMark, const std::string_view);
CONSTANT(kCorruptMark, const std::string_view);
static_assert(sizeof(Entry) > 0);
FIELD(Entry::state, QueueState);
FIELD(Entry::name, std::string);
FIELD(Entry::made, Timestamp);
FIELD(Entry::id, std::string);
FIELD(Entry::records, Count);
FIELD(Entry::bytes, std::int64_t);
FIELD(Entry::mark, std::string);
FUNCTION(Entry::describing, Entry (const Batch&, Timestamp, QueueState, std::string_view));
FUNCTION(Entry::named, std::optional<Entry> (QueueState, const std::string&));
FUNCTION(Entry::stray, Entry (QueueState, const std::string&, Timestamp, std::int64_t));
METHOD(Entry, moved, Entry (QueueState, std::string_view) const);
METHOD(Entry, matches, bool (std::string_view) const);
METHOD(Entry, live, bool (Timestamp) const);
AGGREGATE(Entry, QueueState, std::string, Timestamp, std::string, Count, std::int64_t, std::string);
}

#include "store/json_writer.h"
namespace tacet::released {
static_assert(sizeof(JsonWriter) > 0);
METHOD(JsonWriter, value, void (std::string_view));
METHOD(JsonWriter, value, void (const char*));
METHOD(JsonWriter, value, void (const std::string&));
METHOD(JsonWriter, value, void (bool));
METHOD(JsonWriter, value, void (std::nullptr_t));
METHOD(JsonWriter, value, void (double));
MEMBER_TEMPLATE(JsonWriter, value);
METHOD(JsonWriter, raw, void (std::string_view));
METHOD(JsonWriter, key, JsonWriter&(std::string_view));
MEMBER_TEMPLATE(JsonWriter, field);
MEMBER_TEMPLATE(JsonWriter, fieldIfSet);
MEMBER_TEMPLATE(JsonWriter, object);
MEMBER_TEMPLATE(JsonWriter, array);
MEMBER_TEMPLATE(JsonWriter, objects);
METHOD(JsonWriter, text, const std::string&() const);
METHOD(JsonWriter, take, std::string ());
}

#include "spool/target_state.h"
namespace tacet::released {
VALUE(Disposition::Delivered);
VALUE(Disposition::Retry);
VALUE(Disposition::Pause);
VALUE(Disposition::Reject);
CALL(namesOf, Disposition);
static_assert(sizeof(Answer) > 0);
FIELD(Answer::disposition, Disposition);
FIELD(Answer::status, std::optional<std::int64_t>);
FIELD(Answer::code, std::optional<Identifier>);
FIELD(Answer::circuitId, std::optional<Identifier>);
FIELD(Answer::retryAfterMs, std::int64_t);
METHOD(Answer, cause, std::string () const);
AGGREGATE(Answer, Disposition, std::optional<std::int64_t>, std::optional<Identifier>, std::optional<Identifier>, std::int64_t);
static_assert(sizeof(LastOutcome) > 0);
FIELD(LastOutcome::at, Timestamp);
FIELD(LastOutcome::disposition, Disposition);
FIELD(LastOutcome::cause, std::string);
FIELD(LastOutcome::failures, std::int64_t);
FIELD(LastOutcome::retryAt, std::optional<Timestamp>);
FUNCTION(LastOutcome::after, LastOutcome (const std::optional<LastOutcome>&, const Answer&, Timestamp));
METHOD(LastOutcome, backingOff, bool (Timestamp) const);
METHOD(LastOutcome, write, void (JsonWriter&) const);
FUNCTION(LastOutcome::read, std::optional<LastOutcome> (std::string));
AGGREGATE(LastOutcome, Timestamp, Disposition, std::string, std::int64_t, std::optional<Timestamp>);
static_assert(sizeof(Circuit) > 0);
CONSTANT(Circuit::kOperatorCode, const std::string_view);
FIELD(Circuit::code, std::string);
FIELD(Circuit::openedAt, std::optional<Timestamp>);
FIELD(Circuit::reason, std::optional<Reason>);
FIELD(Circuit::circuitId, std::optional<Identifier>);
METHOD(Circuit, write, void (JsonWriter&) const);
FUNCTION(Circuit::read, Circuit (std::string));
AGGREGATE(Circuit, std::string, std::optional<Timestamp>, std::optional<Reason>, std::optional<Identifier>);
}

#include "spool/queue.h"
namespace tacet::released {
VALUE(Origin::Capture);
VALUE(Origin::Operator);
VALUE(Origin::Backfill);
static_assert(sizeof(Claim) > 0);
FIELD(Claim::entry, Entry);
FIELD(Claim::text, std::string);
FIELD(Claim::lock, File);
AGGREGATE(Claim, Entry, std::string, File);
static_assert(sizeof(Queue) > 0);
CONSTRUCTOR(Queue, const Layout&, const TargetSettings&);
METHOD(Queue, folder, const std::string&() const);
METHOD(Queue, takesMachines, bool () const);
METHOD(Queue, acknowledged, Acknowledged () const);
METHOD(Queue, pathOf, std::string (const Entry&) const);
METHOD(Queue, entries, std::vector<Entry> () const);
METHOD(Queue, read, std::optional<std::string> (const Entry&) const);
METHOD(Queue, inFlight, bool (const Entry&) const);
METHOD(Queue, used, bool () const);
METHOD(Queue, circuit, std::optional<Circuit> () const);
METHOD(Queue, full, bool () const);
METHOD(Queue, lastOutcome, std::optional<LastOutcome> () const);
METHOD(Queue, enqueue, std::optional<Entry> (std::deque<LogSlice>&, Origin, BatchLimits) const);
CALL_METHOD(enqueue, Queue&, std::deque<LogSlice>&, Origin);
METHOD(Queue, claim, std::optional<Claim> (const Entry&) const);
METHOD(Queue, claimLive, std::optional<Claim> (const Entry&) const);
METHOD(Queue, sync, void (std::span<const Claim>) const);
METHOD(Queue, conclude, void (std::span<const Claim>, const Answer&) const);
METHOD(Queue, pause, void (const Circuit&) const);
METHOD(Queue, resume, void () const);
METHOD(Queue, tidy, void () const);
METHOD(Queue, requeue, void (const Entry&) const);
METHOD(Queue, discard, void (const Entry&) const);
METHOD(Queue, purge, void (const std::set<Identifier>&) const);
}

#include "store/store.h"
namespace tacet::released {
static_assert(sizeof(Store) > 0);
CONSTRUCTOR(Store, const Settings&);
METHOD(Store, settings, const Settings&() const);
METHOD(Store, layout, const Layout&() const);
METHOD(Store, linkKey, const LinkKey&() const);
METHOD(Store, actor, const Identifier&() const);
METHOD(Store, sessionKey, SessionKey (const Identifier&) const);
METHOD(Store, openSession, LogWriter (const Identifier&, Runtime) const);
METHOD(Store, openLedger, LogWriter () const);
METHOD(Store, takeAppended, std::deque<LogSlice> () const);
}

#include "spool/enqueue.h"
namespace tacet::released {
VALUE(Trouble::Paused);
VALUE(Trouble::Full);
VALUE(Trouble::Rejected);
CALL(namesOf, Trouble);
static_assert(sizeof(Enqueued) > 0);
FIELD(Enqueued::live, bool);
FIELD(Enqueued::warnings, std::vector<std::string>);
FIELD(Enqueued::troubles, std::vector<std::pair<std::string, Trouble>>);
AGGREGATE(Enqueued, bool, std::vector<std::string>, std::vector<std::pair<std::string, Trouble>>);
FUNCTION(enqueueAppended, Enqueued (const Store&, Origin));
}

#include "hook/notice.h"
namespace tacet::released {
FUNCTION(claimNotice, bool (const Layout&, const Identifier&, std::string_view));
FUNCTION(settingsNotice, std::string (const Settings&, const Layout&, const Identifier&));
FUNCTION(deliveryNotice, std::string (const Enqueued&, const Layout&, const Identifier&));
}

#include "hook/payload.h"
namespace tacet::released {
static_assert(sizeof(Payload) > 0);
FIELD(Payload::event, HookEvent);
FIELD(Payload::gap, std::optional<Gap>);
FIELD(Payload::problem, std::string);
AGGREGATE(Payload, HookEvent, std::optional<Gap>, std::string);
FUNCTION(readPayload, Payload (Input));
}

#include "hook/process.h"
namespace tacet::released {
static_assert(sizeof(ProgramCall) > 0);
FIELD(ProgramCall::arguments, std::vector<std::string>);
FIELD(ProgramCall::environment, std::vector<std::string>);
AGGREGATE(ProgramCall, std::vector<std::string>, std::vector<std::string>);
FUNCTION(inheritedVariables, std::vector<std::string> (const std::vector<std::string>&));
FUNCTION(runProgram, std::optional<int> (const ProgramCall&, std::string_view, const std::function<void (std::string_view)>&, std::chrono::steady_clock::time_point));
FUNCTION(startDetached, void (const ProgramCall&, int, int));
}

#include "hook/recorder.h"
namespace tacet::released {
static_assert(sizeof(Recording) > 0);
FIELD(Recording::inputProblem, std::string);
FIELD(Recording::warnings, std::vector<std::string>);
FIELD(Recording::notice, std::string);
AGGREGATE(Recording, std::string, std::vector<std::string>, std::string);
FUNCTION(recordInput, Recording (Input, const Settings&, const std::string&));
}

#include "hook/shell_arguments.h"
namespace tacet::released {
static_assert(sizeof(Words) > 0);
CONSTRUCTOR(Words, std::string_view);
METHOD(Words, empty, bool () const);
METHOD(Words, text, std::string_view () const);
METHOD(Words, front, std::string_view () const);
METHOD(Words, pop, std::string_view ());
METHOD(Words, joined, std::string () const);
FUNCTION(listed, bool (std::string_view, std::string_view));
FUNCTION(skipOptions, void (std::string_view, Words&));
FUNCTION(afterSubcommand, std::optional<Words> (std::string_view, std::string_view, Words));
}

#include "hook/shell_sql.h"
namespace tacet::released {
FUNCTION(destroysData, bool (std::string_view));
}

#include "hook/shell_words.h"
namespace tacet::released {
static_assert(sizeof(SimpleCommand) > 0);
FIELD(SimpleCommand::words, std::string);
FIELD(SimpleCommand::input, std::string);
AGGREGATE(SimpleCommand, std::string, std::string);
static_assert(std::same_as<PipelineVisitor, std::function<void (std::span<const SimpleCommand>)>>);
FUNCTION(forEachPipeline, void (std::string_view, const PipelineVisitor&));
FUNCTION(isAssignment, bool (std::string_view));
}

#include "hook/trace.h"
namespace tacet::released {
FUNCTION(runIdOf, std::string (const Identifier&));
FUNCTION(capabilityId, std::string (const Capability&));
FUNCTION(isTraced, bool (const Body&));
static_assert(sizeof(TraceState) > 0);
FIELD(TraceState::nextSeq, Count);
FIELD(TraceState::runStartedAt, std::optional<Timestamp>);
AGGREGATE(TraceState, Count, std::optional<Timestamp>);
FUNCTION(traceLines, std::vector<std::string> (const Record&, const std::string&, TraceState&));
}

#include "hook/trace_file.h"
namespace tacet::released {
FUNCTION(updateTrace, void (const LogWriter&, const Identifier&, const std::string&, const std::string&));
}

#include "store/jobs.h"
namespace tacet::released {
VALUE(JobName::Seal);
VALUE(JobName::Send);
CALL(namesOf, JobName);
static_assert(sizeof(Job) > 0);
CONSTRUCTOR(Job, const Layout&, JobName);
METHOD(Job, request, void () const);
METHOD(Job, claim, std::optional<File> (std::chrono::milliseconds) const);
CALL_METHOD(claim, Job&);
METHOD(Job, serve, void (std::optional<File>, const std::function<void ()>&, std::chrono::milliseconds) const);
CALL_METHOD(serve, Job&, std::optional<File>, const std::function<void ()>&);
METHOD(Job, lockPath, const std::string&() const);
FUNCTION(markUnsettled, void (const Layout&, const Identifier&));
FUNCTION(unmarkUnsettled, void (const Layout&, const Identifier&));
FUNCTION(forEachUnsettled, void (const Layout&, const std::function<bool (const Identifier&)>&));
}

#include "hook/worker.h"
namespace tacet::released {
CONSTANT(kWorkerLockFd, const int);
FUNCTION(wakeWorker, void (const Layout&, JobName));
FUNCTION(deliverAppended, Enqueued (const Store&, Origin));
}

#include "hook/worktree/file_view.h"
namespace tacet::released {
CONSTANT(kMaxDigestedFileBytes, const std::int64_t);
static_assert(std::same_as<Deadline, std::chrono::steady_clock::time_point>);
static_assert(sizeof(FileView) > 0);
FIELD(FileView::state, FileState);
FIELD(FileView::content, std::optional<Digest>);
FIELD(FileView::stamp, std::optional<Digest>);
FIELD(FileView::settled, bool);
METHOD(FileView, sameAs, bool (const FileView&) const);
AGGREGATE(FileView, FileState, std::optional<Digest>, std::optional<Digest>, bool);
FUNCTION(viewFile, FileView (const std::string&, const LinkKey&, Deadline, const FileView*));
CALL(viewFile, const std::string&, const LinkKey&, Deadline);
}

#include "hook/worktree/baseline.h"
namespace tacet::released {
static_assert(sizeof(Baseline) > 0);
FIELD(Baseline::usable, bool);
FIELD(Baseline::scanned, bool);
FIELD(Baseline::head, std::string);
FIELD(Baseline::reflogMark, Digest);
FIELD(Baseline::logSeq, Count);
FIELD(Baseline::ownSeq, Count);
FIELD(Baseline::files, std::map<Digest, FileView>);
FIELD(Baseline::nested, std::map<Digest, Digest>);
AGGREGATE(Baseline, bool, bool, std::string, Digest, Count, Count, std::map<Digest, FileView>, std::map<Digest, Digest>);
FUNCTION(saveBaseline, void (const std::string&, const Baseline&));
FUNCTION(loadBaseline, std::optional<Baseline> (const std::string&));
}

#include "hook/worktree/git.h"
namespace tacet::released {
static_assert(sizeof(GitError) > 0);
static_assert(std::derived_from<GitError, Error>);
CONSTRUCTOR(GitError, GapReason);
METHOD(GitError, reason, GapReason () const);
static_assert(sizeof(GitStatus) > 0);
FIELD(GitStatus::head, std::string);
FIELD(GitStatus::dirty, std::map<std::string, std::string>);
FIELD(GitStatus::nested, std::map<std::string, std::string>);
AGGREGATE(GitStatus, std::string, std::map<std::string, std::string>, std::map<std::string, std::string>);
static_assert(sizeof(ReflogEntry) > 0);
FIELD(ReflogEntry::commit, std::string);
FIELD(ReflogEntry::line, std::string);
FIELD(ReflogEntry::message, std::string);
AGGREGATE(ReflogEntry, std::string, std::string, std::string);
static_assert(sizeof(BlobChange) > 0);
FIELD(BlobChange::path, std::string);
FIELD(BlobChange::before, std::string);
FIELD(BlobChange::after, std::string);
AGGREGATE(BlobChange, std::string, std::string, std::string);
static_assert(sizeof(Git) > 0);
CONSTRUCTOR(Git, std::string, Deadline);
METHOD(Git, status, GitStatus () const);
METHOD(Git, reflog, std::vector<ReflogEntry> (std::size_t) const);
METHOD(Git, changesIn, std::vector<BlobChange> (const std::string&, const std::string&) const);
METHOD(Git, tree, std::map<std::string, std::string> (const std::string&, const std::function<bool (const std::string&)>&) const);
METHOD(Git, hashBlobs, std::map<std::string, Hash> (const std::set<std::string>&) const);
VALUE(Git::Listing::Tracked);
VALUE(Git::Listing::UntrackedAndIgnored);
METHOD(Git, listFiles, void (Git::Listing, const std::function<void (std::string_view)>&) const);
static_assert(std::same_as<Git::Output, std::function<void (std::string_view)>>);
METHOD(Git, run, void (const std::vector<std::string>&, std::string_view, const Git::Output&) const);
METHOD(Git, runForItems, void (const std::vector<std::string>&, const Git::Output&) const);
}

#include "hook/worktree/head_moves.h"
namespace tacet::released {
static_assert(sizeof(CommittedFile) > 0);
FIELD(CommittedFile::before, std::string);
FIELD(CommittedFile::after, std::string);
FIELD(CommittedFile::movedSince, bool);
AGGREGATE(CommittedFile, std::string, std::string, bool);
static_assert(sizeof(HeadMoves) > 0);
FIELD(HeadMoves::reflogMark, Digest);
FIELD(HeadMoves::explained, bool);
FIELD(HeadMoves::commits, std::vector<CommitId>);
FIELD(HeadMoves::files, std::map<std::string, CommittedFile>);
AGGREGATE(HeadMoves, Digest, bool, std::vector<CommitId>, std::map<std::string, CommittedFile>);
FUNCTION(readHeadMoves, HeadMoves (const Git&, const LinkKey&, const std::string&, const Baseline*));
}

#include "hook/worktree/scan.h"
namespace tacet::released {
CONSTANT(kMaxChangesPerScan, const std::size_t);
static_assert(sizeof(ScanTarget) > 0);
FIELD(ScanTarget::repository, const Repository&);
FIELD(ScanTarget::key, const LinkKey&);
FIELD(ScanTarget::deadline, Deadline);
FIELD(ScanTarget::leavesOut, std::function<bool (const std::string&)>);
AGGREGATE(ScanTarget, const Repository&, const LinkKey&, Deadline, std::function<bool (const std::string&)>);
FUNCTION(takeBaseline, Baseline (const ScanTarget&, const Baseline*));
FUNCTION(scanWorktree, Baseline (const ScanTarget&, const Baseline&, std::vector<Body>&));
}

#include "hook/worktree/turn_watch.h"
namespace tacet::released {
static_assert(sizeof(TurnWatch) > 0);
CONSTRUCTOR(TurnWatch, const Store&, Identifier, std::chrono::milliseconds, std::vector<std::string>);
METHOD(TurnWatch, observe, std::vector<Body> (const HookEvent&));
METHOD(TurnWatch, commit, void (Count));
}

#include "spool/purge.h"
namespace tacet::released {
FUNCTION(purgeSpool, void (const Layout&, const std::set<Identifier>&));
FUNCTION(undelivered, bool (const Settings&, const Identifier&, Count, const std::optional<Provenance>&));
CALL(undelivered, const Settings&, const Identifier&, Count);
}

#include "store/keys.h"
namespace tacet::released {
FUNCTION(readKeyFile, std::optional<std::string> (const std::string&));
FUNCTION(ensureKeyFile, std::string (const std::string&));
FUNCTION(knownLinkKeys, std::vector<LinkKey> (const Layout&, const Settings&));
}

#include "store/machine.h"
namespace tacet::released {
static_assert(sizeof(Machine) > 0);
FIELD(Machine::layout, Layout);
FIELD(Machine::tenant, Identifier);
FIELD(Machine::id, Identifier);
FIELD(Machine::keyId, Identifier);
FIELD(Machine::actor, std::optional<Identifier>);
FIELD(Machine::ephemeral, bool);
FIELD(Machine::hosted, bool);
FIELD(Machine::retiredAt, std::optional<Timestamp>);
FUNCTION(Machine::layoutIn, Layout (const Layout&, const Identifier&, const Identifier&));
FUNCTION(Machine::load, std::optional<Machine> (const Layout&, const Identifier&, const Identifier&));
METHOD(Machine, save, void () const);
METHOD(Machine, name, std::string () const);
METHOD(Machine, provenance, Provenance () const);
METHOD(Machine, sessions, std::vector<SessionFile> () const);
AGGREGATE(Machine, Layout, Identifier, Identifier, Identifier, std::optional<Identifier>, bool, bool, std::optional<Timestamp>);
FUNCTION(listMachines, std::vector<Machine> (const Layout&));
FUNCTION(listAllSessions, std::vector<SessionFile> (const Layout&));
}

#include "store/platform.h"
namespace tacet::released {
FUNCTION(syncToDisk, int (int));
FUNCTION(executablePath, std::string ());
FUNCTION(fillRandom, void (std::span<std::uint8_t>));
FUNCTION(closeOthersOnSpawn, int (posix_spawn_file_actions_t&, int));
FUNCTION(modifiedNanoseconds, std::int64_t (const struct ::stat&));
FUNCTION(changedNanoseconds, std::int64_t (const struct ::stat&));
}

#include "store/proof/base64.h"
namespace tacet::released {
FUNCTION(toBase64, std::string (std::string_view));
FUNCTION(fromBase64, std::optional<std::string> (std::string_view));
TEMPLATE(fromBytes);
TEMPLATE(fromBase64As);
}

#include "store/proof/opening.h"
namespace tacet::released {
VALUE(PrivateField::Prompt);
VALUE(PrivateField::Input);
VALUE(PrivateField::Output);
VALUE(PrivateField::Message);
CALL(namesOf, PrivateField);
static_assert(sizeof(Opening) > 0);
FIELD(Opening::seq, Count);
FIELD(Opening::field, PrivateField);
FIELD(Opening::key, Hash);
FIELD(Opening::sha256, Hash);
METHOD(Opening, opens, bool (std::string_view) const);
AGGREGATE(Opening, Count, PrivateField, Hash, Hash);
FUNCTION(privateFieldsOf, std::vector<PrivateField> (std::string_view));
static_assert(sizeof(Reading) > 0);
FIELD(Reading::form, std::string_view);
FIELD(Reading::sha256, Hash);
AGGREGATE(Reading, std::string_view, Hash);
FUNCTION(readingsOf, std::vector<Reading> (std::string_view));
FUNCTION(openField, std::optional<Opening> (std::string_view, PrivateField, const SessionKey&, const Hash&));
}

#include "store/proof/merkle.h"
namespace tacet::released {
static_assert(std::same_as<MerkleProof, std::vector<Hash>>);
static_assert(sizeof(MerkleFrontier) > 0);
CONSTRUCTOR(MerkleFrontier);
FUNCTION(MerkleFrontier::restore, std::optional<MerkleFrontier> (std::int64_t, std::vector<Hash>));
METHOD(MerkleFrontier, add, void (Hash));
METHOD(MerkleFrontier, size, std::int64_t () const);
METHOD(MerkleFrontier, root, Hash () const);
METHOD(MerkleFrontier, peaks, const std::vector<Hash>&() const);
static_assert(sizeof(MerkleTree) > 0);
METHOD(MerkleTree, add, void (Hash));
METHOD(MerkleTree, size, std::int64_t () const);
METHOD(MerkleTree, root, Hash (std::int64_t) const);
METHOD(MerkleTree, inclusionProof, MerkleProof (std::int64_t, std::int64_t) const);
METHOD(MerkleTree, consistencyProof, MerkleProof (std::int64_t, std::int64_t) const);
static_assert(sizeof(TreeHead) > 0);
FIELD(TreeHead::size, std::int64_t);
FIELD(TreeHead::root, Hash);
AGGREGATE(TreeHead, std::int64_t, Hash);
FUNCTION(provesInclusion, bool (std::span<const Hash>, const Hash&, std::int64_t, const TreeHead&));
FUNCTION(provesConsistency, bool (std::span<const Hash>, const TreeHead&, const TreeHead&));
}

#include "store/proof/signing_key.h"
namespace tacet::released {
VALUE(KeyRole::Signer);
VALUE(KeyRole::Witness);
FUNCTION(isSignedBy, bool (const PublicKey&, std::string_view, const Signature&));
static_assert(sizeof(VerifierKey) > 0);
FIELD(VerifierKey::name, std::string);
FIELD(VerifierKey::role, KeyRole);
FIELD(VerifierKey::key, PublicKey);
FUNCTION(VerifierKey::parse, std::optional<VerifierKey> (std::string_view));
METHOD(VerifierKey, text, std::string () const);
METHOD(VerifierKey, id, std::string () const);
static_assert(std::equality_comparable<VerifierKey>);
AGGREGATE(VerifierKey, std::string, KeyRole, PublicKey);
static_assert(sizeof(SigningKey) > 0);
FUNCTION(SigningKey::generate, SigningKey (std::string, KeyRole));
CALL(SigningKey::generate, std::string);
FUNCTION(SigningKey::load, std::optional<SigningKey> (const std::string&));
METHOD(SigningKey, save, void (const std::string&) const);
METHOD(SigningKey, verifier, const VerifierKey&() const);
METHOD(SigningKey, sign, Signature (std::string_view) const);
METHOD(SigningKey, tag, Hash (std::string_view) const);
}

#include "store/proof/note.h"
namespace tacet::released {
CONSTANT(kMaxNoteBytes, const std::size_t);
static_assert(sizeof(NoteSignature) > 0);
FIELD(NoteSignature::name, std::string);
FIELD(NoteSignature::bytes, std::string);
FUNCTION(NoteSignature::parse, std::optional<NoteSignature> (std::string_view));
METHOD(NoteSignature, text, std::string () const);
AGGREGATE(NoteSignature, std::string, std::string);
VALUE(Signed::No);
VALUE(Signed::Wrongly);
VALUE(Signed::Yes);
static_assert(sizeof(Note) > 0);
FIELD(Note::body, std::string);
FIELD(Note::signatures, std::vector<NoteSignature>);
FUNCTION(Note::parse, std::optional<Note> (std::string_view));
METHOD(Note, text, std::string () const);
METHOD(Note, signatureBy, NoteSignature (const SigningKey&, Timestamp) const);
CALL_METHOD(signatureBy, Note&, const SigningKey&);
METHOD(Note, add, void (const NoteSignature&));
METHOD(Note, signedBy, Signed (const VerifierKey&) const);
METHOD(Note, cosignedAt, std::optional<Timestamp> (const VerifierKey&) const);
AGGREGATE(Note, std::string, std::vector<NoteSignature>);
static_assert(sizeof(Checkpoint) > 0);
FIELD(Checkpoint::origin, std::string);
FIELD(Checkpoint::tree, TreeHead);
FIELD(Checkpoint::note, Note);
FUNCTION(Checkpoint::sign, Checkpoint (const TreeHead&, const SigningKey&));
FUNCTION(Checkpoint::parse, std::optional<Checkpoint> (std::string_view));
AGGREGATE(Checkpoint, std::string, TreeHead, Note);
FUNCTION(originOf, std::string (const Identifier&));
}

#include "store/proof/verdict.h"
namespace tacet::released {
VALUE(Fault::Malformed);
VALUE(Fault::Resaved);
VALUE(Fault::Edited);
VALUE(Fault::Removed);
VALUE(Fault::Reordered);
VALUE(Fault::Foreign);
VALUE(Fault::Unreadable);
VALUE(Fault::Truncated);
VALUE(Fault::Rechained);
VALUE(Fault::MissingSession);
VALUE(Fault::UnknownSession);
VALUE(Fault::ErasedButPresent);
VALUE(Fault::MissingMachine);
VALUE(Fault::MissingLedger);
VALUE(Fault::LedgerShortened);
VALUE(Fault::LedgerRewritten);
VALUE(Fault::InvalidSeal);
VALUE(Fault::InvalidErasure);
VALUE(Fault::InvalidSigner);
VALUE(Fault::MissingSignature);
VALUE(Fault::BadSignature);
VALUE(Fault::ForeignSignature);
VALUE(Fault::NotExtended);
VALUE(Fault::NotABundle);
VALUE(Fault::BadProof);
VALUE(Fault::Incomplete);
VALUE(Fault::ManifestMismatch);
VALUE(Fault::WrongOpening);
VALUE(Fault::WrongText);
VALUE(Fault::NotArrived);
VALUE(Fault::NotWitnessed);
VALUE(Fault::BelowLevel);
CALL(namesOf, Fault);
FUNCTION(explain, std::string_view (Fault));
FUNCTION(explain, std::string_view (Refusal));
FUNCTION(remedyFor, std::string_view (Refusal));
static_assert(sizeof(Problem) > 0);
FIELD(Problem::session, std::optional<Identifier>);
FIELD(Problem::seq, std::optional<Count>);
FIELD(Problem::fault, Fault);
FIELD(Problem::machine, std::optional<Identifier>);
FIELD(Problem::cutShort, bool);
AGGREGATE(Problem, std::optional<Identifier>, std::optional<Count>, Fault, std::optional<Identifier>, bool);
FUNCTION(listProblem, void (std::vector<Problem>&, Problem));
VALUE(Level::None);
VALUE(Level::Chained);
VALUE(Level::Sealed);
VALUE(Level::Witnessed);
CALL(namesOf, Level);
TEMPLATE(Ledgered);
static_assert(sizeof(Trust) > 0);
FIELD(Trust::signer, std::optional<VerifierKey>);
FIELD(Trust::kept, std::optional<Checkpoint>);
FIELD(Trust::witness, std::optional<VerifierKey>);
AGGREGATE(Trust, std::optional<VerifierKey>, std::optional<Checkpoint>, std::optional<VerifierKey>);
static_assert(sizeof(Verdict) > 0);
FIELD(Verdict::sessions, Count);
FIELD(Verdict::records, Count);
FIELD(Verdict::unsealedRecords, Count);
FIELD(Verdict::unwitnessedRecords, Count);
FIELD(Verdict::ledgerRecords, Count);
FIELD(Verdict::unrecognisedRecords, Count);
FIELD(Verdict::tornLogs, Count);
FIELD(Verdict::unfinishedErasures, Count);
FIELD(Verdict::checkpoint, std::optional<Checkpoint>);
FIELD(Verdict::signer, std::optional<VerifierKey>);
FIELD(Verdict::authenticated, bool);
FIELD(Verdict::witnessedAt, std::optional<Timestamp>);
FIELD(Verdict::erasures, std::vector<Ledgered<SessionErased>>);
FIELD(Verdict::refusals, std::vector<Ledgered<SealRefused>>);
FIELD(Verdict::resets, std::vector<Ledgered<SignerAdopted>>);
FIELD(Verdict::problems, std::vector<Problem>);
METHOD(Verdict, ok, bool () const);
METHOD(Verdict, cutShort, bool () const);
METHOD(Verdict, level, Level () const);
METHOD(Verdict, absorb, void (const Verdict&));
METHOD(Verdict, report, void (const std::vector<Problem>&));
AGGREGATE(Verdict, Count, Count, Count, Count, Count, Count, Count, Count, std::optional<Checkpoint>, std::optional<VerifierKey>, bool, std::optional<Timestamp>, std::vector<Ledgered<SessionErased>>, std::vector<Ledgered<SealRefused>>, std::vector<Ledgered<SignerAdopted>>, std::vector<Problem>);
}

#include "store/proof/bundle_check.h"
namespace tacet::released {
static_assert(sizeof(BundleVerdict) > 0);
static_assert(std::derived_from<BundleVerdict, Verdict>);
FIELD(BundleVerdict::seals, std::vector<Ledgered<SessionSealed>>);
FIELD(BundleVerdict::opening, std::optional<Opening>);
FUNCTION(isBundle, bool (const File&));
FUNCTION(verifyBundle, BundleVerdict (const File&, const Trust&));
}

#include "store/proof/bundle_lines.h"
namespace tacet::released {
CONSTANT(kBundleStart, const std::string_view);
CONSTANT(kEntryStart, const std::string_view);
static_assert(sizeof(BundleHeader) > 0);
FIELD(BundleHeader::checkpoint, std::string);
FIELD(BundleHeader::logs, Count);
FIELD(BundleHeader::opening, std::optional<Opening>);
FIELD(BundleHeader::signers, Count);
FUNCTION(BundleHeader::parse, std::optional<BundleHeader> (std::string_view));
METHOD(BundleHeader, text, std::string () const);
AGGREGATE(BundleHeader, std::string, Count, std::optional<Opening>, Count);
static_assert(sizeof(LedgerEntry) > 0);
FIELD(LedgerEntry::index, Count);
FIELD(LedgerEntry::proof, MerkleProof);
FIELD(LedgerEntry::record, std::string);
FUNCTION(LedgerEntry::parse, std::optional<LedgerEntry> (std::string_view));
METHOD(LedgerEntry, text, std::string () const);
AGGREGATE(LedgerEntry, Count, MerkleProof, std::string);
}

#include "store/proof/chain_check.h"
namespace tacet::released {
static_assert(sizeof(LogHead) > 0);
FIELD(LogHead::length, Count);
FIELD(LogHead::head, Hash);
AGGREGATE(LogHead, Count, Hash);
static_assert(sizeof(ChainCheck) > 0);
CONSTRUCTOR(ChainCheck, std::optional<Identifier>, std::span<const LogHead>);
CONSTRUCTOR(ChainCheck, std::optional<Identifier>);
METHOD(ChainCheck, startAfter, void (const Identifier&, const LogHead&));
METHOD(ChainCheck, add, std::optional<Record> (std::string_view, const Hash&));
METHOD(ChainCheck, add, std::optional<Record> (std::string_view));
METHOD(ChainCheck, skim, void (std::string_view, const Hash&));
METHOD(ChainCheck, finish, void ());
METHOD(ChainCheck, logId, const std::optional<Identifier>&() const);
METHOD(ChainCheck, lines, Count () const);
METHOD(ChainCheck, unrecognised, Count () const);
METHOD(ChainCheck, head, const Hash&() const);
METHOD(ChainCheck, problems, const std::vector<Problem>&() const);
FUNCTION(logIdOf, std::optional<Identifier> (const LineReader&));
}

#include "store/proof/ledger_rules.h"
namespace tacet::released {
FUNCTION(rotationStatement, std::string (const VerifierKey&, const PublicKey&, const Hash&));
static_assert(sizeof(Signers) > 0);
CONSTRUCTOR(Signers);
CONSTRUCTOR(Signers, const VerifierKey&);
METHOD(Signers, add, bool (const Record&));
METHOD(Signers, current, std::optional<VerifierKey> () const);
METHOD(Signers, judge, std::optional<Fault> (const Checkpoint&, const std::optional<VerifierKey>&) const);
CALL_METHOD(judge, Signers&, const Checkpoint&);
VALUE(Erasure::None);
VALUE(Erasure::Begun);
VALUE(Erasure::Finished);
CALL(namesOf, Erasure);
static_assert(sizeof(LogState) > 0);
FIELD(LogState::session, Identifier);
FIELD(LogState::sealed, LogHead);
FIELD(LogState::erasure, Erasure);
FIELD(LogState::listed, bool);
FIELD(LogState::refused, bool);
AGGREGATE(LogState, Identifier, LogHead, Erasure, bool, bool);
static_assert(sizeof(LedgerRules) > 0);
FIELD(LedgerRules::signers, Signers);
FIELD(LedgerRules::logs, std::map<Identifier, LogState>);
METHOD(LedgerRules, add, std::optional<Fault> (const Record&));
AGGREGATE(LedgerRules, Signers, std::map<Identifier, LogState>);
FUNCTION(subjectOf, std::optional<Identifier> (const Record&));
}

#include "store/proof/ledger_audit.h"
namespace tacet::released {
static_assert(sizeof(LedgerAudit) > 0);
FIELD(LedgerAudit::verdict, Verdict);
FIELD(LedgerAudit::rules, LedgerRules);
FIELD(LedgerAudit::seals, std::map<Identifier, std::vector<LogHead>>);
FIELD(LedgerAudit::holds, std::map<Identifier, Ledgered<HoldPlaced>>);
static_assert(sizeof(LedgerAudit::Covered) > 0);
FIELD(LedgerAudit::Covered::length, Count);
FIELD(LedgerAudit::Covered::erased, bool);
AGGREGATE(LedgerAudit::Covered, Count, bool);
METHOD(LedgerAudit, covered, LedgerAudit::Covered (const Identifier&) const);
METHOD(LedgerAudit, witnessedLength, Count (const Identifier&) const);
METHOD(LedgerAudit, sealsOf, std::span<const LogHead> (const Identifier&) const);
FIELD(LedgerAudit::coveredLogs, std::map<Identifier, LedgerAudit::Covered>);
FIELD(LedgerAudit::witnessedLogs, std::map<Identifier, Count>);
AGGREGATE(LedgerAudit, Verdict, LedgerRules, std::map<Identifier, std::vector<LogHead>>, std::map<Identifier, Ledgered<HoldPlaced>>, std::map<Identifier, LedgerAudit::Covered>, std::map<Identifier, Count>);
static_assert(std::same_as<LedgerVisitor, std::function<void (std::string_view, const Hash&, const Record*)>>);
FUNCTION(auditLedger, LedgerAudit (const Layout&, const Trust&, const LedgerVisitor&));
CALL(auditLedger, const Layout&);
FUNCTION(readCheckpoint, std::optional<std::string> (const Layout&));
FUNCTION(readWitnessed, std::optional<Checkpoint> (const Layout&));
}

#include "store/proof/exporter.h"
namespace tacet::released {
static_assert(std::same_as<LineSink, std::function<void (std::string_view)>>);
static_assert(sizeof(Exporter) > 0);
static_assert(sizeof(Exporter::Log) > 0);
FIELD(Exporter::Log::file, SessionFile);
FIELD(Exporter::Log::id, Identifier);
FIELD(Exporter::Log::sealed, Count);
FIELD(Exporter::Log::unsealed, Count);
AGGREGATE(Exporter::Log, SessionFile, Identifier, Count, Count);
CONSTRUCTOR(Exporter, const Layout&, std::span<const SessionFile>);
METHOD(Exporter, logs, const std::vector<Exporter::Log>&() const);
METHOD(Exporter, neverSealed, const std::vector<SessionFile>&() const);
METHOD(Exporter, signer, const VerifierKey&() const);
METHOD(Exporter, cosigned, bool () const);
METHOD(Exporter, rotations, std::vector<std::string> () const);
METHOD(Exporter, forEachSealed, void (const Exporter::Log&, const RecordVisitor&) const);
METHOD(Exporter, writeBundle, void (const LineSink&) const);
METHOD(Exporter, writeDisclosure, void (const Exporter::Log&, const Opening&, const LineSink&) const);
}

#include "store/proof/hashed_lines.h"
namespace tacet::released {
static_assert(std::same_as<HashedLineVisitor, std::function<void (std::string_view, const Hash&)>>);
VALUE(Hashing::Plain);
VALUE(Hashing::Avx2);
VALUE(Hashing::Avx512);
FUNCTION(isSupported, bool (Hashing));
FUNCTION(fastestHashing, Hashing ());
FUNCTION(forEachHashedLine, void (const LineReader&, std::int64_t, std::int64_t, const HashedLineVisitor&, Hashing));
CALL(forEachHashedLine, const LineReader&, std::int64_t, std::int64_t, const HashedLineVisitor&);
}

#include "store/proof/seal_cache.h"
namespace tacet::released {
static_assert(sizeof(LedgerPosition) > 0);
FIELD(LedgerPosition::offset, std::int64_t);
FIELD(LedgerPosition::head, Hash);
FIELD(LedgerPosition::tree, MerkleFrontier);
FIELD(LedgerPosition::rules, LedgerRules);
AGGREGATE(LedgerPosition, std::int64_t, Hash, MerkleFrontier, LedgerRules);
static_assert(sizeof(SealCache) > 0);
CONSTRUCTOR(SealCache, const Layout&);
METHOD(SealCache, load, std::optional<LedgerPosition> (const Checkpoint&, const SigningKey&));
METHOD(SealCache, fetch, bool (const Identifier&, LedgerRules&));
METHOD(SealCache, save, void (const LedgerPosition&, const Checkpoint&, const SigningKey&));
}

#include "store/proof/notary.h"
namespace tacet::released {
static_assert(sizeof(Notary) > 0);
CONSTRUCTOR(Notary, const Store&);
METHOD(Notary, key, const SigningKey&() const);
METHOD(Notary, refuses, bool () const);
METHOD(Notary, seal, void (const Identifier&));
METHOD(Notary, sign, void ());
METHOD(Notary, record, void (std::span<const Body>));
METHOD(Notary, record, void (const Body&));
METHOD(Notary, rotate, void ());
METHOD(Notary, reset, void (const Reason&));
METHOD(Notary, unfinishedErasures, std::vector<ErasureFinished> ());
}

#include "store/proof/verify.h"
namespace tacet::released {
VALUE(Decoding::Unsealed);
VALUE(Decoding::All);
FUNCTION(verifyStore, Verdict (const Layout&, const Trust&, Decoding));
CALL(verifyStore, const Layout&);
FUNCTION(verifySession, Verdict (const Layout&, const Trust&, const Identifier&));
}

#include "store/proof/vevb.h"
namespace tacet::released {
CONSTANT(kMaxVevbBytes, const std::int64_t);
CONSTANT(kVevbEvents, const std::string_view);
CONSTANT(kVevbEdges, const std::string_view);
CONSTANT(kVevbCommits, const std::string_view);
CONSTANT(kVevbVerification, const std::string_view);
CONSTANT(kVevbRotations, const std::string_view);
static_assert(sizeof(VevbWriter) > 0);
METHOD(VevbWriter, addEvent, void (Json));
METHOD(VevbWriter, addEdge, void (Json));
METHOD(VevbWriter, finish, std::string (const SigningKey&, const std::vector<std::string>&, Timestamp) const);
static_assert(sizeof(VevbVerdict) > 0);
static_assert(std::derived_from<VevbVerdict, Verdict>);
FIELD(VevbVerdict::chainScope, std::string);
FIELD(VevbVerdict::hasSignature, bool);
FUNCTION(verifyVevb, VevbVerdict (std::string, const std::optional<PublicKey>&));
}

#include "store/session.h"
namespace tacet::released {
static_assert(sizeof(Position) > 0);
FIELD(Position::seq, Count);
FIELD(Position::at, Timestamp);
AGGREGATE(Position, Count, Timestamp);
static_assert(sizeof(ToolCall) > 0);
FIELD(ToolCall::position, Position);
FIELD(ToolCall::id, Identifier);
FIELD(ToolCall::tool, Identifier);
FIELD(ToolCall::category, Category);
FIELD(ToolCall::status, CallStatus);
FIELD(ToolCall::durationMs, std::optional<Count>);
FIELD(ToolCall::exitCode, std::optional<Count>);
FIELD(ToolCall::risk, std::optional<Risk>);
FIELD(ToolCall::programs, std::vector<Program>);
FIELD(ToolCall::agentId, std::optional<Identifier>);
FIELD(ToolCall::capability, std::optional<Capability>);
FIELD(ToolCall::background, bool);
FIELD(ToolCall::recoveredBy, std::optional<RecoveredBy>);
AGGREGATE(ToolCall, Position, Identifier, Identifier, Category, CallStatus, std::optional<Count>, std::optional<Count>, std::optional<Risk>, std::vector<Program>, std::optional<Identifier>, std::optional<Capability>, bool, std::optional<RecoveredBy>);
static_assert(sizeof(ChangedFile) > 0);
FIELD(ChangedFile::position, Position);
FIELD(ChangedFile::change, FileChange);
FIELD(ChangedFile::repository, std::optional<Digest>);
FIELD(ChangedFile::linkKeyId, Identifier);
FIELD(ChangedFile::source, ChangeSource);
FIELD(ChangedFile::toolCallId, std::optional<Identifier>);
FIELD(ChangedFile::actorId, Identifier);
AGGREGATE(ChangedFile, Position, FileChange, std::optional<Digest>, Identifier, ChangeSource, std::optional<Identifier>, Identifier);
static_assert(sizeof(SessionGap) > 0);
FIELD(SessionGap::position, Position);
FIELD(SessionGap::gap, Gap);
AGGREGATE(SessionGap, Position, Gap);
static_assert(sizeof(SessionResponse) > 0);
FIELD(SessionResponse::position, Position);
FIELD(SessionResponse::usage, UsageRecorded);
AGGREGATE(SessionResponse, Position, UsageRecorded);
static_assert(sizeof(Session) > 0);
FIELD(Session::id, Identifier);
FIELD(Session::header, std::optional<LogOpened>);
FIELD(Session::tenant, Identifier);
FIELD(Session::machine, std::optional<Identifier>);
FIELD(Session::actorId, Identifier);
FIELD(Session::model, std::optional<Identifier>);
FIELD(Session::repository, std::optional<Digest>);
FIELD(Session::branch, std::optional<Digest>);
FIELD(Session::startedAt, Timestamp);
FIELD(Session::lastSeenAt, Timestamp);
FIELD(Session::ended, bool);
FIELD(Session::records, Count);
FIELD(Session::unreadRecords, Count);
FIELD(Session::missingRecords, Count);
FIELD(Session::prompts, Count);
FIELD(Session::toolCalls, std::vector<ToolCall>);
FIELD(Session::fileChanges, std::vector<ChangedFile>);
FIELD(Session::commits, std::vector<CommitId>);
FIELD(Session::gaps, std::vector<SessionGap>);
FIELD(Session::responses, std::vector<SessionResponse>);
FIELD(Session::costs, std::vector<CostReported>);
FIELD(Session::compactions, std::vector<ContextCompacted>);
FIELD(Session::rules, std::set<Identifier>);
FIELD(Session::imported, bool);
METHOD(Session, errors, Count () const);
METHOD(Session, distinctFiles, Count () const);
METHOD(Session, usage, UsageCounts () const);
AGGREGATE(Session, Identifier, std::optional<LogOpened>, Identifier, std::optional<Identifier>, Identifier, std::optional<Identifier>, std::optional<Digest>, std::optional<Digest>, Timestamp, Timestamp, bool, Count, Count, Count, Count, std::vector<ToolCall>, std::vector<ChangedFile>, std::vector<CommitId>, std::vector<SessionGap>, std::vector<SessionResponse>, std::vector<CostReported>, std::vector<ContextCompacted>, std::set<Identifier>, bool);
static_assert(sizeof(SessionFold) > 0);
CONSTRUCTOR(SessionFold, Identifier);
METHOD(SessionFold, add, void (const Record&));
METHOD(SessionFold, addUnread, void (Count));
METHOD(SessionFold, take, Session ());
FUNCTION(readSession, std::optional<Session> (const SessionFile&, const std::function<void (const Record&)>&));
CALL(readSession, const SessionFile&);
}
