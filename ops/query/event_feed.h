#pragma once

#include "ops/query/index/index.h"
#include "spool/ranges.h"

namespace tacet {

/// The events that a filter lets through, each once: first those there are, then those that arrive.
/// It goes by each log's numbers and not by time, since a recovered or delivered event may be an old one.
class EventFeed {
 public:
  using Visitor = std::function<void(const std::vector<ListedEvent>&)>;

  EventFeed(Layout layout, Filter filter);

  /// Oldest first, some at a time. With `last`, only that many of the newest.
  void visitPast(std::optional<Count> last, const Visitor& visit);
  /// Catches up, and returns what has come to match since, oldest first.
  std::vector<ListedEvent> arrivals();
  Index& index() { return index_; }

 private:
  struct Progress {
    Count records = 0;
    RangeSet done;
  };

  /// False if it has been passed on before.
  bool claim(const ListedEvent& event);

  Index index_;
  Filter filter_;
  std::map<std::pair<std::string, Identifier>, Progress> logs_;  ///< By path and log id.
};

}  // namespace tacet
