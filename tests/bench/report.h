#pragma once

// One figure a line. A missed target is printed and fails nothing: a benchmark is not a test.

#include <functional>
#include <optional>
#include <string>

#include "tests/bench/timing.h"

namespace tacet::bench {

void printHeading(const std::string& text);
void printTiming(const std::string& name, const Timing& timing);

struct Target {
  enum class Kind : bool { AtMost, AtLeast };
  Kind kind;
  double value;
};
constexpr Target atMost(double value) {
  return {Target::Kind::AtMost, value};
}
constexpr Target atLeast(double value) {
  return {Target::Kind::AtLeast, value};
}

void printFigure(const std::string& name, double value, const std::string& unit,
                 std::optional<Target> target = {});

/// The body of a benchmark's `main`: a failure is reported, after the scratch files are removed.
int runBenchmark(const std::function<void()>& benchmark);

}  // namespace tacet::bench
