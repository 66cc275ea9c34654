#include "ops/query/log_groups.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tacet {

LogGroups::Changes LogGroups::catchUp(Index& index) {
  const std::vector<LogStamp>& present = index.stamps().logs;
  std::vector<std::int64_t> changed;
  std::vector<std::int64_t> touched;
  auto known = known_.begin();
  for (const LogStamp& log : present) {
    for (; known != known_.end() && known->log < log.log; ++known) touched.push_back(known->log);
    const bool wasKnown = known != known_.end() && known->log == log.log;
    if (!wasKnown || *known != log) changed.push_back(log.log);
    if (wasKnown) ++known;
  }
  for (; known != known_.end(); ++known) touched.push_back(known->log);
  if (changed.empty() && touched.empty()) return {};

  std::ranges::copy(link(index, changed), std::back_inserter(touched));
  std::ranges::copy(changed, std::back_inserter(touched));
  std::set<Id> ended;
  for (const std::int64_t log : touched) {
    if (const auto group = groupOf_.find(log); group != groupOf_.end()) ended.insert(group->second);
  }
  // The last group may have room. Otherwise each new session would be a group by itself.
  if (!groups_.empty()) ended.insert(groups_.rbegin()->first);

  std::set<std::int64_t> loose(changed.begin(), changed.end());
  for (const Id group : ended) {
    for (const std::int64_t log : groups_.at(group)) {
      groupOf_.erase(log);
      loose.insert(log);
    }
    groups_.erase(group);
  }
  known_ = present;
  std::vector<LogStamp> logs;
  for (const std::int64_t log : loose) {
    const auto found = std::ranges::lower_bound(known_, log, {}, &LogStamp::log);
    if (found != known_.end() && found->log == log) logs.push_back(*found);
  }
  return {{ended.begin(), ended.end()}, pack(logs)};
}

void LogGroups::endNextTime(Id group) {
  std::ranges::lower_bound(known_, groups_.at(group).front(), {}, &LogStamp::log)->stamp = {-1};
}

std::vector<std::int64_t> LogGroups::link(Index& index, const std::vector<std::int64_t>& logs) {
  decltype(keys_) added;
  index.sharedKeys(logs, [&](std::int64_t log, std::size_t hash) {
    const std::pair key(static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(log));
    if (!std::ranges::binary_search(keys_, key)) added.push_back(key);
  });
  std::ranges::sort(added);
  std::ranges::inplace_merge(keys_, keys_.insert(keys_.end(), added.begin(), added.end()));

  std::vector<std::int64_t> linked;
  std::optional<std::uint32_t> last;
  for (const auto& [hash, log] : added) {
    if (std::exchange(last, hash) == hash) continue;
    for (auto other = std::ranges::lower_bound(keys_, std::pair(hash, std::uint32_t{0}));
         other != keys_.end() && other->first == hash; ++other) {
      if (other->second == log) continue;
      linked.push_back(other->second);
      const std::int64_t own = familyOf(log);
      if (const std::int64_t theirs = familyOf(other->second); theirs != own) parents_[theirs] = own;
    }
  }
  return linked;
}

std::int64_t LogGroups::familyOf(std::int64_t log) {
  std::int64_t family = log;
  for (auto up = parents_.find(family); up != parents_.end(); up = parents_.find(family)) family = up->second;
  if (family != log) parents_[log] = family;
  return family;
}

std::vector<LogGroups::Id> LogGroups::pack(const std::vector<LogStamp>& logs) {
  std::map<std::int64_t, std::vector<LogStamp>> families;
  for (const LogStamp& log : logs) families[familyOf(log.log)].push_back(log);
  std::vector<Id> begun;
  Count bytes = 0;
  for (const auto& [family, members] : families) {
    if (begun.empty() || bytes >= groupBytes_) {
      begun.push_back(next_++);
      bytes = 0;
    }
    for (const LogStamp& member : members) {
      groups_[begun.back()].push_back(member.log);
      groupOf_[member.log] = begun.back();
      bytes += member.stamp.size;
    }
  }
  return begun;
}

}  // namespace tacet
