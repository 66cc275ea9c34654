// Every program that this suite starts inherits a cap on memory and CPU time, so a limit that fails to hold
// fails its test.

#include <gtest/gtest.h>
#include <sys/resource.h>

namespace tacet::test {
namespace {

class Caps : public ::testing::Environment {
  void SetUp() override {
    const rlimit seconds{60, 60};
    ASSERT_EQ(::setrlimit(RLIMIT_CPU, &seconds), 0);
#ifdef TACET_CAP_MEMORY  // The sanitizers reserve terabytes.
    const rlimit bytes{512 << 20, 512 << 20};
    ASSERT_EQ(::setrlimit(RLIMIT_DATA, &bytes), 0);
#endif
  }
};

[[maybe_unused]] const auto* const kCaps = ::testing::AddGlobalTestEnvironment(new Caps);

}  // namespace
}  // namespace tacet::test
