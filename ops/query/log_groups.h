#pragma once

// Divides a store's logs into small groups whose figures can be added up. A fork repeats its parent's
// responses and carries on its running cost, so logs that share either are always in one group.

#include <map>
#include <unordered_map>

#include "ops/query/index/index.h"

namespace tacet {

class LogGroups {
 public:
  using Id = std::uint64_t;
  struct Changes {
    std::vector<Id> ended;
    std::vector<Id> begun;
  };

  /// A group takes no more logs once it has `groupBytes`.
  explicit LogGroups(Count groupBytes) : groupBytes_(groupBytes) {}

  /// A group ends when any of its logs changes. The index must be of the same generation each time.
  Changes catchUp(Index& index);
  void endNextTime(Id group);
  const std::vector<std::int64_t>& logsOf(Id group) const { return groups_.at(group); }

 private:
  /// Returns the logs that share a key with these.
  std::vector<std::int64_t> link(Index& index, const std::vector<std::int64_t>& logs);
  std::int64_t familyOf(std::int64_t log);
  std::vector<Id> pack(const std::vector<LogStamp>& logs);

  Count groupBytes_;
  std::vector<LogStamp> known_;
  std::map<Id, std::vector<std::int64_t>> groups_;
  std::unordered_map<std::int64_t, Id> groupOf_;
  Id next_ = 0;
  /// Keys with their logs, in order. None is ever taken out, and two keys may have one hash: either only
  /// joins logs that could have been apart.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> keys_;
  std::unordered_map<std::int64_t, std::int64_t> parents_;  ///< Towards the log that stands for a family.
};

}  // namespace tacet
