#include "ops/query/index/lines_read.h"

#include <bit>
#include <future>
#include <span>
#include <utility>

namespace tacet {
namespace {

constexpr std::int64_t kLinesInAStretch = 2000;

}  // namespace

void LinesRead::Stretch::add(std::string_view line) {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  checksum = (std::rotl(checksum, 29) ^ std::hash<std::string_view>()(line)) * kOdd;
  ++lines;
}

void LinesRead::readOn(const LineReader& lines, const std::function<void(std::string_view line)>& visit) {
  if (stretches_.empty()) stretches_.emplace_back();
  while (true) {
    Stretch& last = stretches_.back();
    last.to = lines.forwards(
        [&](std::string_view line) {
          last.add(line);
          visit(line);
          return last.lines < kLinesInAStretch;
        },
        last.to);
    if (last.lines < kLinesInAStretch) return;
    stretches_.push_back({last.to, last.to});
  }
}

bool LinesRead::areStillIn(const LineReader& lines) const {
  const auto areThere = [&lines](std::span<const Stretch> left) {
    if (!left.empty() && left.back().lines == 0) left = left.first(left.size() - 1);
    if (left.empty()) return true;
    const std::int64_t to = left.back().to;
    Stretch found;
    const auto visit = [&](std::string_view line) {
      found.add(line);
      if (found.lines < left.front().lines) return true;
      if (std::exchange(found, {}).checksum != left.front().checksum) return false;
      left = left.subspan(1);
      return !left.empty();
    };
    return lines.forwards(visit, left.front().from) == to && left.empty();
  };
  const std::span all(stretches_);
  const std::size_t half = all.size() / 2;
  auto earlier = std::async(half > 0 ? std::launch::async : std::launch::deferred, areThere, all.first(half));
  return areThere(all.subspan(half)) && earlier.get();
}

}  // namespace tacet
