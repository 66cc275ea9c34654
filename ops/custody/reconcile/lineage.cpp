#include "ops/custody/reconcile/lineage.h"

#include <algorithm>

#include "ops/query/session_lookup.h"
#include "ops/text/errors.h"

namespace tacet {
namespace {

Seniority seniorityOf(const Source& main, const Activity& activity) {
  std::vector<Timestamp> times;
  for (const SeenResponse& response : activity.responses) {
    if (response.place.thread == 0) times.push_back(response.place.at);
  }
  if (times.empty()) return {};
  return {std::ranges::min(times), main.startedAt, std::ranges::max(times), main.sessionId};
}

}  // namespace

Lineage::Lineage(const Store& store) : store_(store) {
  forEachSession(store.layout(), [this](const Session& session) {
    Owner& owner = owners_.emplace_back(Owner{session.id, session.lastSeenAt});
    for (const auto& [position, usage] : session.responses) {
      owner.firstResponseAt = std::min(owner.firstResponseAt, position.at);
      ResponseKey key{position.at, usage.responseId.text()};
      if (usage.inherited) {
        copies_.emplace(std::move(key), session.id);
        continue;
      }
      responses_.try_emplace(std::move(key), owners_.size() - 1);
    }
  });
}

Lineage::ResponseKey Lineage::keyOf(Timestamp at, std::string_view id) const {
  return {at, store_.linkKey().identifier(id).text()};
}

void Lineage::keepRecordedNames(Activity& activity) const {
  for (SeenResponse& response : activity.responses) {
    if (response.bareId.empty()) continue;
    const ResponseKey key = keyOf(response.place.at, response.bareId);
    const auto copy = copies_.lower_bound({key, {}});
    if (responses_.contains(key) || (copy != copies_.end() && copy->first == key))
      response.id = response.bareId;
  }
}

void Lineage::markCopies(const Identifier& session, Activity& activity) const {
  if (activity.responses.empty()) return;
  const Timestamp first = activity.responses.front().place.at;
  activity.inherit([&](const SeenResponse& response) {
    const auto found = responses_.find(keyOf(response.place.at, response.id));
    if (found == responses_.end()) return false;
    const Owner& owner = owners_[found->second];
    return owner.session != session && owner.firstResponseAt <= first;
  });
}

std::set<std::string> Lineage::markCopiesOfUnrecorded(const Transcript& transcript, Activity& activity,
                                                      const std::vector<std::string>& roots) {
  std::set<std::string> parents;
  const Seniority own = seniorityOf(transcript.main(), activity);
  readRelatives(transcript.main(), own.firstResponseAt, roots);
  activity.inherit([&](const SeenResponse& response) {
    const ResponseKey key = keyOf(response.place.at, response.id);
    const auto found = eldest_.find(key);
    if (found == eldest_.end() || responses_.contains(key)) return false;
    const Seniority& relative = relatives_[found->second];
    if (relative.sessionId == own.sessionId || relative > own) return false;
    parents.insert(relative.sessionId);
    return true;
  });
  return parents;
}

/// Only a session that was alive at a response can have made it, so few are read, and each once.
void Lineage::readRelatives(const Source& fork, Timestamp firstResponseAt,
                            const std::vector<std::string>& roots) {
  if (!unread_) {
    unread_.emplace();
    for (const Transcript& each : discoverAround(store_.settings(), roots).transcripts) {
      if (each.main().agentId.empty()) unread_->emplace(each.main().startedAt, each.main());
    }
  }
  // Files' times may come from another clock than their lines'.
  const Timestamp aliveAt = std::min(firstResponseAt, Timestamp{fork.modifiedAt.ms - kDayMs});
  for (auto next = unread_->begin(); next != unread_->end() && next->first <= firstResponseAt;) {
    const Source& source = next->second;
    const bool recorded = added_.contains(store_.linkKey().identifier(source.sessionId));
    if (!recorded && (source.sessionId == fork.sessionId || source.adapter != fork.adapter ||
                      source.modifiedAt < aliveAt)) {
      ++next;
      continue;
    }
    // A file that cannot be read is reported when it is imported itself.
    std::vector<std::string> ignored;
    if (!recorded) attempted(ignored, [&] { readRelative(source, roots); });
    next = unread_->erase(next);
  }
}

void Lineage::readRelative(const Source& source, const std::vector<std::string>& roots) {
  const Identifier session = store_.linkKey().identifier(source.sessionId);
  const Activity activity = readActivity({{source}}, {}, roots, {}, Wanted::Usage);
  relatives_.push_back(seniorityOf(source, activity));
  for (const SeenResponse& response : activity.responses) {
    ResponseKey key = keyOf(response.place.at, response.id);
    if (activity.inherited(response.place) || response.counts.total() == 0 ||
        copies_.contains({key, session})) {
      continue;
    }
    std::size_t& eldest = eldest_.try_emplace(std::move(key), relatives_.size() - 1).first->second;
    if (relatives_.back() < relatives_[eldest]) eldest = relatives_.size() - 1;
  }
}

void Lineage::add(const Identifier& session, const Activity& activity) {
  added_.insert(session);
  const std::size_t owner = owners_.size();
  for (const SeenResponse& response : activity.responses) {
    if (activity.inherited(response.place)) continue;
    if (owners_.size() == owner) owners_.push_back({session, activity.responses.front().place.at});
    responses_.try_emplace(keyOf(response.place.at, response.id), owner);
  }
}

}  // namespace tacet
