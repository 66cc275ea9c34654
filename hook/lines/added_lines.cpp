#include "hook/lines/added_lines.h"

#include <algorithm>
#include <map>
#include <set>

#include "hook/lines/line_diff.h"
#include "store/record.h"

namespace tacet {
namespace {

/// Fewer lines than this are often alike by chance.
constexpr std::size_t kLinesInAMove = 4;

/// By the fingerprints of that many lines in a row, the file that lost them.
using RemovedBlocks = std::map<std::uint64_t, Digest>;

/// Visits each stretch of marked lines that has that many non-blank ones, with its first and last place.
void forEachBlock(const Fingerprints& lines, const std::vector<bool>& marked, const auto& visit) {
  std::vector<std::size_t> places;
  std::uint64_t block = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i] == kBlankLine) continue;
    if (!marked[i]) {
      places.clear();
      continue;
    }
    places.push_back(i);
    block = block << 16U | lines[i];
    if (places.size() >= kLinesInAMove) visit(block, places[places.size() - kLinesInAMove], i);
  }
}

LineRuns runsOf(const Fingerprints& lines, const std::vector<bool>& added) {
  std::vector<Fingerprints> runs;
  Fingerprint neighbour = kEdgeOfFile;
  bool open = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (added[i]) {
      if (!open) runs.push_back({neighbour});
      open = true;
      runs.back().push_back(lines[i]);
    } else if (lines[i] != kBlankLine) {
      if (open) runs.back().push_back(lines[i]);
      open = false;
      neighbour = lines[i];
    }
  }
  if (open) runs.back().push_back(kEdgeOfFile);
  return LineRuns(runs);
}

}  // namespace

std::vector<std::optional<LinesAdded>> findAddedLines(std::span<const ComparedFile> files) {
  std::vector<std::optional<LineDiff>> diffs;
  RemovedBlocks removed;
  std::map<Digest, Digest> deletedByContent;
  for (const auto& [change, before, after] : files) {
    const auto& diff = diffs.emplace_back(diffLines(before, after));
    if (!change.after && change.before) deletedByContent.emplace(*change.before, change.path);
    if (!diff) continue;
    forEachBlock(before, diff->removed,
                 [&, &path = change.path](std::uint64_t block, std::size_t /*first*/, std::size_t /*last*/) {
                   removed.emplace(block, path);
                 });
  }

  std::vector<std::optional<LinesAdded>> found(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    const FileChange& change = files[i].change;
    const auto& diff = diffs[i];
    if (!diff || !change.after) continue;
    std::vector<bool> written = diff->added;
    std::set<Digest> from;
    if (const auto old = deletedByContent.find(*change.after); old != deletedByContent.end()) {
      from.insert(old->second);
      written.assign(written.size(), false);
    }
    forEachBlock(files[i].after, diff->added, [&](std::uint64_t block, std::size_t first, std::size_t last) {
      const auto source = removed.find(block);
      if (source == removed.end()) return;
      if (source->second != change.path && from.size() < kMaxListItems) from.insert(source->second);
      for (std::size_t line = first; line <= last; ++line) written[line] = false;
    });
    found[i] = LinesAdded{.after = *change.after,
                          .before = change.before,
                          .movedFrom = {from.begin(), from.end()},
                          .path = change.path,
                          .runs = runsOf(files[i].after, written)};
  }
  return found;
}

}  // namespace tacet
