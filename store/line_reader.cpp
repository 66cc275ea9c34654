#include "store/line_reader.h"

#include <algorithm>
#include <array>
#include <vector>

#include "config/text.h"

namespace tacet {
namespace {

// Small, because the hook's time goes on touching fresh pages, not on system calls.
constexpr std::int64_t kBackwardChunk = 8192;
constexpr std::int64_t kFirstForwardChunk = 4096;

}  // namespace

LineReader::LineReader(const File& file) : file_(&file), size_(file.size()), end_(lineStart(size_)) {}

std::int64_t LineReader::lineStart(std::int64_t offset) const {
  std::array<char, 2048> buffer{};
  while (offset > 0) {
    const auto count = std::min<std::int64_t>(offset, buffer.size());
    offset -= count;
    const std::string_view chunk(buffer.data(), file_->readInto(offset, buffer.data(), count));
    if (const auto at = chunk.rfind('\n'); at != std::string_view::npos) {
      return offset + static_cast<std::int64_t>(at) + 1;
    }
  }
  return 0;
}

std::int64_t LineReader::forwards(const Visitor& visit, std::int64_t from) const {
  std::string buffer;
  bool insideLongLine = false;
  for (std::size_t want = kFirstForwardChunk; from < end_; want = std::min(want * 4, kMaxLineBytes)) {
    buffer.resize(std::min<std::int64_t>(static_cast<std::int64_t>(want), end_ - from));
    std::string_view chunk(buffer.data(), file_->readInto(from, buffer.data(), buffer.size()));
    const auto lastNewline = chunk.rfind('\n');
    if (lastNewline == std::string_view::npos) {
      if (chunk.size() < want) break;  // Someone shortened the file.
      if (want < kMaxLineBytes) continue;
      from += static_cast<std::int64_t>(chunk.size());
      insideLongLine = true;
      continue;
    }
    for (chunk = chunk.substr(0, lastNewline + 1); !chunk.empty(); insideLongLine = false) {
      const auto line = takeUntil(chunk, '\n');
      from += static_cast<std::int64_t>(line.size()) + 1;
      if (!visit(insideLongLine ? "..." : line)) return from;
    }
  }
  return from;
}

void LineReader::backwards(const Visitor& visit, std::int64_t reach) const {
  std::array<char, kBackwardChunk> buffer{};
  std::vector<std::string_view> lines;
  for (std::int64_t to = end_; to > 0 && end_ - to < reach;) {
    const auto from = std::max<std::int64_t>(0, to - kBackwardChunk);
    std::string_view chunk(buffer.data(), file_->readInto(from, buffer.data(), to - from));
    if (from > 0) takeUntil(chunk, '\n');
    if (chunk.empty()) {
      const auto start = lineStart(to - 1);
      const auto length = static_cast<std::size_t>(to - 1 - start);
      if (!visit(length < kMaxLineBytes ? file_->read(start, length) : "...")) return;
      to = start;
      continue;
    }
    to -= static_cast<std::int64_t>(chunk.size());
    for (lines.clear(); !chunk.empty();) lines.push_back(takeUntil(chunk, '\n'));
    if (!std::all_of(lines.rbegin(), lines.rend(), std::cref(visit))) return;
  }
}

}  // namespace tacet
