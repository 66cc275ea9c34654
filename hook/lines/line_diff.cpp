#include "hook/lines/line_diff.h"

#include <bitset>
#include <span>

namespace tacet {
namespace {

using LineSpan = std::span<const Fingerprint>;

/// The places of the lines that the other version has too. No other line can be shared.
std::vector<std::size_t> sharedPlaces(LineSpan lines, LineSpan other, std::size_t offset) {
  std::bitset<1U << 16U> held;
  for (const Fingerprint line : other) held[line] = true;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (held[lines[i]]) places.push_back(offset + i);
  }
  return places;
}

/// Myers's greedy search for a shortest edit script. False if it gave up.
bool findCommon(int n, int m, const auto& equal, const auto& keep) {
  // After d edits, `reach[d][i]` is how far a path with i removals has got in the first version.
  std::vector<std::vector<int>> reach;
  const auto byAdding = [&reach](int d, int i) {
    return i == 0 || (i < d && reach[d - 1][i - 1] < reach[d - 1][i]);
  };
  const auto start = [&](int d, int i) {
    if (d == 0) return 0;
    return byAdding(d, i) ? reach[d - 1][i] : reach[d - 1][i - 1] + 1;
  };
  for (int d = 0; d <= kMaxDisplacedLines; ++d) {
    reach.emplace_back(d + 1);
    for (int i = 0; i <= d; ++i) {
      int x = start(d, i);
      int y = x + d - 2 * i;
      for (; x < n && y < m && equal(x, y); ++x) ++y;
      reach[d][i] = x;
      if (x < n || y < m) continue;
      for (int edits = d, removals = i; edits >= 0; --edits) {
        for (x = start(edits, removals); x < reach[edits][removals]; ++x) keep(x, x + edits - 2 * removals);
        if (!byAdding(edits, removals)) --removals;
      }
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<LineDiff> diffLines(const Fingerprints& before, const Fingerprints& after) {
  LineDiff diff{std::vector<bool>(before.size(), true), std::vector<bool>(after.size(), true)};
  const auto keep = [&diff](std::size_t was, std::size_t now) {
    diff.removed[was] = diff.added[now] = false;
  };
  std::size_t head = 0;
  std::size_t wasEnd = before.size();
  std::size_t nowEnd = after.size();
  for (; head < wasEnd && head < nowEnd && before[head] == after[head]; ++head) keep(head, head);
  while (head < wasEnd && head < nowEnd && before[wasEnd - 1] == after[nowEnd - 1]) keep(--wasEnd, --nowEnd);

  const LineSpan wasMiddle = LineSpan(before).subspan(head, wasEnd - head);
  const LineSpan nowMiddle = LineSpan(after).subspan(head, nowEnd - head);
  const auto was = sharedPlaces(wasMiddle, nowMiddle, head);
  const auto now = sharedPlaces(nowMiddle, wasMiddle, head);
  const bool found = findCommon(
      static_cast<int>(was.size()), static_cast<int>(now.size()),
      [&](int x, int y) { return before[was[x]] == after[now[y]]; },
      [&](int x, int y) { keep(was[x], now[y]); });
  return found ? std::optional(std::move(diff)) : std::nullopt;
}

}  // namespace tacet
