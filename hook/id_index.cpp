#include "hook/id_index.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <optional>

#include "config/text.h"
#include "store/call_ids.h"
#include "store/error.h"
#include "store/sha256.h"

namespace tacet {
namespace {

/// About 250 ids, of which a filter then mistakes a few in a million.
constexpr std::int64_t kStretchBytes = 256 << 10;
constexpr std::array<std::string_view, 3> kIdMembers{R"("toolCallId":")", R"("taskId":")",
                                                     R"("agentName":")"};

std::uint64_t shortHashOf(std::string_view line) {
  std::uint64_t hash = 0;
  std::memcpy(&hash, sha256(line).bytes.data(), sizeof hash);
  return hash;
}

/// Stored as it is in memory. Another kind of machine finds `sum` wrong.
struct IdFilter {
  static constexpr std::uint32_t kWords = 125;
  using Probe = std::array<std::uint32_t, 8>;

  std::int64_t end = 0;
  std::uint64_t lastLine = 0;  ///< Its hash, which stands for the whole chain before it.
  std::array<std::uint64_t, kWords> words{};
  std::uint64_t sum = 0;

  static Probe probeFor(std::string_view id) {
    Probe bits{};
    std::memcpy(bits.data(), sha256(id).bytes.data(), sizeof bits);
    for (std::uint32_t& bit : bits) bit %= kWords * 64;
    return bits;
  }

  bool mayHold(const Probe& probe) const {
    return std::ranges::all_of(
        probe, [this](std::uint32_t bit) { return ((words.at(bit / 64) >> (bit % 64)) & 1U) != 0; });
  }

  void add(std::string_view id) {
    for (const std::uint32_t bit : probeFor(id)) words.at(bit / 64) |= std::uint64_t{1} << (bit % 64);
  }

  void addIdsOf(std::string_view line) {
    for (const std::string_view member : kIdMembers) {
      const void* found = ::memmem(line.data(), line.size(), member.data(), member.size());
      if (found == nullptr) continue;
      std::string_view value = line.substr(static_cast<const char*>(found) - line.data() + member.size());
      const auto id = Identifier::parse(takeUntil(value, '"'));
      if (!id) continue;
      add(id->text());
      if (firstCallId(*id) != id->text()) add(firstCallId(*id));
    }
  }

  std::uint64_t sumAfter(const IdFilter& previous) const {
    const auto mix = [](std::uint64_t into, std::uint64_t word) -> std::uint64_t {
      return std::rotl(into ^ word, 29) * 0x9e3779b97f4a7c15 + 1;
    };
    return std::accumulate(words.begin(), words.end(), mix(mix(previous.sum, end), lastLine), mix);
  }
};

/// One walk through the filters: those that are stored, and then those that the log still lacks.
class IdFilterWalk {
 public:
  IdFilterWalk(const LineReader& log, std::string_view id) : log_(log), probe_(IdFilter::probeFor(id)) {}

  void readStored(const File& file) {
    // Through a small buffer, because the hook's time goes on touching fresh pages.
    std::array<IdFilter, 8> buffer{};
    for (bool sound = true; sound;) {
      const std::size_t got = file.readInto(bytes_, reinterpret_cast<char*>(buffer.data()), sizeof buffer);
      for (std::size_t i = 0; i < buffer.size() && sound; ++i) {
        const IdFilter& filter = buffer.at(i);
        sound = i < got / sizeof filter && filter.sum == filter.sumAfter(last_) && filter.end <= log_.end();
        if (sound) take(filter);
      }
    }
  }

  /// Whether the filters so far were made from this log.
  bool fitsTheLog() const {
    bool sameLine = false;
    const auto compare = [&](std::string_view line) {
      sameLine = shortHashOf(line) == last_.lastLine;
      return false;
    };
    return last_.end > 0 && log_.forwards(compare, log_.lineStart(last_.end - 1)) == last_.end && sameLine;
  }

  /// Returns the new filters as they are stored.
  std::string extend() {
    std::string made;
    while (log_.end() - last_.end >= kStretchBytes) {
      const std::int64_t lastStart = log_.lineStart(last_.end + kStretchBytes - 1);
      IdFilter filter;
      filter.end = log_.forwards(
          [&filter, left = lastStart - last_.end](std::string_view line) mutable {
            filter.addIdsOf(line);
            left -= std::ssize(line) + 1;
            if (left < 0) filter.lastLine = shortHashOf(line);
            return left >= 0;
          },
          last_.end);
      if (filter.end <= last_.end) break;  // Someone shortened the file.
      filter.sum = filter.sumAfter(last_);
      made.append(reinterpret_cast<const char*>(&filter), sizeof filter);
      take(filter);
    }
    return made;
  }

  /// What the filters so far take in the file.
  std::int64_t bytes() const { return bytes_; }
  IdSearch result() const { return {stretches_, last_.end}; }

 private:
  void take(const IdFilter& filter) {
    if (filter.mayHold(probe_)) stretches_.push_back({last_.end, filter.end});
    last_ = filter;
    bytes_ += sizeof filter;
  }

  const LineReader& log_;
  IdFilter::Probe probe_;
  IdFilter last_;
  std::int64_t bytes_ = 0;
  std::vector<IdSearch::Stretch> stretches_;
};

}  // namespace

IdSearch searchIdIndex(const LineReader& log, const std::string& path, std::string_view id) {
  if (path.empty() || log.end() < kStretchBytes) return {};
  std::vector<std::string> ignored;
  std::optional<IdFilterWalk> walk(std::in_place, log, id);
  attempted(ignored, [&] {
    if (const auto file = File::openToRead(path)) walk->readStored(*file);
  });
  if (!walk->fitsTheLog()) walk.emplace(log, id);
  const std::int64_t stored = walk->bytes();
  if (const std::string made = walk->extend(); !made.empty())
    attempted(ignored, [&] { File::openToAppend(path).replaceTail(stored, made); });
  return walk->result();
}

void updateIdIndex(const LineReader& log, const std::string& path) {
  searchIdIndex(log, path, "");
}

}  // namespace tacet
