#pragma once

// One entry for each parser that tacet has of its own. scripts/fuzz runs them under libFuzzer.

#include <span>
#include <string_view>

namespace tacet::test {

struct FuzzTarget {
  std::string_view name;
  /// Takes any bytes. Throws, or crashes, only if it has found a fault.
  void (*run)(std::string_view input);
};

std::span<const FuzzTarget> fuzzTargets();

}  // namespace tacet::test
