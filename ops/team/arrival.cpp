#include "ops/team/arrival.h"

#include "ops/team/replica.h"
#include "store/platform.h"

namespace tacet {

std::optional<Timestamp> arrivalOf(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return Timestamp{modifiedNanoseconds(status) / 1'000'000};
}

Arrivals::Arrivals(const Machine& machine) : seen_(lastSeen(machine)) {}

std::optional<Timestamp> Arrivals::correct(const std::string& path, Timestamp dated) const {
  const auto arrived = arrivalOf(path);
  // A file that was written after the machine's last contact was copied, and has lost its time.
  if (!arrived || !seen_ || isAhead(*arrived, *seen_)) return std::nullopt;
  return isAhead(dated, *arrived) || dated.ms < arrived->ms - kClockJumpMs ? arrived : std::nullopt;
}

std::optional<Timestamp> Arrivals::correct(const std::string& path) const {
  const auto file = File::openToRead(path);
  const auto last = file ? lastRecord(LineReader(*file)) : std::nullopt;
  return last ? correct(path, last->at) : std::nullopt;
}

}  // namespace tacet
