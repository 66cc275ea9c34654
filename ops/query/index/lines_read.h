#pragma once

// Which lines of a log have been folded. A chain's head would not show an edit in the middle, so this keeps a
// checksum of them all.

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "store/line_reader.h"

namespace tacet {

class LinesRead {
 public:
  /// Visits the lines after those that have been read, which then count as read.
  void readOn(const LineReader& lines, const std::function<void(std::string_view line)>& visit);
  /// Whether the file still begins with them. It reads them all, on two threads.
  bool areStillIn(const LineReader& lines) const;

  static void state(auto& r, auto& each) { each(r.stretches_); }

 private:
  struct Stretch {
    std::int64_t from = 0;
    std::int64_t to = 0;
    std::int64_t lines = 0;
    std::uint64_t checksum = 0;

    void add(std::string_view line);
  };

  std::vector<Stretch> stretches_;
};

}  // namespace tacet
