#include "ops/query/index/lines_read.h"

#include <bit>
#include <future>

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
  const auto everyOther = [&](std::size_t first) {
    for (std::size_t i = first; i < stretches_.size(); i += 2) {
      const Stretch& known = stretches_[i];
      if (known.lines == 0) continue;
      Stretch found{known.from};
      found.to = lines.forwards(
          [&](std::string_view line) {
            found.add(line);
            return found.lines < known.lines;
          },
          known.from);
      if (found != known) return false;
    }
    return true;
  };
  auto odd = std::async(stretches_.size() > 2 ? std::launch::async : std::launch::deferred, everyOther, 1);
  return everyOther(0) && odd.get();
}

}  // namespace tacet
