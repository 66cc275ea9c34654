#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>

#include "store/file.h"

namespace tacet {

/// No record comes near this. A longer line is damage, and is passed on as "...".
inline constexpr std::size_t kMaxLineBytes = 1 << 20;

/// Reads the complete lines that a file had when the reader was made, in bounded memory. Bytes before a
/// newline are never rewritten, so it needs no lock while others append. The file must outlive it.
class LineReader {
 public:
  /// Given a line without its newline, valid during the call. Returns whether to go on.
  using Visitor = std::function<bool(std::string_view line)>;
  static constexpr std::int64_t kWholeFile = std::numeric_limits<std::int64_t>::max();

  explicit LineReader(const File& file);

  /// The offset just past the last newline.
  std::int64_t end() const { return end_; }
  /// The bytes after it: a write in progress, or one that was cut short.
  std::int64_t tornBytes() const { return size_ - end_; }

  /// `from` must be the start of a line. Returns the offset just past the last line visited.
  std::int64_t forwards(const Visitor& visit, std::int64_t from = 0) const;
  /// Newest first, through about `reach` bytes.
  void backwards(const Visitor& visit, std::int64_t reach = kWholeFile) const;

  /// The start of the line that holds the byte at `offset`.
  std::int64_t lineStart(std::int64_t offset) const;

 private:
  const File* file_;
  std::int64_t size_;
  std::int64_t end_;
};

}  // namespace tacet
