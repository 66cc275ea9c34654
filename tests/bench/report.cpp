#include "tests/bench/report.h"

#include <cstdio>
#include <exception>

namespace tacet::bench {

void printHeading(const std::string& text) {
  std::printf("\n%s\n", text.c_str());
  std::fflush(stdout);
}

void printTiming(const std::string& name, const Timing& timing) {
  std::printf("  %-46s %10.2f ms     p95 %.2f\n", name.c_str(), timing.median, timing.p95);
}

void printFigure(const std::string& name, double value, const std::string& unit,
                 std::optional<Target> target) {
  std::printf("  %-46s %10.2f %s", name.c_str(), value, unit.c_str());
  if (target) {
    const bool ceiling = target->kind == Target::Kind::AtMost;
    const bool met = ceiling ? value <= target->value : value >= target->value;
    std::printf("%*s at %s %g: %s", 6 - static_cast<int>(unit.size()), "", ceiling ? "most" : "least",
                target->value, met ? "met" : "MISSED");
  }
  std::printf("\n");
}

int runBenchmark(const std::function<void()>& benchmark) {
  try {
    benchmark();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
  }
}

}  // namespace tacet::bench
