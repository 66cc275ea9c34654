#pragma once

#include <string>

#include "spool/ranges.h"

namespace tacet {

/// Which records a target has taken: a file for each log, with a line `first last` for each range.
/// A line that cannot be read counts as not delivered, so damage causes a repeat and never a loss.
class Acknowledged {
 public:
  explicit Acknowledged(std::string folder) : folder_(std::move(folder)) {}

  RangeSet of(const Identifier& log) const;
  /// Without the logs of which nothing is acknowledged.
  LogRanges all() const;
  /// Durable on return.
  void add(const LogRanges& delivered) const;
  void remove(const LogRanges& lost) const;
  void forget(const Identifier& log) const;
  void forgetFrom(const Identifier& log, Count seq) const;

 private:
  void write(const Identifier& log, const RangeSet& ranges) const;

  std::string folder_;
};

}  // namespace tacet
