#pragma once

#include <map>
#include <vector>

#include "store/session_records.h"

namespace tacet {

/// The records `first` to `last` of one log.
struct SeqRange {
  Count first = 0;
  Count last = 0;

  Count size() const { return last - first + 1; }
  bool operator==(const SeqRange&) const = default;
};

class RangeSet {
 public:
  void add(SeqRange range);
  void add(const RangeSet& other);
  /// Forgets `seq` and everything after it.
  void dropFrom(Count seq);

  /// In order, and no two touch.
  const std::vector<SeqRange>& ranges() const { return ranges_; }
  /// The parts of `wanted` that are not in the set.
  std::vector<SeqRange> missing(SeqRange wanted) const;

 private:
  std::vector<SeqRange> ranges_;
};

/// By log id.
using LogRanges = std::map<Identifier, RangeSet>;

}  // namespace tacet
