#include "ops/custody/reviewing.h"

#include "config/text.h"
#include "store/error.h"
#include "store/proof/notary.h"

namespace tacet {
namespace {

const PolicyFinding& findingCalled(const std::vector<PolicyFinding>& findings, std::string_view given) {
  const std::string prefix = lowercased(trimmed(given));
  if (prefix.empty()) throw usageError("a finding's id cannot be empty");
  const auto fits = [&prefix](const PolicyFinding& finding) { return finding.id.text().starts_with(prefix); };
  const Count fitting = std::ranges::count_if(findings, fits);
  if (fitting == 0) throw Error("no finding has the id " + prefix + " now; `tacet findings` lists them");
  if (fitting > 1)
    throw usageError(std::to_string(fitting) + " findings start with " + prefix + "; give more of the id");
  return *std::ranges::find_if(findings, fits);
}

/// `ID`, or `ID:COUNT` with the count that the reviewer saw.
const PolicyFinding& findingAsSeen(const std::vector<PolicyFinding>& findings, std::string_view given) {
  const std::size_t colon = given.find(':');
  const PolicyFinding& finding = findingCalled(findings, given.substr(0, colon));
  if (colon == std::string_view::npos) return finding;
  const auto seen = parseInteger(trimmed(given.substr(colon + 1)));
  if (!seen) throw usageError("after a finding's id and a colon, give the count that you looked at");
  if (*seen != finding.count) {
    throw Error("the count of " + finding.id.text() + " is " + std::to_string(finding.count) + ", not " +
                std::to_string(*seen) + "; look again with `tacet show " + finding.session.id.text() + "`");
  }
  return finding;
}

}  // namespace

std::vector<Identifier> reviewFindings(const Store& store, const Policy& policy,
                                       const std::vector<PolicyFinding>& findings,
                                       const std::vector<std::string>& ids, const Reason& note) {
  std::vector<Identifier> reviewed;
  std::vector<Body> records;
  for (const std::string& id : ids) {
    const PolicyFinding& finding = findingAsSeen(findings, id);
    if (std::ranges::count(reviewed, finding.id) > 0) continue;
    const auto& from = finding.session.from;
    records.emplace_back(FindingReviewed{.actorId = store.operatorId(),
                                         .count = finding.count,
                                         .findingId = finding.id,
                                         .machineId = from ? std::optional(from->machine) : std::nullopt,
                                         .note = note,
                                         .policy = policy.digest,
                                         .rule = Identifier::of(nameOf(finding.rule)),
                                         .sessionId = finding.session.id,
                                         .subject = finding.subject});
    reviewed.push_back(finding.id);
  }
  if (!records.empty()) Notary(store).record(records);
  return reviewed;
}

}  // namespace tacet
