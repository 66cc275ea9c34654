#include "spool/ranges.h"

#include <algorithm>

namespace tacet {

void RangeSet::add(SeqRange range) {
  const auto from = std::ranges::lower_bound(ranges_, range.first - 1, {}, &SeqRange::last);
  const auto to = std::ranges::upper_bound(ranges_, range.last + 1, {}, &SeqRange::first);
  if (from < to) range = {std::min(range.first, from->first), std::max(range.last, (to - 1)->last)};
  ranges_.insert(ranges_.erase(from, to), range);
}

void RangeSet::add(const RangeSet& other) {
  for (const SeqRange& range : other.ranges_) add(range);
}

void RangeSet::dropFrom(Count seq) {
  std::erase_if(ranges_, [seq](const SeqRange& range) { return range.first >= seq; });
  if (!ranges_.empty()) ranges_.back().last = std::min(ranges_.back().last, seq - 1);
}

std::vector<SeqRange> RangeSet::missing(SeqRange wanted) const {
  std::vector<SeqRange> gaps;
  for (auto range = std::ranges::lower_bound(ranges_, wanted.first, {}, &SeqRange::last);
       range != ranges_.end() && range->first <= wanted.last; ++range) {
    if (range->first > wanted.first) gaps.push_back({wanted.first, range->first - 1});
    wanted.first = range->last + 1;
  }
  if (wanted.size() > 0) gaps.push_back(wanted);
  return gaps;
}

}  // namespace tacet
