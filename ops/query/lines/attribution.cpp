#include "ops/query/lines/attribution.h"

#include <future>
#include <utility>

#include "config/text.h"
#include "hook/lines/eligibility.h"
#include "hook/lines/fingerprints.h"
#include "ops/query/lines/change_fates.h"
#include "ops/query/lines/former_names.h"
#include "ops/query/lines/line_match.h"
#include "ops/query/repository_names.h"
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
          (!isBy(earliestTimeOf(changes_[change]), blame_.origins[origin]) &&
           !mayBeBackdated(change, origin)) ||
          !mayBeNewIn(change, origin))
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
      return mayBeBackdated(change, origin) ? Fit::Doubtful : Fit::No;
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

}  // namespace

class LineAttributor::Work {
 public:
  Work(Index& index, const std::vector<LinkKey>& keys, const Repository& repository, Deadline deadline,
       const Filter& party)
      : index_(index),
        keys_(keys),
        repository_(repository),
        git_(repository.root(), deadline),
        namer_(index, repository, keys),
        sieve_(index, party),
        place_(sieve_.narrowed(repositoryFilter(index, repository, keys))),
        gone_(index, place_, git_, keys),
        cutAt_(readFile(repository.commonFolder() + "/shallow").value_or("")) {}

  GitBlame blame(const LineQuestion& question) const { return blameWithGit(git_, repository_, question); }

  FileLines attribute(const LineQuestion& question, GitBlame blame,
                      std::optional<std::vector<CommittedVersion>> versions) {
    FileLines answer{.binary = std::ranges::any_of(blame.lines, isBinary)};
    if (answer.binary) return answer;
    blame.names.insert(question.path);
    std::set<Digest> loose;
    const std::vector<Attribution> changes = changesAcrossRenames(question, blame, loose);
    if (!versions && !changes.empty())
      versions = committedVersions(git_, question, Timestamp{changes.front().file.position.at.ms - kDayMs});
    FileJudge judge(blame, changes, versions.value_or(std::vector<CommittedVersion>()), keys_);
    const std::vector<LineMatch> matches = judge.match(git_, question, loose);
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
  /// Also follows renames that git cannot see. `loose` gains the former paths that are only partly alike.
  std::vector<Attribution> changesAcrossRenames(const LineQuestion& question, GitBlame& blame,
                                                std::set<Digest>& loose) {
    std::vector<Attribution> changes = changesOf(question, blame, {});
    if (const LineOrigin* birth = unexplainedBirth(blame, changes)) {
      const std::size_t names = blame.names.size();
      if (!birth->commit.empty())
        blame.names.merge(namesReplacedIn(git_, birth->commit, blame, keys_.front()));
      if (blame.names.size() > names) changes = changesOf(question, blame, {});
      gone_.gather(question.revision, birth->authoredAt, birth->committedAt);
      std::set<Digest> former;
      for (const auto& [path, likeness] : gone_.resembledBy(blame)) {
        const auto isOfIt = [&sought = path](const Attribution& change) {
          return change.file.change.path == sought;
        };
        if (std::ranges::any_of(changes, isOfIt)) continue;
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
    return keys_.empty() || birth == blame.origins.end() || std::ranges::any_of(changes, createsIt) ? nullptr
                                                                                                    : &*birth;
  }

  bool isHere(const Attribution& change) const {
    return change.file.repository && place_.repositories->contains(*change.file.repository);
  }

  /// Under each name that the file has had, and of the files from which lines were moved into it.
  std::vector<Attribution> changesOf(const LineQuestion& question, const GitBlame& blame,
                                     const std::set<Digest>& former) {
    std::set<StoredName> names;
    for (const std::string& name : blame.names) names.merge(namer_.namesOf(name));
    std::vector<Attribution> changes = changesNamed(index_, names);
    std::set<Digest> known;
    for (const auto& [repository, path] : names) known.insert(path);
    while (true) {
      std::set<Digest> more = uncommittedNames(question, blame, changes, known);
      more.insert(former.begin(), former.end());
      for (const Attribution& change : changes)
        more.insert(change.file.movedFrom.begin(), change.file.movedFrom.end());
      std::erase_if(more, [&known](const Digest& path) { return !known.insert(path).second; });
      if (more.empty()) break;
      for (Attribution& change : index_.changesTo(more)) {
        if (isHere(change)) changes.push_back(std::move(change));
      }
    }
    std::ranges::stable_sort(changes, {}, earliestTimeOf);
    return sieve_(std::move(changes));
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
    for (const LinkKey& key : keys_) {
      contents.insert({key.digest(Linkable::Content, text), key.digest(Linkable::Content, text + "\n")});
      contents.erase(key.digest(Linkable::Content, ""));
    }
    std::set<Digest> paths;
    for (const Attribution& change : index_.changesLeaving(contents)) {
      if (isHere(change) && !known.contains(change.file.change.path)) paths.insert(change.file.change.path);
    }
    if (paths.empty()) return paths;
    const auto listing =
        question.revision
            ? std::vector<std::string>{"ls-tree", "-r", "-z", "--name-only", *question.revision}
            : std::vector<std::string>{"ls-files", "-z", "--cached", "--others", "--exclude-standard"};
    git_.runForItems(listing, [&](std::string_view name) {
      for (const LinkKey& key : keys_) {
        const Digest path = key.digest(Linkable::Path, name);
        if (paths.contains(path) &&
            (question.revision || pathExists(repository_.root() + "/" + std::string(name))))
          paths.erase(path);
      }
    });
    return paths;
  }

  /// A shallow clone lacks the first commit, so sessions that knew it under another remote are not found.
  bool mayBeKnownOtherwise(const std::string& path) {
    if (cutAt_.empty() || index_.hasSession(place_)) return false;
    std::set<Digest> paths;
    for (const LinkKey& key : keys_) paths.insert(key.digest(Linkable::Path, path));
    return !sieve_(index_.changesTo(paths)).empty();
  }

  std::vector<Unmatched> judgeOrigins(const LineQuestion& question, const GitBlame& blame,
                                      const FileJudge& judge) {
    if (!missing_) missing_ = missingFromChanges(index_, place_, keys_);
    const auto bases = missing_->any() ? parentTimes(git_, blame.origins) : std::vector<Timestamp>();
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

  Index& index_;
  const std::vector<LinkKey>& keys_;
  const Repository& repository_;
  Git git_;
  StoredNamer namer_;
  PartySieve sieve_;
  Filter place_;
  GoneFiles gone_;
  std::string cutAt_;  ///< The commits whose parents a shallow clone lacks.
  std::optional<MissingEvidence> missing_;
};

Count FileLines::count(LineStatus status) const {
  Count all = 0;
  for (const LineRange& range : ranges) all += range.status == status ? range.size() : 0;
  return all;
}

LineAttributor::LineAttributor(Index& index, const std::vector<LinkKey>& keys, const Repository& repository,
                               Deadline deadline, const Filter& party)
    : work_(std::make_unique<Work>(index, keys, repository, deadline, party)) {}

LineAttributor::~LineAttributor() = default;

FileLines LineAttributor::attribute(const LineQuestion& question) {
  return work_->attribute(question, work_->blame(question), std::nullopt);
}

bool LineAttributor::mayBeRenamed(const std::string& revision, Timestamp authoredAt, Timestamp committedAt) {
  return work_->goneFiles().gather(revision, authoredAt, committedAt);
}

FileLines LineAttributor::attributeOne(const Layout& layout, const std::vector<LinkKey>& keys,
                                       const Repository& repository, Deadline deadline, const Filter& party,
                                       const LineQuestion& question) {
  const Git git(repository.root(), deadline);
  auto blame = std::async(std::launch::async, [&] { return blameWithGit(git, repository, question); });
  auto versions =
      std::async(std::launch::async, [&] { return committedVersions(git, question, std::nullopt); });
  Index index(layout);
  Work work(index, keys, repository, deadline, party);
  GitBlame lines = blame.get();
  return work.attribute(question, std::move(lines), versions.get());
}

}  // namespace tacet
