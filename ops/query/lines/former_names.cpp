#include "ops/query/lines/former_names.h"

#include <algorithm>
#include <limits>

#include "hook/lines/eligibility.h"
#include "hook/lines/fingerprints.h"
#include "ops/query/missing_evidence.h"

namespace tacet {
namespace {

/// Fewer are often alike by chance.
constexpr std::size_t kFewestSharedPairs = 2;

/// Each two non-blank lines in a row. In a long file, a single fingerprint is often there by chance.
using LinePairs = std::set<std::pair<Fingerprint, Fingerprint>>;

void addPairs(const Fingerprints& lines, LinePairs& pairs) {
  Fingerprint last = kBlankLine;
  for (const Fingerprint line : lines) {
    if (line == kBlankLine || line == kEdgeOfFile) continue;
    if (last != kBlankLine) pairs.emplace(last, line);
    last = line;
  }
}

LinePairs pairsIn(const GitBlame& blame, const LinkKey& key) {
  Fingerprinter fingerprinter(key);
  Fingerprints lines;
  for (const std::string& line : blame.lines) lines.push_back(fingerprinter.ofLine(line));
  LinePairs pairs;
  addPairs(lines, pairs);
  return pairs;
}

std::size_t countShared(const LinePairs& some, const LinePairs& others) {
  return static_cast<std::size_t>(
      std::ranges::count_if(some, [&others](const auto& pair) { return others.contains(pair); }));
}

}  // namespace

std::set<std::string> namesReplacedIn(const Git& git, const std::string& commit, const GitBlame& blame,
                                      const LinkKey& key) {
  std::vector<std::string> names;
  std::vector<std::string> blobs;
  for (const auto& [name, blob] : deletedBy(git, commit)) {
    names.push_back(name);
    blobs.push_back(blob);
  }
  std::set<std::string> replaced;
  if (names.empty()) return replaced;
  const LinePairs now = pairsIn(blame, key);
  git.readObjects(blobs, kMaxFingerprintedBytes, [&](std::size_t number, std::string_view content) {
    LinePairs was;
    addPairs(Fingerprinter(key).ofText(content), was);
    if (const std::size_t shared = countShared(was, now); shared > 0 && 2 * shared >= was.size())
      replaced.insert(names[number]);
  });
  return replaced;
}

void GoneFiles::read(Timestamp since, Timestamp until) {
  if (since >= until) return;
  Filter filter = search_.place;
  filter.since = since;
  filter.until = until;
  filter.actions = {std::string(LinesAdded::kAction)};
  for (const ListedEvent& event :
       search_.index.events(filter, {.limit = std::numeric_limits<Count>::max()})) {
    const auto* added = event.record.as<LinesAdded>();
    if (added == nullptr) continue;
    for (Fingerprints& run : added->runs.runs()) runs_[added->path].push_back(std::move(run));
  }
}

void GoneFiles::gather(Timestamp authoredAt, Timestamp committedAt) {
  const Timestamp since{std::max<Count>(0, std::min(authoredAt, committedAt).ms - kLongestUncommittedMs)};
  // What a turn commits is recorded when it ends.
  const Timestamp until{std::max(authoredAt, committedAt).ms + kDayMs};
  auto& [from, to] = period_ ? *period_ : period_.emplace(since, since);
  read(since, from);
  read(to, until);
  from = std::min(from, since);
  to = std::max(to, until);
}

bool GoneFiles::any(const std::optional<std::string>& revision) const {
  return std::ranges::any_of(runs_, [&](const auto& entry) { return !search_.has(revision, entry.first); });
}

std::map<Digest, Likeness> GoneFiles::resembledBy(const GitBlame& blame,
                                                  const std::optional<std::string>& revision,
                                                  const std::set<Digest>& known) const {
  std::vector<Digest> gone;
  for (const auto& [path, runs] : runs_) {
    if (!known.contains(path) && !search_.has(revision, path)) gone.push_back(path);
  }
  std::map<Digest, Likeness> found;
  if (gone.empty()) return found;
  for (const LinkKey& key : search_.keys) {
    const LinePairs now = pairsIn(blame, key);
    for (const Digest& path : gone) {
      LinePairs recorded;
      for (const Fingerprints& run : runs_.at(path)) addPairs(run, recorded);
      const std::size_t shared = countShared(recorded, now);
      const bool mostOfFile = 2 * shared >= now.size();
      const bool mostOfRecord = 2 * shared >= recorded.size();
      if (shared >= kFewestSharedPairs && (mostOfFile || mostOfRecord))
        found[path] = mostOfFile && mostOfRecord ? Likeness::Mutual : Likeness::Partial;
    }
  }
  return found;
}

}  // namespace tacet
