// Linked into copies of the two programs, for the tests in which they would sit out a long wait.

#include "tests/support/manual_clock.h"

namespace {

tacet::test::ManualClock programsClock;

}  // namespace
