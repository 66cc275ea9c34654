#include "store/proof/log_account.h"

#include <algorithm>

#include "store/json.h"

namespace tacet {

void LogAccount::add(const Record& record, std::string_view line) {
  const auto span = [this](Timestamp at) {
    earliest = std::min(at, earliest.value_or(at));
    latest = std::max(at, latest.value_or(at));
  };
  span(record.at);
  span(record.occurredAt());
  if (!tenant) tenant = record.tenant;
  const bool bears = record.fromLaterVersion() || record.as<Gap>() != nullptr ||
                     record.as<CommitCreated>() != nullptr || record.as<LogOpened>() != nullptr ||
                     record.as<SessionStarted>() != nullptr;
  const auto document = bears ? JsonDocument::tryParse(std::string(line)) : std::nullopt;
  if (!document || !record.session) return;
  const std::string_view action = (*document)["action"].text();
  const Json data = (*document)["data"];
  const auto word = [&data](std::string_view name) { return Identifier::parse(data[name].text()); };
  if (const auto at = Timestamp::parse(data["recovered"]["at"].text())) span(*at);
  if (action == Gap::kAction) {
    if (const auto reason = word("reason")) gaps.push_back({*record.session, record.seq, *reason});
  } else if (action == CommitCreated::kAction) {
    if (const auto commit = word("commit")) commits.push_back({*record.session, record.seq, *commit});
  } else if (action == LogOpened::kAction || action == SessionStarted::kAction) {
    if (const auto actor = word("actorId")) actors.insert(*actor);
  }
}

bool LogAccount::fits(const Manifest& manifest, const ManifestPart& part) const {
  const ManifestScope& scope = *manifest.scope;
  const auto ranIt = [&](const ManifestPerson& person) {
    return part.actorId ? part.actorId == person.actorId : actors.contains(person.actorId);
  };
  return latest >= scope.since && (!scope.until || earliest < scope.until) &&
         (!scope.tenantId || scope.tenantId == (part.tenantId ? part.tenantId : tenant)) &&
         (!scope.party || std::ranges::any_of(manifest.people, ranIt));
}

}  // namespace tacet
