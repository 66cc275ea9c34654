#include "ops/text/time_zone.h"

#include <cstdlib>
#include <ctime>
#include <fstream>

#include "config/text.h"
#include "ops/text/errors.h"

namespace tacet {
namespace {

/// The C library takes a name that it does not know for UTC, and says nothing.
bool isKnownZone(const std::string& name) {
  if (name.starts_with('/') || contains(name, ".") || name.find('\0') != std::string::npos) return false;
  const char* folder = std::getenv("TZDIR");
  std::string magic(4, ' ');
  std::ifstream(std::string(folder != nullptr ? folder : "/usr/share/zoneinfo") + "/" + name)
      .read(magic.data(), std::ssize(magic));
  return magic == "TZif";
}

std::int64_t zoneOffsetMs(Timestamp moment) {
  const std::time_t seconds = moment.ms / 1000;
  std::tm local{};
  return ::localtime_r(&seconds, &local) != nullptr ? std::int64_t{local.tm_gmtoff} * 1000 : 0;
}

}  // namespace

TimeZone::TimeZone(const std::string& name) : utc_(lowercased(name) == "utc") {
  if (utc_) return;
  if (!isKnownZone(name))
    throw usageError("--timezone must be UTC or a name in the system's tzdata, such as Europe/Berlin");
  static std::mutex turns;
  turn_ = std::unique_lock(turns);
  // The variable is never removed again, since that would move others while a thread may be reading them.
  const char* own = std::getenv("TZ");
  previous_ = own != nullptr ? own : ":/etc/localtime";
  ::setenv("TZ", (":" + name).c_str(), 1);
  ::tzset();
}

TimeZone::~TimeZone() {
  if (utc_) return;
  ::setenv("TZ", previous_.c_str(), 1);
  ::tzset();
}

std::string TimeZone::dayOf(Timestamp moment) const {
  return Timestamp{moment.ms + (utc_ ? 0 : zoneOffsetMs(moment))}.text().substr(0, 10);
}

Timestamp TimeZone::whenClocksShow(Timestamp clock) const {
  if (utc_) return clock;
  // A time that clocks show twice is the first, and one that they skip goes by the offset before the change.
  const std::int64_t before = zoneOffsetMs({clock.ms - kDayMs});
  const std::int64_t after = zoneOffsetMs({clock.ms + kDayMs});
  const bool changed =
      zoneOffsetMs({clock.ms - before}) != before && zoneOffsetMs({clock.ms - after}) == after;
  return {clock.ms - (changed ? after : before)};
}

}  // namespace tacet
