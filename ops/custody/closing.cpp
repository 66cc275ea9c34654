#include "ops/custody/closing.h"

#include "ops/query/coverage/reviews.h"
#include "store/error.h"
#include "store/proof/notary.h"

namespace tacet {

std::vector<Identifier> closeDoubts(const Store& store, const MissingEvidence& missing,
                                    const std::vector<std::string>& ids, const Reason& reason) {
  const std::set<std::string> named(ids.begin(), ids.end());
  std::set<std::string> unknown = named;
  std::vector<Identifier> closed;
  std::vector<Body> records;
  for (const Doubt& doubt : missing.doubts) {
    const Identifier id = doubt.id();
    unknown.erase(id.text());
    if (doubt.closed || (!named.empty() && !named.contains(id.text()))) continue;
    const auto machine = doubt.from ? std::optional(doubt.from->machine) : std::nullopt;
    records.emplace_back(DoubtClosed{store.operatorId(), id, machine, reason, doubt.session});
    closed.push_back(id);
  }
  for (const std::string& name : named) {
    if (!isReviewId(name)) continue;
    unknown.erase(name);
    closed.push_back(Identifier::of(name));
    records.emplace_back(DoubtClosed{store.operatorId(), closed.back(), std::nullopt, reason, std::nullopt});
  }
  if (!unknown.empty())
    throw Error("no doubt has the id " + *unknown.begin() + " now; `tacet missing` lists them");
  if (!records.empty()) Notary(store).record(records);
  return closed;
}

}  // namespace tacet
