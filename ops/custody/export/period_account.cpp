#include "ops/custody/export/period_account.h"

#include <set>

#include "ops/query/policy_findings.h"
#include "ops/query/report_scope.h"
#include "ops/query/store_access.h"

namespace tacet {
namespace {

std::optional<Identifier> machineBehind(const std::optional<Provenance>& from) {
  return from ? std::optional(from->machine) : std::nullopt;
}

void stateAct(Manifest& manifest, const HistoryEntry& entry) {
  const Record& record = entry.record;
  const auto machine = machineBehind(entry.from);
  const auto actorOf = [&entry](const Identifier& recorded) -> std::optional<Identifier> {
    if (entry.actorWithheld) return std::nullopt;
    return entry.from && entry.from->actor ? *entry.from->actor : recorded;
  };
  const auto reasonOf = [&entry](const std::optional<Reason>& reason) {
    return entry.reasonWithheld ? std::nullopt : reason;
  };
  if (const auto* erased = record.as<SessionErased>()) {
    manifest.erasures.push_back({erased->sessionId, machine, record.at, Identifier::of(nameOf(erased->cause)),
                                 actorOf(erased->actorId), reasonOf(erased->reason)});
  } else if (const auto* placed = record.as<HoldPlaced>()) {
    manifest.holds.push_back({placed->holdId, machine, record.at, placed->sessionId, placed->subjectId,
                              actorOf(placed->actorId), reasonOf(placed->reason)});
  } else if (const auto* released = record.as<HoldReleased>()) {
    for (ManifestHold& hold : manifest.holds) {
      if (hold.holdId == released->holdId && hold.machineId == machine) hold.releasedAt = record.at;
    }
  }
}

ManifestFinding statementOf(const PolicyFinding& finding, const Filter& filter) {
  ManifestFinding stated{finding.id,
                         Identifier::of(nameOf(finding.rule)),
                         finding.subject,
                         finding.session.id,
                         machineBehind(finding.session.from),
                         finding.seq,
                         finding.at,
                         finding.count};
  if (!finding.review) return stated;
  const FindingReviewed& review = *finding.review->as<FindingReviewed>();
  stated.reviewedAt = finding.review->at;
  stated.note = review.note;
  if (!filter.choosesSessions()) stated.reviewedBy = review.actorId;
  return stated;
}

void stateOutsideReviews(Manifest& manifest, const PolicyFindings& ofAllTime, const Filter& filter) {
  std::set<std::pair<std::optional<Identifier>, Identifier>> exported;
  auto session = manifest.sessions.begin();
  for (const ManifestPart& part : manifest.parts) {
    for (Count i = 0; i < part.sessions; ++i, ++session) exported.emplace(part.machine, session->sessionId);
  }
  std::set<Identifier> stated;
  for (const ManifestFinding& finding : manifest.findings) stated.insert(finding.findingId);
  for (const PolicyFinding& finding : ofAllTime.findings) {
    if (finding.review && !stated.contains(finding.id) &&
        exported.contains({machineBehind(finding.session.from), finding.session.id}))
      manifest.outsideReviews.push_back(statementOf(finding, filter));
  }
}

}  // namespace

void stateScope(Manifest& manifest, const Settings& settings, const Filter& filter) {
  const Policy policy = loadPolicy(settings);
  Index index{Layout(settings.dir)};
  const ReportScope::Acts acts = ReportScope(index, filter).acts();
  manifest.scope = {false, filter.since,  filter.until,         filter.tenant,
                    {},    policy.digest, acts.unplacedErasures};
  if (filter.actors) {
    manifest.scope->party = Identifier::of(filter.ofTeam ? "team" : "person");
    for (const Identifier& actor : *filter.actors) manifest.people.push_back({actor});
  }
  for (const HistoryEntry& entry : acts.history.entries) stateAct(manifest, entry);
  const std::vector<LinkKey> keys = linkKeysToSearch(settings);
  const PolicyFindings answer = findingsUnder(policy, index, filter, keys);
  for (const PolicyFinding& finding : answer.findings)
    manifest.findings.push_back(statementOf(finding, filter));
  if (!filter.since && !filter.until) return;
  Filter always = filter;
  always.since = always.until = std::nullopt;
  stateOutsideReviews(manifest, findingsUnder(policy, index, always, keys), filter);
}

}  // namespace tacet
