#pragma once

// What some sessions used and cost in a period, from the index. The figures are those of `tacet usage`.

#include <span>

#include "ops/query/index/index.h"
#include "ops/query/usage.h"

namespace tacet {

enum class Estimates : std::uint8_t { NotWanted, Made, ListUnusable };

/// The list that the settings name, read once for many sums.
struct Pricing {
  explicit Pricing(const Settings& settings);

  std::optional<PriceList> list;
  Estimates estimates = Estimates::NotWanted;
};

struct SessionCosts {
  SessionCosts() = default;
  /// `logs` are the sessions' paths, and must be among the filter's.
  SessionCosts(Index& index, const Pricing& pricing, const std::set<std::string>& logs, const Filter& filter);
  /// Of sessions that share no response or running cost with another part. It has no `byLog`.
  static SessionCosts sumOf(std::span<const SessionCosts* const> parts);

  /// See `costNotes`. A wrong price list is told of here.
  std::vector<std::string> notes() const;

  UsageRow total;
  std::vector<UsageRow> days;             ///< In UTC, oldest first.
  std::map<std::string, UsageRow> byLog;  ///< By `SessionFile::path`.
  Estimates estimates = Estimates::NotWanted;
  Count sessionsWithoutCost = 0;
  std::set<std::string> unpricedModels;
};

}  // namespace tacet
