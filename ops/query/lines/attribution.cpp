#include "ops/query/lines/attribution.h"

#include <deque>
#include <future>
#include <utility>

#include "config/text.h"
#include "hook/lines/eligibility.h"
#include "hook/lines/fingerprints.h"
#include "ops/query/lines/change_fates.h"
#include "ops/query/lines/former_names.h"
#include "ops/query/lines/line_match.h"
#include "store/file.h"

namespace tacet {
namespace {

/// What holds for the lines of one origin that match nothing.
struct Unmatched {
  std::optional<LineDoubt> doubt;
  MissingEvidence missing;
};

bool isBy(Timestamp time, const LineOrigin& origin) {
  return time < origin.madeBy;
}

bool isLongBefore(const Attribution& change, const LineOrigin& origin) {
  return change.file.position.at.ms <
         std::min(origin.authoredAt, origin.committedAt).ms - kLongestUncommittedMs;
}

/// Matches one file's lines with its changes.
class FileJudge {
 public:
  FileJudge(const GitBlame& blame, const std::vector<Attribution>& changes,
            const std::vector<CommittedVersion>& versions, const std::vector<LinkKey>& keys)
      : blame_(blame), changes_(changes), fates_(fatesOf(changes, versions, keys)) {
    for (const LinkKey& key : keys) keys_.emplace(key.id(), &key);
    for (const LineOrigin& origin : blame.origins) {
      const auto version = std::ranges::find(versions, origin.commit, &CommittedVersion::commit);
      newerVersions_.push_back(origin.commit.empty() ? -1 : version - versions.begin());
    }
  }

  /// `loose` are the paths that this file may or may not have had.
  std::vector<LineMatch> match(const Git& git, const LineQuestion& question, const std::set<Digest>& loose) {
    std::vector<RecordedLines> recorded;
    std::vector<std::size_t> numbers;
    for (std::size_t change = 0; change < changes_.size(); ++change) {
      const ChangedFile& file = changes_[change].file;
      if (!file.lines || !keys_.contains(file.linkKeyId)) continue;
      RecordedLines lines{file.lines->runs(), &printsUnder(file.linkKeyId), {}, file.actorId};
      for (std::size_t origin = 0; origin < blame_.origins.size(); ++origin)
        lines.fits.push_back(
            std::min(fit(change, origin), loose.contains(file.change.path) ? Fit::Doubtful : Fit::Yes));
      recorded.push_back(std::move(lines));
      numbers.push_back(change);
    }
    std::vector<std::int64_t> ages;
    ages.reserve(blame_.origins.size());
    for (std::size_t origin = 0; origin < blame_.origins.size(); ++origin)
      ages.push_back(blame_.origins[origin].madeBy.ms - newerVersions_[origin]);
    std::vector<LineMatch> matches = matchLines(recorded, blame_.originOf, ages);
    for (LineMatch& match : matches) {
      if (match.change) match.change = numbers[*match.change];
    }
    doubtRetyped(git, matches);
    doubtOtherBranches(git, question, matches);
    return matches;
  }

  /// Whether the change may first have come into the history with this origin.
  bool mayBeNewIn(std::size_t change, std::size_t origin) const {
    return !wasCommittedBefore(change, origin) && !isLongBefore(changes_[change], blame_.origins[origin]);
  }

  /// Whether a change without fingerprints may have added lines of this origin.
  std::optional<LineDoubt> doubtAbout(std::size_t origin) const {
    std::optional<LineDoubt> doubt;
    for (std::size_t change = 0; change < changes_.size(); ++change) {
      const ChangedFile& file = changes_[change].file;
      if ((file.lines && keys_.contains(file.linkKeyId)) || file.change.action == FileAction::Deleted ||
          !mayPrecede(change, origin) || !mayBeNewIn(change, origin))
        continue;
      if (isOwnWork(file.source)) return LineDoubt::NoLineEvidence;
      doubt = LineDoubt::InDoubt;
    }
    return doubt;
  }

 private:
  const Fingerprints& printsUnder(const Identifier& key) {
    const auto [entry, isNew] = prints_.try_emplace(key);
    if (isNew) {
      Fingerprinter fingerprinter(*keys_.at(key));
      for (const std::string& line : blame_.lines) entry->second.push_back(fingerprinter.ofLine(line));
    }
    return entry->second;
  }

  bool wasCommittedBefore(std::size_t change, std::size_t origin) const {
    const auto& version = fates_[change].committedIn;
    return version && std::cmp_greater(*version, newerVersions_[origin]);
  }

  /// The commit is dated before the change and holds just what it left, and nothing shows that date to be
  /// true.
  bool mayBeBackdated(std::size_t change, std::size_t origin) const {
    const auto& version = fates_[change].predatedBy;
    const auto& storedAt = blame_.origins[origin].storedAt;
    return version && std::cmp_equal(*version, newerVersions_[origin]) &&
           (!storedAt || *storedAt >= earliestTimeOf(changes_[change]));
  }

  bool mayPrecede(std::size_t change, std::size_t origin) const {
    return mayHaveBegunBy(changes_[change], blame_.origins[origin].madeBy) || mayBeBackdated(change, origin);
  }

  /// A commit that was authored before a change may have been amended with it, or only rebased since. The
  /// second is as likely if the change was committed on another branch.
  void doubtOtherBranches(const Git& git, const LineQuestion& question,
                          std::vector<LineMatch>& matches) const {
    std::map<std::size_t, std::set<Identifier>> sessionsByOrigin;
    for (std::size_t line = 0; line < matches.size(); ++line) {
      LineMatch& match = matches[line];
      const LineOrigin& origin = blame_.origins[blame_.originOf[line]];
      if (!match.sure || !match.change || origin.beforeBase || origin.commit.empty() ||
          earliestTimeOf(changes_[*match.change]).ms < origin.authoredAt.ms + 1000)
        continue;
      const auto [entry, isNew] = sessionsByOrigin.try_emplace(blame_.originOf[line]);
      if (isNew) entry->second = sessionsThatLeft(contentsOnOtherBranches(git, question, origin));
      match.sure = !entry->second.contains(changes_[*match.change].sessionId);
    }
  }

  std::set<Identifier> sessionsThatLeft(const std::vector<Hash>& contents) const {
    std::set<Digest> digests;
    for (const Hash& content : contents) {
      for (const auto& [id, key] : keys_) digests.insert(key->digest(Linkable::Content, content));
    }
    std::set<Identifier> sessions;
    for (const Attribution& change : changes_) {
      if (const auto& after = change.file.change.after; after && digests.contains(*after))
        sessions.insert(change.sessionId);
    }
    return sessions;
  }

  Fit fit(std::size_t change, std::size_t origin) const {
    const LineOrigin& commit = blame_.origins[origin];
    if (!isBy(earliestTimeOf(changes_[change]), commit))
      return mayPrecede(change, origin) ? Fit::Doubtful : Fit::No;
    const auto& undoneAt = fates_[change].undoneAt;
    const bool undone = undoneAt && isBy(*undoneAt, commit);
    const bool sure =
        isOwnWork(changes_[change].file.source) && !undone && !isLongBefore(changes_[change], commit);
    return sure ? Fit::Yes : Fit::Doubtful;
  }

  /// A line that is newer than the commit of its change was moved since, or was removed and written again.
  void doubtRetyped(const Git& git, std::vector<LineMatch>& matches) {
    std::map<std::size_t, std::vector<std::size_t>> linesByOrigin;
    for (std::size_t line = 0; line < matches.size(); ++line) {
      LineMatch& match = matches[line];
      if (!match.sure || !match.change || !wasCommittedBefore(*match.change, blame_.originOf[line])) continue;
      match.sure = false;
      linesByOrigin[blame_.originOf[line]].push_back(line);
    }
    std::vector<std::string> earlier;
    std::vector<const std::vector<std::size_t>*> lists;
    for (const auto& [origin, lines] : linesByOrigin) {
      earlier.push_back(blame_.origins[origin].previous);
      lists.push_back(&lines);
    }
    git.readObjects(earlier, kMaxFingerprintedBytes, [&](std::size_t number, std::string_view content) {
      const auto& [id, key] = *keys_.begin();
      const Fingerprints held = Fingerprinter(*key).ofText(content);
      for (const std::size_t line : *lists[number])
        matches[line].sure = std::ranges::find(held, printsUnder(id)[line]) != held.end();
    });
  }

  const GitBlame& blame_;
  const std::vector<Attribution>& changes_;
  std::vector<ChangeFate> fates_;
  std::map<Identifier, const LinkKey*> keys_;
  std::map<Identifier, Fingerprints> prints_;
  std::vector<std::ptrdiff_t> newerVersions_;  ///< For each origin, its place among the committed versions.
};

LineRange rangeOfLine(std::size_t line, const LineMatch& match, const std::vector<Attribution>& changes,
                      const Unmatched& otherwise) {
  LineRange range{static_cast<Count>(line) + 1, static_cast<Count>(line) + 1, LineStatus::Unknown};
  if (match.change && match.sure) {
    range.status = LineStatus::Agent;
  } else if (match.change) {
    range.doubt = isOwnWork(changes[*match.change].file.source) ? LineDoubt::WeakMatch : LineDoubt::InDoubt;
  } else if (otherwise.doubt) {
    range.doubt = otherwise.doubt;
    range.closed = range.doubt == LineDoubt::EvidenceMissing && !otherwise.missing.anyOpen();
  } else {
    range.status = LineStatus::None;
  }
  return range;
}

/// What git is being asked about one file.
struct PendingHistory {
  /// The arguments must outlive it. `firstChange` bounds the versions, which are not asked for if there is
  /// none.
  PendingHistory(const Git& git, const Repository& repository, const LineQuestion& question,
                 std::optional<Timestamp> firstChange)
      : blame(
            std::async(std::launch::async, [&] { return blameWithGit(git, repository, question); }).share()),
        from(firstChange) {
    if (!from) return;
    versions = std::async(std::launch::async, [&git, &question, since = dayBefore(*from)] {
                 return committedVersions(git, question, since, Renames::Ignored);
               }).share();
  }

  static std::optional<Timestamp> dayBefore(Timestamp time) {
    return time.ms > kDayMs ? std::optional(Timestamp{time.ms - kDayMs}) : std::nullopt;
  }

  std::shared_future<GitBlame> blame;
  std::optional<Timestamp> from;
  std::shared_future<std::vector<CommittedVersion>> versions;  ///< Under its present name.
};

}  // namespace

class LineAttributor::Work {
 public:
  explicit Work(RepositorySearch& search)
      : search_(search),
        gone_(search),
        cutAt_(readFile(search.repository.commonFolder() + "/shallow").value_or("")) {}

  PendingHistory start(const LineQuestion& question) const {
    const std::vector<Attribution> changes =
        changesNamed(search_.index, search_.namer.namesOf(question.path));
    return {search_.git, search_.repository, question,
            changes.empty() ? std::nullopt : std::optional(changes.front().file.position.at)};
  }

  FileLines attribute(const LineQuestion& question, const PendingHistory& history) {
    GitBlame blame = history.blame.get();
    FileLines answer{.binary = std::ranges::any_of(blame.lines, isBinary)};
    if (answer.binary) return answer;
    blame.names.insert(question.path);
    std::set<Digest> loose;
    const std::vector<Attribution> changes = changesAcrossRenames(question, blame, loose);
    FileJudge judge(blame, changes, versionsFor(question, blame, changes, history), search_.keys);
    const std::vector<LineMatch> matches = judge.match(search_.git, question, loose);
    const std::vector<Unmatched> unmatched = judgeOrigins(question, blame, judge);

    std::set<std::size_t> inDoubt;
    std::set<std::size_t> suspected;
    for (std::size_t line = 0; line < blame.lines.size(); ++line) {
      const std::size_t origin = blame.originOf[line];
      answer.lines.push_back({std::move(blame.lines[line]), blame.origins[origin].commit});
      if (blame.origins[origin].beforeBase) continue;
      const LineMatch& match = matches[line];
      LineRange range = rangeOfLine(line, match, changes, unmatched[origin]);
      if (!match.sure && inDoubt.insert(origin).second) answer.missing.merge(unmatched[origin].missing);
      if (match.change && !match.sure && judge.mayBeNewIn(*match.change, origin) &&
          suspected.insert(*match.change).second)
        range.suspects.push_back(changes[*match.change]);
      if (LineRange* last = answer.ranges.empty() ? nullptr : &answer.ranges.back();
          last != nullptr && last->end + 1 == range.start && last->status == range.status &&
          last->doubt == range.doubt && last->closed == range.closed &&
          (!match.sure || match.change == matches[line - 1].change)) {
        last->end = range.end;
        last->suspects.insert(last->suspects.end(), range.suspects.begin(), range.suspects.end());
        continue;
      }
      if (match.sure && match.change) {
        const Attribution& change = range.change.emplace(changes[*match.change]);
        range.model = change.model;
        range.runtime = change.runtime;
      }
      answer.ranges.push_back(std::move(range));
    }
    return answer;
  }

  GoneFiles& goneFiles() { return gone_; }

 private:
  std::vector<CommittedVersion> versionsFor(const LineQuestion& question, const GitBlame& blame,
                                            const std::vector<Attribution>& changes,
                                            const PendingHistory& history) const {
    if (changes.empty()) return {};
    const std::set<StoredName> own = search_.namer.namesOf(question.path);
    const bool renamed =
        blame.names.size() > 1 || std::ranges::any_of(changes, [&own](const Attribution& change) {
          return !own.contains({change.file.repository, change.file.change.path});
        });
    const Timestamp first = changes.front().file.position.at;
    if (!renamed && history.from && history.from <= first) return history.versions.get();
    const Timestamp from = std::min(first, history.from.value_or(first));
    return committedVersions(search_.git, question, PendingHistory::dayBefore(from),
                             renamed ? Renames::Followed : Renames::Ignored);
  }

  /// Also follows renames that git cannot see. `loose` gains the former paths that are only partly alike.
  std::vector<Attribution> changesAcrossRenames(const LineQuestion& question, GitBlame& blame,
                                                std::set<Digest>& loose) {
    std::vector<Attribution> changes = changesOf(question, blame, {});
    if (const LineOrigin* birth = unexplainedBirth(blame, changes)) {
      const std::size_t names = blame.names.size();
      if (!birth->commit.empty())
        blame.names.merge(namesReplacedIn(search_.git, birth->commit, blame, search_.keys.front()));
      if (blame.names.size() > names) changes = changesOf(question, blame, {});
      gone_.gather(birth->authoredAt, birth->committedAt);
      std::set<Digest> known;
      for (const Attribution& change : changes) known.insert(change.file.change.path);
      std::set<Digest> former;
      for (const auto& [path, likeness] : gone_.resembledBy(blame, question.revision, known)) {
        former.insert(path);
        if (likeness == Likeness::Partial) loose.insert(path);
      }
      if (!former.empty()) changes = changesOf(question, blame, former);
    }
    return changes;
  }

  /// The commit in which git takes the file to be new, unless a session was seen to create it.
  const LineOrigin* unexplainedBirth(const GitBlame& blame, const std::vector<Attribution>& changes) const {
    const auto birth = std::ranges::find_if(blame.origins, [](const LineOrigin& origin) {
      return origin.previous.empty() && !origin.beforeBase;
    });
    const auto createsIt = [](const Attribution& change) {
      return change.file.change.action == FileAction::Created && change.file.source == ChangeSource::Edit;
    };
    return search_.keys.empty() || birth == blame.origins.end() || std::ranges::any_of(changes, createsIt)
               ? nullptr
               : &*birth;
  }

  /// Under each name that the file has had, and of the files from which lines were moved into it.
  std::vector<Attribution> changesOf(const LineQuestion& question, const GitBlame& blame,
                                     const std::set<Digest>& former) {
    std::set<StoredName> names;
    for (const std::string& name : blame.names) names.merge(search_.namer.namesOf(name));
    std::vector<Attribution> changes = changesNamed(search_.index, names);
    std::set<Digest> known;
    for (const auto& [repository, path] : names) known.insert(path);
    while (true) {
      std::set<Digest> more = uncommittedNames(question, blame, changes, known);
      more.insert(former.begin(), former.end());
      for (const Attribution& change : changes)
        more.insert(change.file.movedFrom.begin(), change.file.movedFrom.end());
      std::erase_if(more, [&known](const Digest& path) { return !known.insert(path).second; });
      if (more.empty()) break;
      for (Attribution& change : search_.index.changesTo(more)) {
        if (search_.isHere(change)) changes.push_back(std::move(change));
      }
    }
    std::ranges::stable_sort(changes, {}, earliestTimeOf);
    return search_.sieve(std::move(changes));
  }

  /// Git knows no name that was never committed. This finds the files that were left with content which this
  /// one has had, and are gone. A file that merely equals another is not that one's work.
  std::set<Digest> uncommittedNames(const LineQuestion& question, const GitBlame& blame,
                                    const std::vector<Attribution>& changes, const std::set<Digest>& known) {
    const std::string text = joined(blame.lines, "\n");
    std::set<Digest> contents;
    for (const Attribution& change : changes) {
      if (change.file.change.before) contents.insert(*change.file.change.before);
    }
    for (const Attribution& change : changes) contents.erase(change.file.change.after.value_or(Digest()));
    for (const LinkKey& key : search_.keys) {
      contents.insert({key.digest(Linkable::Content, text), key.digest(Linkable::Content, text + "\n")});
      contents.erase(key.digest(Linkable::Content, ""));
    }
    std::set<Digest> paths;
    for (const Attribution& change : search_.index.changesLeaving(contents)) {
      if (search_.isHere(change) && !known.contains(change.file.change.path))
        paths.insert(change.file.change.path);
    }
    std::erase_if(paths, [&](const Digest& path) { return search_.has(question.revision, path); });
    return paths;
  }

  /// A shallow clone lacks the first commit, so sessions that knew it under another remote are not found.
  bool mayBeKnownOtherwise(const std::string& path) {
    if (cutAt_.empty() || search_.index.hasSession(search_.place)) return false;
    std::set<Digest> paths;
    for (const LinkKey& key : search_.keys) paths.insert(key.digest(Linkable::Path, path));
    return !search_.sieve(search_.index.changesTo(paths)).empty();
  }

  std::vector<Unmatched> judgeOrigins(const LineQuestion& question, const GitBlame& blame,
                                      const FileJudge& judge) {
    if (!missing_) missing_ = missingFromChanges(search_.index, search_.place, search_.keys);
    const auto bases = missing_->any() ? parentTimes(search_.git, blame.origins) : std::vector<Timestamp>();
    const bool nameless = mayBeKnownOtherwise(question.path);
    std::vector<Unmatched> all(blame.origins.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      const LineOrigin& origin = blame.origins[i];
      if (origin.beforeBase) continue;
      auto& [doubt, missing] = all[i];
      if (!bases.empty())
        missing = narrowedToCommits(*missing_, {bases[i], origin.authoredAt, origin.committedAt});
      doubt = judge.doubtAbout(i);
      if (!doubt && (nameless || (!origin.commit.empty() && contains(cutAt_, origin.commit))))
        doubt = LineDoubt::ShallowClone;
      if (!doubt && missing.any()) doubt = LineDoubt::EvidenceMissing;
    }
    return all;
  }

  RepositorySearch& search_;
  GoneFiles gone_;
  std::string cutAt_;  ///< The commits whose parents a shallow clone lacks.
  std::optional<MissingEvidence> missing_;
};

Count FileLines::count(LineStatus status) const {
  Count all = 0;
  for (const LineRange& range : ranges) all += range.status == status ? range.size() : 0;
  return all;
}

LineAttributor::LineAttributor(RepositorySearch& search) : work_(std::make_unique<Work>(search)) {}

LineAttributor::~LineAttributor() = default;

void LineAttributor::attribute(std::span<const LineQuestion> questions,
                               const std::function<void(std::size_t, std::optional<FileLines>)>& take) {
  constexpr std::size_t kFilesAtOnce = 4;
  std::deque<PendingHistory> pending;
  for (std::size_t number = 0; number < questions.size(); ++number, pending.pop_front()) {
    while (pending.size() < std::min(kFilesAtOnce, questions.size() - number))
      pending.push_back(work_->start(questions[number + pending.size()]));
    try {
      take(number, work_->attribute(questions[number], pending.front()));
    } catch (const GitError&) {
      take(number, std::nullopt);
    }
  }
}

bool LineAttributor::mayBeRenamed(const std::string& revision, Timestamp authoredAt, Timestamp committedAt) {
  work_->goneFiles().gather(authoredAt, committedAt);
  return work_->goneFiles().any(revision);
}

FileLines LineAttributor::attributeOne(const Layout& layout, const std::vector<LinkKey>& keys,
                                       const Repository& repository, Deadline deadline, const Filter& party,
                                       const LineQuestion& question) {
  const Git git(repository.root(), deadline);
  const PendingHistory history(git, repository, question, Timestamp());
  Index index(layout, Look::AtChanges);
  return index.consistently([&] {
    RepositorySearch search(index, keys, repository, deadline, party);
    FileLines answer = Work(search).attribute(question, history);
    if (answer.count(LineStatus::Agent) == 0) index.recheck({});
    return answer;
  });
}

}  // namespace tacet
