// libFuzzer's entry point. TACET_FUZZ_TARGET names the target.

#include <algorithm>
#include <cstdint>

#include "config/settings.h"
#include "store/error.h"
#include "tests/fuzz/targets.h"

namespace {

const tacet::test::FuzzTarget& chosenTarget() {
  const auto targets = tacet::test::fuzzTargets();
  const std::string name = tacet::processVariable("TACET_FUZZ_TARGET").value_or("");
  const auto found = std::ranges::find(targets, name, &tacet::test::FuzzTarget::name);
  if (found == targets.end()) throw tacet::Error("TACET_FUZZ_TARGET names no target");
  return *found;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto& target = chosenTarget();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
