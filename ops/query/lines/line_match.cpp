#include "ops/query/lines/line_match.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace tacet {
namespace {

/// Past this many, the file repeats itself too much to tell its lines apart.
constexpr std::size_t kMostStretches = 2'000'000;
/// A neighbour that is recorded this often lets one line in a thousand match by chance.
constexpr int kCommonNeighbour = 64;
/// Among this many lines, one recorded line in five hundred has a twin by chance.
constexpr int kMostRivals = 128;
/// A line that the file has more often than this says nothing without a neighbour.
constexpr std::size_t kCommonLine = 3;

/// A file's non-blank lines, between its two edges.
struct Outline {
  explicit Outline(const Fingerprints& file) : prints{kEdgeOfFile}, lines{-1} {
    for (int line = 0; line <= std::ssize(file); ++line) {
      const Fingerprint print = line < std::ssize(file) ? file[line] : kEdgeOfFile;
      if (print == kBlankLine) continue;
      prints.push_back(print);
      lines.push_back(line);
    }
    for (int i = 0; i < std::ssize(prints); ++i) places[prints[i]].push_back(i);
  }

  std::span<const int> placesOf(Fingerprint print) const {
    const auto found = places.find(print);
    return found == places.end() ? std::span<const int>() : found->second;
  }
  bool isRare(Fingerprint print) const { return print == kEdgeOfFile || placesOf(print).size() == 1; }

  Fingerprints prints;
  std::vector<int> lines;
  std::unordered_map<Fingerprint, std::vector<int>> places;
};

struct RecordedLine {
  Fingerprint print = 0;
  int blanksBefore = 0;        ///< Those that were added and are not placed yet.
  std::optional<int> foundAt;  ///< A line of the file.
};

/// One run without its blank lines. The first and the last line are neighbours, and were not added.
struct Hunk {
  std::size_t change = 0;
  const Outline* file = nullptr;
  std::vector<RecordedLine> lines;

  int size() const { return static_cast<int>(lines.size()); }
  bool isAdded(int at) const { return at > 0 && at < size() - 1; }
};

/// Lines of a hunk that the file has in a row.
struct Stretch {
  Hunk* hunk = nullptr;
  int from = 0;   ///< In the hunk.
  int place = 0;  ///< In the outline.
  int length = 0;
  bool hasRareLine = false;
  std::int64_t age = 0;

  int lineAt(int step) const { return hunk->file->lines[place + step]; }
};

class LineMatcher {
 public:
  LineMatcher(std::span<const RecordedLines> changes, std::span<const std::size_t> originOf,
              std::span<const std::int64_t> ages)
      : changes_(changes),
        originOf_(originOf),
        ages_(ages),
        matches_(originOf.size()),
        lengths_(originOf.size()) {
    for (std::size_t change = 0; change < changes.size(); ++change) {
      const Fingerprints* file = changes[change].file;
      const Outline& outline = outlines_.try_emplace(file, *file).first->second;
      for (const Fingerprints& run : changes[change].runs) addHunk(change, outline, run);
    }
  }

  std::vector<LineMatch> run() {
    for (Hunk& hunk : hunks_) findStretches(hunk);
    std::ranges::stable_sort(stretches_, [](const Stretch& a, const Stretch& b) {
      return std::tuple(b.length, a.age, b.hunk->change) < std::tuple(a.length, b.age, a.hunk->change);
    });
    for (const Fit fit : {Fit::Yes, Fit::Doubtful}) {
      for (const Stretch& stretch : stretches_) place(stretch, fit);
      for (const Stretch& stretch : stretches_) placeShifted(stretch, fit);
      if (fit != Fit::Yes) continue;
      for (const Stretch& stretch : stretches_) doubtTies(stretch);
      placeBetweenAnchors();
    }
    for (const Hunk& hunk : hunks_) placeAlone(hunk);
    return std::move(matches_);
  }

 private:
  void addHunk(std::size_t change, const Outline& outline, const Fingerprints& run) {
    Hunk hunk{change, &outline};
    int blanks = 0;
    for (const Fingerprint print : run) {
      if (print == kBlankLine) {
        ++blanks;
        continue;
      }
      hunk.lines.push_back({print, std::exchange(blanks, 0)});
      ++recorded_[print];
    }
    hunks_.push_back(std::move(hunk));
  }

  Fit fitOf(const Hunk& hunk, int line) const {
    const bool inFile = line >= 0 && line < std::ssize(originOf_);
    return inFile ? changes_[hunk.change].fits[originOf_[line]] : Fit::No;
  }

  void findStretches(Hunk& hunk) {
    const Fingerprints& prints = hunk.file->prints;
    const auto equal = [&](int at, int place) {
      return at >= 0 && place >= 0 && at < hunk.size() && place < std::ssize(prints) &&
             hunk.lines[at].print == prints[place];
    };
    for (int from = 0; from + 1 < hunk.size() && !gaveUp(); ++from) {
      for (const int place : hunk.file->placesOf(hunk.lines[from].print)) {
        if (!equal(from + 1, place + 1) || equal(from - 1, place - 1)) continue;
        Stretch stretch{&hunk, from, place};
        for (; equal(from + stretch.length, place + stretch.length); ++stretch.length) {
          stretch.hasRareLine = stretch.hasRareLine || hunk.file->isRare(prints[place + stretch.length]);
          const int line = stretch.lineAt(stretch.length);
          if (hunk.isAdded(from + stretch.length) && fitOf(hunk, line) != Fit::No)
            stretch.age = std::max(stretch.age, ages_[originOf_[line]]);
        }
        stretches_.push_back(stretch);
      }
    }
  }

  bool gaveUp() const { return stretches_.size() > kMostStretches; }

  bool bearsOut(const Stretch& stretch, int step) const {
    const Hunk& hunk = *stretch.hunk;
    if (stretch.length > 2) return stretch.hasRareLine || (step > 0 && step < stretch.length - 1);
    const Fingerprint neighbour = hunk.lines[stretch.from + 1 - step].print;
    return hunk.file->isRare(hunk.lines[stretch.from + step].print) &&
           recorded_.at(neighbour) <= kCommonNeighbour;
  }

  bool claim(const Stretch& stretch, int line, Fit fit) {
    if (fitOf(*stretch.hunk, line) != fit || matches_[line].change) return false;
    matches_[line] = {stretch.hunk->change, fit == Fit::Yes && !gaveUp()};
    lengths_[line] = stretch.length;
    return true;
  }

  void place(const Stretch& stretch, Fit fit) {
    Hunk& hunk = *stretch.hunk;
    const auto isHere = [&](int step) {
      return !hunk.isAdded(stretch.from + step) ||
             hunk.lines[stretch.from + step].foundAt == stretch.lineAt(step);
    };
    for (int step = 0; step < stretch.length; ++step) {
      RecordedLine& recorded = hunk.lines[stretch.from + step];
      const int line = stretch.lineAt(step);
      if (hunk.isAdded(stretch.from + step) && !recorded.foundAt && bearsOut(stretch, step) &&
          claim(stretch, line, fit))
        recorded.foundAt = line;
      if (step == 0 || (!stretch.hasRareLine && stretch.length == 2) || !isHere(step) || !isHere(step - 1))
        continue;
      for (int blank = stretch.lineAt(step - 1) + 1; blank < line && recorded.blanksBefore > 0; ++blank)
        recorded.blanksBefore -= static_cast<int>(claim(stretch, blank, fit));
    }
  }

  /// Where added lines end as the lines before them do, git and the hook may each take another of the two for
  /// the new ones.
  void placeShifted(const Stretch& stretch, Fit fit) {
    Hunk& hunk = *stretch.hunk;
    if (stretch.length < hunk.size()) return;
    const int added = hunk.size() - 2;
    for (int step = 1; step <= added; ++step) {
      RecordedLine& recorded = hunk.lines[step];
      if (recorded.foundAt || fitOf(hunk, stretch.lineAt(step)) != Fit::No) continue;
      for (const int other : {step - added, step + added}) {
        const int place = stretch.place + other;
        if (!recorded.foundAt && place >= 0 && place < std::ssize(hunk.file->prints) &&
            hunk.file->prints[place] == recorded.print && claim(stretch, stretch.lineAt(other), fit))
          recorded.foundAt = stretch.lineAt(other);
      }
    }
  }

  /// Two places in one commit may fit a recorded line equally well, and so may two people's changes one
  /// place.
  void doubtTies(const Stretch& stretch) {
    const Hunk& hunk = *stretch.hunk;
    for (int step = 0; step < stretch.length; ++step) {
      const int line = stretch.lineAt(step);
      if (!hunk.isAdded(stretch.from + step) || fitOf(hunk, line) != Fit::Yes || !bearsOut(stretch, step))
        continue;
      const auto found = hunk.lines[stretch.from + step].foundAt;
      LineMatch& match = matches_[line];
      if (found && !match.change && lengths_[*found] == stretch.length &&
          originOf_[*found] == originOf_[line]) {
        matches_[*found].sure = false;
        match = {hunk.change};
      } else if (!found && match.change && lengths_[line] == stretch.length &&
                 changes_[*match.change].actor != changes_[hunk.change].actor) {
        match.sure = false;
      }
    }
  }

  /// Where the file has a line of a hunk, if that is certain.
  static std::optional<int> anchorOf(const Hunk& hunk, int at) {
    if (hunk.isAdded(at)) return hunk.lines[at].foundAt;
    const auto places = hunk.file->placesOf(hunk.lines[at].print);
    return places.size() == 1 ? std::optional(hunk.file->lines[places.front()]) : std::nullopt;
  }

  /// A line that has lost both neighbours is still borne out if the file has it once, and just where the rest
  /// of its change says that it should be.
  void placeBetweenAnchors() {
    std::vector<std::pair<Hunk*, int>> waiting;
    std::optional<int> last;
    const auto settle = [&](std::optional<int> next) {
      for (const auto& [hunk, at] : std::exchange(waiting, {})) {
        if (last || next)
          placeBetween(*hunk, at, last.value_or(-1), next.value_or(static_cast<int>(originOf_.size())));
      }
      last = next;
    };
    for (std::size_t i = 0; i < hunks_.size(); ++i) {
      Hunk& hunk = hunks_[i];
      for (int at = 0; at < hunk.size(); ++at) {
        if (const auto anchor = anchorOf(hunk, at)) {
          settle(anchor);
        } else if (hunk.isAdded(at)) {
          waiting.emplace_back(&hunk, at);
        }
      }
      if (i + 1 == hunks_.size() || hunks_[i + 1].change != hunk.change) settle(std::nullopt);
    }
  }

  void placeBetween(Hunk& hunk, int at, int after, int before) {
    const auto places = hunk.file->placesOf(hunk.lines[at].print);
    if (places.size() != 1) return;
    const int line = hunk.file->lines[places.front()];
    if (line <= after || line >= before) return;
    int rivals = 0;
    for (int other = after + 1; other < before && rivals <= kMostRivals; ++other)
      rivals += static_cast<int>(fitOf(hunk, other) == Fit::Yes && !matches_[other].change);
    if (rivals <= kMostRivals && claim({.hunk = &hunk, .length = 1}, line, Fit::Yes))
      hunk.lines[at].foundAt = line;
  }

  /// Both neighbours of a line may have changed since, so one that is found nowhere else may still be this.
  void placeAlone(const Hunk& hunk) {
    for (int at = 1; at < hunk.size() - 1; ++at) {
      const auto places = hunk.file->placesOf(hunk.lines[at].print);
      if (hunk.lines[at].foundAt || (places.size() > kCommonLine && !gaveUp())) continue;
      for (const int place : places) {
        const int line = hunk.file->lines[place];
        if (fitOf(hunk, line) == Fit::Yes && !matches_[line].change) matches_[line] = {hunk.change};
      }
    }
  }

  std::span<const RecordedLines> changes_;
  std::span<const std::size_t> originOf_;
  std::span<const std::int64_t> ages_;
  std::map<const Fingerprints*, Outline> outlines_;
  std::vector<Hunk> hunks_;
  std::unordered_map<Fingerprint, int> recorded_;
  std::vector<Stretch> stretches_;
  std::vector<LineMatch> matches_;
  std::vector<int> lengths_;  ///< For each line, of the stretch that placed it.
};

}  // namespace

std::vector<LineMatch> matchLines(std::span<const RecordedLines> changes,
                                  std::span<const std::size_t> originOf, std::span<const std::int64_t> ages) {
  return LineMatcher(changes, originOf, ages).run();
}

}  // namespace tacet
