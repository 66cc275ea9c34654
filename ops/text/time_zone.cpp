#include "ops/text/time_zone.h"

#include <chrono>
#include <cstdlib>
#include <fstream>

#include "config/text.h"
#include "ops/text/errors.h"

namespace tacet {
namespace {

/// cctz would open any path, and remembers every name that it is asked for. A reader chooses the name.
bool isKnownZone(const std::string& name) {
  if (name.starts_with('/') || contains(name, ".") || name.find('\0') != std::string::npos) return false;
  const char* folder = std::getenv("TZDIR");
  std::string magic(4, ' ');
  std::ifstream(std::string(folder != nullptr ? folder : "/usr/share/zoneinfo") + "/" + name)
      .read(magic.data(), std::ssize(magic));
  return magic == "TZif";
}

}  // namespace

TimeZone::TimeZone(const std::string& name) {
  if (lowercased(name) != "utc" && !(isKnownZone(name) && cctz::load_time_zone(name, &zone_)))
    throw usageError("--timezone must be UTC or a name in the system's tzdata, such as Europe/Berlin");
}

std::string TimeZone::dayOf(Timestamp moment) const {
  const cctz::time_point<std::chrono::milliseconds> at{std::chrono::milliseconds(moment.ms)};
  return Timestamp{moment.ms + std::int64_t{zone_.lookup(at).offset} * 1000}.text().substr(0, 10);
}

Timestamp TimeZone::whenClocksShow(Timestamp clock) const {
  // A time that clocks show twice is the first, and one that they skip goes by the offset before the change.
  const auto at = zone_.lookup(cctz::civil_second(1970) + clock.ms / 1000).pre;
  return {at.time_since_epoch().count() * 1000 + clock.ms % 1000};
}

}  // namespace tacet
