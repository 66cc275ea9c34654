// Linked into copies of the two programs, for the tests in which they would sit out a long wait, or in which
// the machine's clock is wrong by CLOCK_AHEAD_DAYS.

#include "config/settings.h"
#include "config/text.h"
#include "tests/support/manual_clock.h"

namespace tacet::test {
namespace {

class ProgramsClock : public ManualClock {
 public:
  Timestamp now() const override { return {ManualClock::now().ms + days_ * kDayMs}; }

 private:
  const std::int64_t days_ = parseInteger(processVariable("CLOCK_AHEAD_DAYS").value_or("")).value_or(0);
};

ProgramsClock programsClock;

}  // namespace
}  // namespace tacet::test
