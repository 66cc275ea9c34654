#include "store/timestamp.h"

#include <chrono>

#include "store/clock.h"

namespace tacet {
namespace {

namespace chrono = std::chrono;
constexpr std::string_view kShape = "0000-00-00T00:00:00.000Z";

}  // namespace

Timestamp Timestamp::now() {
  return timeSource().now();
}

std::optional<Timestamp> Timestamp::parse(std::string_view text) {
  if (text.size() != kShape.size()) return std::nullopt;
  for (std::size_t i = 0; i < kShape.size(); ++i) {
    if (kShape[i] == '0' ? text[i] < '0' || text[i] > '9' : text[i] != kShape[i]) return std::nullopt;
  }
  const auto number = [text](std::size_t at, std::size_t width) {
    int value = 0;
    for (const char digit : text.substr(at, width)) value = value * 10 + (digit - '0');
    return value;
  };
  const auto date = chrono::year(number(0, 4)) / number(5, 2) / number(8, 2);
  if (!date.ok() || number(11, 2) > 23 || number(14, 2) > 59 || number(17, 2) > 59) return std::nullopt;
  const auto time = chrono::sys_days(date) + chrono::hours(number(11, 2)) + chrono::minutes(number(14, 2)) +
                    chrono::seconds(number(17, 2)) + chrono::milliseconds(number(20, 3));
  return Timestamp{time.time_since_epoch().count()};
}

std::string Timestamp::text() const {
  const chrono::sys_time<chrono::milliseconds> time{chrono::milliseconds(ms)};
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  std::string result(kShape);
  const auto put = [&result](std::size_t last, std::int64_t value) {
    for (std::size_t at = last + 1; at > 0 && value > 0; value /= 10) {
      result[--at] = static_cast<char>('0' + value % 10);
    }
  };
  put(3, static_cast<int>(date.year()));
  put(6, static_cast<unsigned>(date.month()));
  put(9, static_cast<unsigned>(date.day()));
  put(12, clock.hours().count());
  put(15, clock.minutes().count());
  put(18, clock.seconds().count());
  put(22, clock.subseconds().count());
  return result;
}

}  // namespace tacet
