#include "ops/query/policy_findings.h"

#include "hook/reasons/patterns.h"
#include "ops/query/index/index.h"

namespace tacet {
namespace {

/// A name that is not known could be any, so only a pattern that allows all names allows it.
bool allowedBy(const std::optional<std::vector<std::string>>& patterns, const Identifier& name) {
  const bool known = !name.digested() && name.text() != kUnknownName;
  return !patterns || std::ranges::any_of(*patterns, [&](const std::string& pattern) {
    return known ? matchesPattern(pattern, name.text()) : pattern == "*";
  });
}

bool listsWord(const auto& words, const Identifier& name) {
  return std::ranges::any_of(words, [&name](auto word) { return nameOf(word) == name.text(); });
}

/// Whether a call of that class, recorded without reasons, could have had one that is up for review.
bool mayBeUpForReview(const Policy& policy, const Identifier& riskClass) {
  using enum CallReason;
  const bool permission = riskClass.text() == nameOf(Risk::Permission);
  return std::ranges::any_of(policy.reviewReasons, [permission](CallReason reason) {
    return permission ? reason == PrivilegeRaised
                      : reason == DataDestroyed || reason == WorkDiscarded || reason == HistoryRewritten ||
                            reason == InfrastructureChanged;
  });
}

std::optional<PolicyRule> ruleBrokenBy(const Policy& policy, UseKind kind, const Identifier& name) {
  const auto when = [](bool broken, PolicyRule rule) { return broken ? std::optional(rule) : std::nullopt; };
  switch (kind) {
    case UseKind::Client:
      return when(policy.allowedClients && !listsWord(*policy.allowedClients, name),
                  PolicyRule::AllowedClients);
    case UseKind::Model:
      return when(!allowedBy(policy.allowedModels, name), PolicyRule::AllowedModels);
    case UseKind::McpServer:
      return when(!allowedBy(policy.allowedMcpServers, name), PolicyRule::AllowedMcpServers);
    case UseKind::Mode:
      // A mode that tacet does not know may be a forbidden one under a new name.
      return when(listsWord(policy.forbiddenModes, name) ||
                      (!policy.forbiddenModes.empty() && name.text() == nameOf(PermissionMode::Other)),
                  PolicyRule::ForbiddenModes);
    case UseKind::Reason:
      return when(listsWord(policy.reviewReasons, name) || std::ranges::count(policy.reviewLabels, name) > 0,
                  PolicyRule::Review);
    case UseKind::Class:
      return when(mayBeUpForReview(policy, name), PolicyRule::Review);
    default:
      return std::nullopt;
  }
}

bool isSubjectAskedFor(const Filter& filter, const Use& use) {
  const std::string& name = use.name.text();
  if (!filter.reason && !filter.risky && !filter.mode && !filter.model && !filter.mcpServer) return true;
  if (use.kind == UseKind::Mode) return filter.mode && nameOf(*filter.mode) == name;
  if (use.kind == UseKind::Model) return filter.model && matchesPattern(*filter.model, name);
  if (use.kind == UseKind::McpServer) return filter.mcpServer && matchesPattern(*filter.mcpServer, name);
  return use.kind != UseKind::Client && (filter.risky || filter.reason == use.name);
}

/// The logs whose model is unknown only because their first turn is still running.
std::set<std::string> logsAwaitingAModel(const std::vector<ListedUse>& uses) {
  constexpr std::int64_t kLongestSilenceMs = 3'600'000;
  const Timestamp now = Timestamp::now();
  std::set<std::string> logs;
  for (const ListedUse& listed : uses) {
    if (listed.use.kind == UseKind::AwaitedModel &&
        std::abs(now.ms - listed.use.lastAt.ms) < kLongestSilenceMs)
      logs.insert(listed.file.path);
  }
  return logs;
}

Identifier findingIdOf(const ListedUse& listed, PolicyRule rule) {
  constexpr std::size_t kIdDigits = 12;
  const std::string facts = storeKeyOf(listed.file.from) + " " + listed.logId.text() + " " +
                            listed.file.id.text() + " " + std::string(nameOf(rule)) + " " +
                            std::string(nameOf(listed.use.kind)) + " " + listed.use.name.text();
  return Identifier::of("f_" + sha256(facts).text().substr(0, kIdDigits));
}

PolicyFindings findingsInIndex(const Policy& policy, Index& index, const Filter& filter,
                               const std::vector<LinkKey>& keys) {
  Filter sessions = filter;
  sessions.reason.reset();
  sessions.mode.reset();
  sessions.model.reset();
  sessions.mcpServer.reset();
  sessions.risky = false;
  std::set<UseKind> kinds{UseKind::Reason, UseKind::Class};
  if (policy.allowedClients) kinds.insert(UseKind::Client);
  if (policy.allowedModels) kinds.insert({UseKind::Model, UseKind::AwaitedModel});
  if (policy.allowedMcpServers) kinds.insert(UseKind::McpServer);
  if (!policy.forbiddenModes.empty()) kinds.insert(UseKind::Mode);

  const bool reviews = !policy.reviewReasons.empty() || !policy.reviewLabels.empty();
  PolicyFindings answer{.missing = missingFromCalls(index, sessions, keys, reviews)};
  const auto acts = index.acts(FindingReviewed::kAction);
  const std::vector<ListedUse> uses =
      index.uses(sessions, kinds, [&policy](UseKind kind, const Identifier& name) {
        return kind == UseKind::AwaitedModel || ruleBrokenBy(policy, kind, name).has_value();
      });
  const std::set<std::string> awaiting = logsAwaitingAModel(uses);
  for (const ListedUse& listed : uses) {
    const Use& use = listed.use;
    if (use.kind == UseKind::Model && awaiting.contains(listed.file.path)) continue;
    const auto rule = ruleBrokenBy(policy, use.kind, use.name);
    if (!rule || !isSubjectAskedFor(filter, use)) continue;
    PolicyFinding finding{findingIdOf(listed, *rule),
                          *rule,
                          use.name,
                          listed.file,
                          use.actorId,
                          use.first.seq,
                          use.first.at,
                          use.count,
                          std::nullopt,
                          use.endings};
    if (const auto act = acts.find(finding.id.text()); act != acts.end()) {
      auto record = decodeRecord(act->second);
      const auto* review = record ? record->as<FindingReviewed>() : nullptr;
      if (review != nullptr) finding.reviewedCount = review->count;
      if (review != nullptr) finding.reviewSeq = record->seq;
      if (review != nullptr && review->count >= use.count) finding.review = std::move(record);
    }
    answer.findings.push_back(std::move(finding));
  }
  return answer;
}

}  // namespace

Count PolicyFindings::open() const {
  return std::ranges::count_if(findings, [](const PolicyFinding& finding) { return !finding.review; });
}

PolicyFindings findingsUnder(const Policy& policy, Index& index, const Filter& filter,
                             const std::vector<LinkKey>& keys) {
  return index.consistently([&] {
    PolicyFindings answer = findingsInIndex(policy, index, filter, keys);
    if (answer.findings.empty()) index.recheck(filter);
    return answer;
  });
}

std::string endingsOf(const PolicyFinding& finding) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < finding.endings.size(); ++i) {
    if (finding.endings[i] > 0)
      parts.push_back(std::to_string(finding.endings[i]) + " " + std::string(kNames<CallStatus>[i]));
  }
  return joined(parts);
}

void writeFinding(JsonWriter& out, const PolicyFinding& finding) {
  out.field("id", finding.id).field("rule", finding.rule).field("subject", finding.subject);
  out.field("sessionId", finding.session.id).field("actorId", finding.actorId);
  if (finding.session.from) out.field("machineId", finding.session.from->machine);
  out.field("seq", finding.seq).field("at", finding.at).field("count", finding.count);
  out.key("outcomes").object([&] {
    for (std::size_t i = 0; i < finding.endings.size(); ++i)
      out.field(kNames<CallStatus>[i], finding.endings[i]);
  });
  out.field("reviewedCount", finding.reviewedCount).key("review");
  if (!finding.review) return out.value(nullptr);
  const FindingReviewed& review = *finding.review->as<FindingReviewed>();
  out.object([&] {
    out.field("actorId", review.actorId).field("at", finding.review->at);
    out.field("note", review.note).field("policy", review.policy);
  });
}

}  // namespace tacet
