#include "ops/custody/reconcile/lineage.h"

#include <algorithm>

#include "ops/query/session_lookup.h"

namespace tacet {

Lineage::Lineage(const Layout& layout) {
  forEachSession(layout, [this](const Session& session) {
    Owner& owner = owners_.emplace_back(Owner{session.id, session.lastSeenAt});
    for (const auto& [position, usage] : session.responses) {
      if (usage.inherited) continue;
      owner.firstResponseAt = std::min(owner.firstResponseAt, position.at);
      responses_.try_emplace({position.at, usage.responseId.text()}, owners_.size() - 1);
    }
  });
}

void Lineage::markCopies(const Identifier& session, Activity& activity) const {
  if (activity.responses.empty()) return;
  const Timestamp first = activity.responses.front().place.at;
  activity.inherit([&](const SeenResponse& response) {
    const auto found = responses_.find({response.place.at, response.id});
    if (found == responses_.end()) return false;
    const Owner& owner = owners_[found->second];
    return owner.session != session && owner.firstResponseAt <= first;
  });
}

void Lineage::add(const Identifier& session, const Activity& activity) {
  const std::size_t owner = owners_.size();
  for (const SeenResponse& response : activity.responses) {
    if (activity.inherited(response.place)) continue;
    if (owners_.size() == owner) owners_.push_back({session, response.place.at});
    responses_.try_emplace({response.place.at, response.id}, owner);
  }
}

}  // namespace tacet
