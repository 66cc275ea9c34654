#pragma once

// The figures of a whole store, for a program that is asked again after each change. They are kept in memory
// for each of the `LogGroups`, and come from the index's ordinary questions, so they hold no rule of their
// own.

#include <tuple>

#include "ops/query/log_groups.h"
#include "ops/query/session_costs.h"

namespace tacet {

/// From the first start of some sessions to their last record.
struct ActiveSpan {
  Timestamp first;
  Timestamp last;

  /// Nothing if there is no session.
  static std::optional<ActiveSpan> of(const std::vector<ListedSession>& sessions);
  ActiveSpan widenedBy(const ActiveSpan& other) const;
};

/// What the overview shows of some sessions, within the filter's period.
struct Figures {
  static constexpr Count kWorstActs = 8;

  /// Fills in all but `costs`. `sessions` are the filter's.
  static Figures of(Index& index, const Filter& filter, const std::vector<ListedSession>& sessions);

  Stats stats;
  SessionCosts costs;
  Count apiErrors = 0;
  Count riskyActs = 0;
  std::vector<ListedEvent> worstActs;
  std::optional<ActiveSpan> span;
};

/// For one thread, outside any `ScopedReading`.
class StoreFigures {
 public:
  explicit StoreFigures(Count groupBytes = 4 << 20) : groupBytes_(groupBytes), groups_(groupBytes) {}

  /// Whether they are the answer to a question with this filter, in the current scope.
  static bool answers(const Filter& filter);

  /// The first call reads the whole index, as does one after it was rebuilt or the price list has changed.
  void catchUp(Index& index, const Settings& settings);

  /// Its `costs` have no `byLog`.
  const Figures& whole() const { return whole_; }
  std::optional<UsageRow> usageOf(const std::string& path) const;
  /// As `Index::activity`. Another stretch than the last reads the whole index.
  std::map<Timestamp, ActivitySpan> activity(Index& index, Count stretchMs);

 private:
  struct Part {
    Figures figures;
    Count stretchMs = 0;
    std::map<Timestamp, ActivitySpan> activity;
  };

  void drop(LogGroups::Id group);
  void add(Index& index, LogGroups::Id group);
  void addUp();

  Count groupBytes_;
  LogGroups groups_;
  /// The index's generation, and the price list with its stamp. Nothing while the parts may be incomplete.
  std::optional<std::tuple<std::int64_t, std::string, Stamp>> basis_;
  std::optional<Pricing> pricing_;
  std::map<LogGroups::Id, Part> parts_;
  std::unordered_map<std::string_view, const UsageRow*> usage_;  ///< Into `parts_`.
  Figures whole_;
};

}  // namespace tacet
