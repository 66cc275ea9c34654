#include "ops/query/coverage/coverage.h"

#include "config/text.h"
#include "ops/query/coverage/added_lines.h"
#include "ops/query/coverage/conversions.h"
#include "ops/query/coverage/reviews.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/repository_names.h"
#include "ops/query/who.h"
#include "ops/text/wording.h"
#include "store/file.h"

namespace tacet {
namespace {

/// Missing evidence could hold the change that left the file, unless a recorded one did or came after it.
void weighMissing(CoveredFile& covered, const MissingEvidence& missing) {
  const auto& [status, evidence] = covered.judgement;
  if (status == Covered::Exact || status == Covered::Unknown || covered.file.submodule) return;
  const auto touchedAt = evidence ? std::optional(evidence->file.position.at) : std::nullopt;
  std::set<MissingCause> causes;
  bool open = false;
  for (const Doubt& doubt : missing.doubts) {
    if (doubt.scope.until && doubt.scope.until < touchedAt) continue;
    causes.insert(doubt.cause);
    open = open || !doubt.closed;
  }
  if (causes.empty()) return;
  covered.judgement = {Covered::Unknown};
  covered.closed = !open;
  covered.note = causes == std::set{MissingCause::OtherLinkKey} ? CoverageNote::Unsearchable
                                                                : CoverageNote::EvidenceMissing;
}

class Matcher {
 public:
  Matcher(Index& index, const std::vector<LinkKey>& keys, const Repository& repository,
          const std::string& revisions, Deadline deadline, const Filter& party)
      : search_(index, keys, repository, deadline, party),
        deadline_(deadline),
        diff_(diffOf(search_.git, revisions)),
        facts_{diff_.baseAt, diff_.tipAt, index.sessionsThatMade(diff_.commits)} {
    std::erase_if(facts_.madeIn,
                  [this](const Identifier& session) { return !search_.sieve.admits(session); });
    std::set<std::string> blobs;
    for (const DiffedFile& file : diff_.files) blobs.insert({file.before, file.after});
    hashes_ = search_.git.hashBlobs(blobs);
    expectChanges();
  }

  Coverage run() {
    Coverage coverage{.base = diff_.base, .tip = diff_.tip, .madeIn = facts_.madeIn};
    const Timestamp authored = diff_.authoredAt;
    coverage.missing =
        missingFromCommits(search_.index, search_.place, {diff_.baseAt, authored, diff_.tipAt}, search_.keys);
    // After a rebase, or a merge of the base, the work is older than the base.
    begunAt_ = authored < diff_.baseAt ? Timestamp{authored.ms - kDayMs} : diff_.baseAt;
    const SessionCounts counts = search_.index.countSessions(search_.place);
    coverage.sessions = counts.all;
    coverage.incompleteSessions = counts.incomplete;
    const bool nameless = coverage.sessions == 0 && isShallow(search_.repository);
    for (const DiffedFile& file : diff_.files) {
      CoveredFile covered = cover(file);
      if (covered.judgement.status == Covered::Unknown && !covered.note) covered.note = CoverageNote::InDoubt;
      if (nameless && covered.judgement.status == Covered::None && wasLeftElsewhere(file))
        covered = {file, {Covered::Unknown}, CoverageNote::ShallowClone};
      weighMissing(covered, coverage.missing);
      coverage.files.push_back(std::move(covered));
    }
    coverage.commits = std::ssize(diff_.commits);
    LineAttributor attributor(search_);
    attributeAddedLines(coverage, attributor, search_.git, [&](const DiffedFile& file) {
      return touched_.contains(file.path) || (file.action == FileAction::Created &&
                                              attributor.mayBeRenamed(diff_.tip, authored, diff_.tipAt));
    });
    if (coverage.count(Covered::Exact) < std::ssize(coverage.files))
      search_.index.recheck(duringCommits({}, {diff_.baseAt, authored, diff_.tipAt}));
    applyReviews(coverage, search_.index, search_.keys);
    coverage.involved = involvedIn(coverage);
    const RemoteStore* server = RemoteStore::current();
    coverage.narrowScope = search_.place.actors || (server != nullptr && !server->readsWholeTenant());
    coverage.historyHidesSessions = isShallow(search_.repository) && historyHidesSessions();
    return coverage;
  }

 private:
  void involve(const Attribution& change) {
    Count& last = lastSeqs_[{change.sessionId, change.machine}];
    last = std::max(last, change.file.position.seq);
  }

  std::vector<InvolvedSession> involvedIn(const Coverage& coverage) {
    for (const CoveredFile& covered : coverage.files) {
      if (covered.judgement.evidence) involve(*covered.judgement.evidence);
      for (const LineRange& range : covered.ranges) {
        if (range.change) involve(*range.change);
        for (const Attribution& change : range.suspects) involve(change);
      }
    }
    for (const std::string& name : diff_.passingNames) {
      for (const Attribution& change : contributions(
               {}, search_.sieve(changesNamed(search_.index, search_.namer.namesOf(name))), facts_, begunAt_))
        involve(change);
    }
    std::vector<InvolvedSession> involved;
    for (const auto& [session, last] : lastSeqs_) involved.push_back({session.first, session.second, last});
    for (const Identifier& session : facts_.madeIn) involved.push_back({session});
    return involved;
  }

  /// Without its first commit, a repository is known only by the name of its remote.
  bool historyHidesSessions() const {
    if (lacksCommits(search_.git, diff_,
                     readFile(search_.repository.commonFolder() + "/shallow").value_or("")))
      return true;
    return std::ranges::any_of(
        search_.sieve(search_.index.changesTo(changedPaths_)), [this](const Attribution& change) {
          return change.file.repository && !search_.place.repositories->contains(*change.file.repository);
        });
  }

  void expectChanges() {
    std::set<std::string> names = diff_.passingNames;
    for (const DiffedFile& file : diff_.files) names.insert(file.path);
    for (const std::string& name : names) {
      for (const auto& [repository, path] : search_.namer.namesOf(name)) changedPaths_.insert(path);
    }
    std::set<Digest> contents;
    for (const auto& [blob, hash] : hashes_) {
      if (hash != sha256("")) contents.merge(digestsOf(hash));
    }
    search_.index.expectChanges(changedPaths_, contents);
  }

  /// Whether a session left this content under this name, in whichever repository.
  bool wasLeftElsewhere(const DiffedFile& file) const {
    const auto content = hashOf(file.after);
    if (content == sha256("")) return false;
    return std::ranges::any_of(search_.sieve(search_.index.changesLeaving(digestsOf(content))),
                               [&](const Attribution& change) {
                                 return std::ranges::any_of(search_.keys, [&](const LinkKey& key) {
                                   return key.digest(Linkable::Path, file.path) == change.file.change.path;
                                 });
                               });
  }

  std::set<Digest> digestsOf(const std::optional<Hash>& content) const {
    std::set<Digest> digests;
    for (const LinkKey& key : search_.keys) {
      if (content) digests.insert(key.digest(Linkable::Content, *content));
    }
    return digests;
  }

  std::optional<Hash> hashOf(const std::string& blob) const {
    const auto found = hashes_.find(blob);
    return found == hashes_.end() ? std::nullopt : std::optional(found->second);
  }

  CoveredFile cover(const DiffedFile& file) {
    if (file.submodule) return {file, {}, CoverageNote::Submodule};
    const Transition transition{digestsOf(hashOf(file.before)), digestsOf(hashOf(file.after)),
                                file.action == FileAction::Deleted};
    const std::set<StoredName> names = search_.namer.namesOf(file.path);
    std::vector<Attribution> changes = search_.sieve(changesNamed(search_.index, names));
    if (!changes.empty()) touched_.insert(file.path);
    bool heldBefore = dropWhatTheBaseHeld(file, transition, changes);
    CoveredFile covered{file, judge(transition, changes, facts_)};
    const auto involveContributors = [&] {
      for (const Attribution& change : contributions(transition, changes, facts_, begunAt_)) involve(change);
    };
    if (covered.judgement.status == Covered::Exact || transition.deleted) {
      involveContributors();
      return covered;
    }
    if (!hashOf(file.after))
      return {file, {Covered::Unknown, covered.judgement.evidence}, CoverageNote::BlobMissing};

    std::ranges::move(changesUnderOtherNames(file, transition), std::back_inserter(changes));
    std::ranges::stable_sort(changes, {}, [](const Attribution& change) { return change.file.position.at; });
    heldBefore = dropWhatTheBaseHeld(file, transition, changes) || heldBefore;
    covered.judgement = judge(transition, changes, facts_);
    involveContributors();
    if (heldBefore && covered.judgement.status != Covered::Exact &&
        covered.judgement.status != Covered::Unknown)
      return {file, {}, CoverageNote::HeldBefore};
    if (covered.judgement.status != Covered::Exact && !changes.empty())
      tryConversions(covered, transition, changes);
    if (covered.note || !covered.judgement.evidence) return covered;

    const Attribution& evidence = *covered.judgement.evidence;
    if (covered.judgement.status == Covered::Unknown) {
      covered.note = CoverageNote::ContentNotRecorded;
    } else if (!names.contains({evidence.file.repository, evidence.file.change.path})) {
      covered.note = CoverageNote::Moved;
    } else if (covered.judgement.status == Covered::Changed && facts_.madeIn.contains(evidence.sessionId)) {
      covered.note = CoverageNote::ChangedInSession;
    }
    return covered;
  }

  /// A session's content that was committed before the base does not explain a commit that brings it back.
  /// Returns whether there was any.
  bool dropWhatTheBaseHeld(const DiffedFile& file, const Transition& transition,
                           std::vector<Attribution>& changes) const {
    const auto isOld = [&](const Attribution& change) {
      const FileChange& made = change.file.change;
      if (!made.after || !transition.after.contains(*made.after)) return false;
      // Git keeps whole seconds. Within the base's own second, a change that starts from the base follows it.
      const bool follows = made.before ? transition.before.contains(*made.before) : transition.before.empty();
      return change.file.position.at.ms < facts_.baseAt.ms + (follows ? 0 : 1000);
    };
    const auto oldest = std::ranges::find_if(changes, isOld);
    if (!diff_.base || oldest == changes.end()) return false;
    // What a turn commits is recorded when it ends, and clocks differ.
    const std::string since = Timestamp{oldest->file.position.at.ms - kDayMs}.text();
    const auto holder = gitAnswer(
        search_.git, {"--literal-pathspecs", "log", "-1", "--format=%H", "--no-patch", "--no-show-signature",
                      "--no-follow", "--no-renames", "--since=" + since, "--find-object=" + file.after,
                      *diff_.base, "--", file.path, file.renamedFrom.value_or(file.path)});
    return holder && !holder->empty() && std::erase_if(changes, isOld) > 0;
  }

  /// Under the name that git says it had, and under any that left the same content and is gone from the
  /// commit. A file that merely equals another one is not that one's work, and all empty files are equal.
  std::vector<Attribution> changesUnderOtherNames(const DiffedFile& file, const Transition& transition) {
    std::set<Digest> contents = transition.after;
    contents.insert(transition.before.begin(), transition.before.end());
    for (const Digest& empty : digestsOf(sha256(""))) contents.erase(empty);
    std::vector<Attribution> changes = search_.sieve(search_.index.changesLeaving(contents));
    std::erase_if(changes, [this](const Attribution& change) {
      return !search_.isHere(change) || search_.has(diff_.tip, change.file.change.path);
    });
    if (!file.renamedFrom) return changes;
    for (Attribution& change :
         search_.sieve(changesNamed(search_.index, search_.namer.namesOf(*file.renamedFrom)))) {
      if (change.file.change.action != FileAction::Deleted) changes.push_back(std::move(change));
    }
    return changes;
  }

  void tryConversions(CoveredFile& covered, Transition transition,
                      const std::vector<Attribution>& changes) const {
    const DiffedFile& file = covered.file;
    // `isGitsDoing` is asked only about content that a session did leave.
    const auto explains = [&](std::set<Digest> onDisk, CoverageNote note,
                              const std::function<bool()>& isGitsDoing) {
      transition.after = std::move(onDisk);
      const Judgement judgement = judge(transition, changes, facts_);
      if (judgement.status != Covered::Exact || !isGitsDoing()) return false;
      covered = {file, judgement, note};
      return true;
    };
    const UnconvertedForms forms = unconvertedForms(search_.git, file.after);
    if (explains(digestsOf(forms.largeFile), CoverageNote::LargeFile, [] { return true; })) return;
    if (explains(digestsOf(forms.withCrlf), CoverageNote::LineEndings,
                 [&] { return normalisesLineEnds(search_.git, file.path); }))
      return;
    std::set<Digest> inWorktree;
    for (const LinkKey& key : search_.keys) {
      if (const auto content = viewFile(search_.repository.root() + "/" + file.path, key, deadline_).content)
        inWorktree.insert(*content);
    }
    explains(inWorktree, CoverageNote::Filtered,
             [&] { return wouldBeStoredAs(search_.git, file.path, file.after); });
  }

  RepositorySearch search_;
  Deadline deadline_;
  CommitDiff diff_;
  CommitFacts facts_;
  std::map<std::string, Hash> hashes_;
  std::set<Digest> changedPaths_;
  std::set<std::string> touched_;  ///< The files that a session has ever changed.
  Timestamp begunAt_;
  std::map<std::pair<Identifier, std::optional<Identifier>>, Count> lastSeqs_;  ///< By session and machine.
};

void writeFile(JsonWriter& out, const CoveredFile& covered) {
  const auto& [file, judgement, note, closed, lines, ranges, reviewId] = covered;
  out.field("path", nameAsUtf8(file.path)).field("action", file.action);
  out.field("renamedFrom", file.renamedFrom ? std::optional(nameAsUtf8(*file.renamedFrom)) : std::nullopt);
  out.field("status", judgement.status).field("note", note);
  lines ? lines->write(out.key("lines")) : out.key("lines").value(nullptr);
  if (const auto& evidence = judgement.evidence) {
    const ChangedFile& change = evidence->file;
    out.field("sessionId", evidence->sessionId)
        .field("actorId", change.actorId)
        .field("at", change.position.at);
    out.field("seq", change.position.seq)
        .field("source", change.source)
        .field("toolCallId", change.toolCallId)
        .field("callSeq", change.callSeq);
    out.fieldIfSet("machineId", evidence->machine);
  } else {
    for (const char* name : {"sessionId", "actorId", "at", "seq", "source", "toolCallId", "callSeq"})
      out.field(name, nullptr);
  }
}

}  // namespace

void LineCounts::write(JsonWriter& out) const {
  out.object([&] { out.field("added", added).field("agent", agent).field("unknown", unknown); });
}

LineCounts Coverage::lines() const {
  LineCounts all;
  for (const CoveredFile& file : files) {
    const LineCounts its = file.lines.value_or(LineCounts());
    all = {all.added + its.added, all.agent + its.agent, all.unknown + its.unknown};
  }
  return all;
}

Count Coverage::count(Covered status) const {
  return std::ranges::count(files, status, [](const CoveredFile& file) { return file.judgement.status; });
}

bool Coverage::fails() const {
  return std::ranges::any_of(files, [](const CoveredFile& file) {
    return file.judgement.status == Covered::Unknown && !file.closed;
  });
}

void Coverage::writeMembers(JsonWriter& out) const {
  out.field("base", base).field("commit", tip).field("committedIn", madeIn);
  out.key("files").objects(files, [&out](const CoveredFile& file) { writeFile(out, file); });
  out.key("totals").object([&] {
    for (const std::string_view name : kNames<Covered>) out.field(name, count(*enumNamed<Covered>(name)));
  });
  out.field("sessions", sessions)
      .field("incompleteSessions", incompleteSessions)
      .field("unsearchable", missing.unsearchable());
  lines().write(out.key("lines"));
  missing.writeMember(out);
}

Coverage coverageOf(Index& index, const std::vector<LinkKey>& keys, const Repository& repository,
                    const std::string& revisions, std::chrono::minutes timeLimit, const Filter& party) {
  const Deadline deadline = std::chrono::steady_clock::now() + timeLimit;
  // After the deadline git answers nothing, which could pass for another fault, or for a plain no.
  const auto inTime = [deadline] { return std::chrono::steady_clock::now() < deadline; };
  try {
    Coverage coverage = index.consistently(
        [&] { return Matcher(index, keys, repository, revisions, deadline, party).run(); });
    if (inTime()) return coverage;
  } catch (const GitError&) {
    if (inTime()) {
      throw Error("git cannot read the files of " + revisions +
                  "; a partial clone must fetch them first, as `git show` does");
    }
  } catch (const Error&) {
    if (inTime()) throw;
  }
  throw Error("gave up on " + revisions + " after " + std::to_string(timeLimit.count()) +
              " minutes; try fewer commits, or see whether `git show` hangs too");
}

}  // namespace tacet
