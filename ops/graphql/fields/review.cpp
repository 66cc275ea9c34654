#include "ops/graphql/fields/arguments.h"
#include "ops/graphql/fields/fields.h"

namespace tacet::graphql {
namespace {

Data describeReview(const std::optional<Record>& record) {
  if (!record) return {};
  const FindingReviewed& review = *record->as<FindingReviewed>();
  return object(
      {{"actorId", review.actorId}, {"at", record->at}, {"note", review.note}, {"policy", review.policy}});
}

}  // namespace

Data describeFindings(RequestContext& context, const Data& arguments) {
  const std::vector<PolicyFinding> findings = context.findings(context.partyIn(arguments));
  return listOf(pageFrom(arguments, findings), [&context](const PolicyFinding& finding) {
    return object({{"id", finding.id},
                   {"rule", finding.rule},
                   {"subject", finding.subject},
                   {"sessionId", finding.session.id},
                   {"session", describeSession(context, context.sessionOf(finding.session))},
                   {"actorId", finding.actorId},
                   {"actorName", context.people().name(finding.actorId, tenantOf(finding.session.from))},
                   {"seq", finding.seq},
                   {"at", finding.at},
                   {"count", finding.count},
                   {"refused", finding.endings[static_cast<std::size_t>(CallStatus::Refused)]},
                   {"review", describeReview(finding.review)}});
  });
}

Data describeInventory(RequestContext& context, const Data& arguments) {
  return listOf(context.inventory(context.partyIn(arguments)), [](const InventoryItem& item) {
    return object({{"kind", item.kind},
                   {"name", item.name},
                   {"version", item.version},
                   {"firstUsedAt", item.firstAt},
                   {"lastUsedAt", item.lastAt},
                   {"people", item.people},
                   {"sessions", item.sessions}});
  });
}

}  // namespace tacet::graphql
