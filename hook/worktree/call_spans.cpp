#include "hook/worktree/call_spans.h"

#include <sys/stat.h>

#include <algorithm>
#include <deque>

#include "store/line_reader.h"
#include "store/platform.h"
#include "store/record.h"

namespace tacet {
namespace {

/// A session that was killed never ends its calls. After this much silence they cast no more doubt.
constexpr std::int64_t kLongestSilenceMs = 3'600'000;
/// How far before the baseline a call's request is looked for, in records.
constexpr std::size_t kMaxEarlierRecords = 5000;
/// The most that the clock of files lags the system's, for a call that has no note.
constexpr std::int64_t kFileClockLagMs = 10;
/// From the end of a call to the record of its outcome.
constexpr std::int64_t kReportingDelayMs = 1000;

bool nothingRunsAfter(const Record& record) {
  // Nothing precedes a session's first start, unless the client delivered it late.
  if (const auto* start = record.as<SessionStarted>())
    return start->source != StartSource::Compact && start->source != StartSource::Startup;
  if (const auto* stop = record.as<TurnEnded>()) return stop->backgroundTasks == 0;
  return record.as<SessionEnded>() != nullptr;
}

std::deque<Record> recordsAround(const std::string& path, Timestamp since) {
  std::deque<Record> records;
  const auto log = File::openToRead(path);
  if (!log) return records;
  std::size_t earlier = 0;
  LineReader(*log).backwards([&](std::string_view line) {
    auto record = decodeRecord(line);
    if (!record || record->recovered() != nullptr) return true;
    if (record->at < since && (nothingRunsAfter(*record) || ++earlier > kMaxEarlierRecords)) return false;
    records.push_front(std::move(*record));
    return true;
  });
  return records;
}

/// Folds one session's records.
class SpanFold {
 public:
  SpanFold(const ActivityQuestion& question, const Identifier& session, WorktreeActivity& activity)
      : question_(question), session_(session), own_(session == question.session), activity_(activity) {}

  void read() {
    const auto records = recordsAround(question_.layout.sessionLog(session_), question_.since);
    if (records.empty()) return;
    takeNotes(records);
    for (const Record& record : records) {
      record_ = &record;
      now_ = (record.at.ms + 1) * kNanosecondsPerMs;
      if (nothingRunsAfter(record)) endAll();
      keepSightings();
      std::visit([this](const auto& body) { this->apply(body); }, record.body);
    }
    if (own_) foresee(question_.event);
    for (Running& call : running_) keep(call);
  }

 private:
  struct Running {
    CallSpan span;
    Identifier tool;
    std::optional<Identifier> agentId;
    bool asked = false;  ///< It waited for a person's permission.
    bool answered = false;
  };

  /// A note has the `seq` of its hook's last record, which need not be the call's.
  void takeNotes(const std::deque<Record>& records) {
    auto notes = readCallNotes(question_.layout, session_, records.front().seq);
    Count call = 0;
    for (const Record& record : records) {
      if (record.as<ToolRequested>() != nullptr || record.as<ToolCalled>() != nullptr) call = record.seq;
      if (const auto note = notes.find(record.seq); note != notes.end())
        notes_.try_emplace(call, std::move(note->second));
    }
  }

  void keepSightings() {
    const auto note = notes_.find(record_->seq);
    if (note == notes_.end() || record_->at < question_.since) return;
    // What another session's edit met is in its record.
    if (const auto* request = record_->as<ToolRequested>();
        !own_ && request != nullptr && (request->file || !request->files.empty()))
      return;
    for (const Sighting& seen : note->second.seen) {
      if (seen.worktree == question_.worktree)
        activity_.sightings.emplace(seen.path,
                                    TimedSighting{seen, now_, own_ && record_->as<ToolCalled>() != nullptr});
    }
  }

  void apply(const auto& /*body*/) {}

  void apply(const ToolRequested& body) {
    CallSpan span{.id = body.toolCallId, .own = own_, .isEdit = body.file || !body.files.empty()};
    if (!span.isEdit && !changesAnyFile(body.category)) return;
    if (!span.isEdit) span.note = notes_[record_->seq];
    if (body.file) span.note.written.insert(fileIn(question_.worktree, body.file->path));
    for (const FileBefore& file : body.files) span.note.written.insert(fileIn(question_.worktree, file.path));
    span.start =
        span.note.fileTime != 0 ? span.note.fileTime : (record_->at.ms - kFileClockLagMs) * kNanosecondsPerMs;
    span.runsGit = std::ranges::count(body.programs, enumNamed<Program>("git")) > 0;
    running_.push_back({std::move(span), body.tool, body.agentId});
  }

  void apply(const ToolCalled& body) {
    const auto call = std::ranges::find_if(running_, [&body](const Running& each) {
      return !each.answered && each.span.id == body.toolCallId && each.agentId == body.agentId;
    });
    if (call == running_.end()) return;
    CallSpan& span = call->span;
    call->answered = true;
    span.sureUntil = now_;
    span.spared = notes_[record_->seq].present;
    if (call->asked && body.durationMs) {
      const Count ran = std::clamp<Count>(*body.durationMs, 0, record_->at.ms) + kReportingDelayMs;
      span.start = std::max(span.start, now_ - ran * kNanosecondsPerMs);
    }
    if (body.taskId) return;
    span.end = now_;
    // What an edit did is known by its content.
    if (!span.isEdit && body.status != CallStatus::Refused) keep(*call);
    running_.erase(call);
  }

  void apply(const TaskNotified& body) {
    endThose([&body](const Running& call) { return call.answered && call.span.id == body.toolCallId; });
  }

  void apply(const TurnEnded& /*body*/) { endThose(awaitedByMainAgent); }
  void apply(const PromptRecorded& /*body*/) { endThose(awaitedByMainAgent); }

  void apply(const EventObserved& body) {
    if (eventTypeNamed(body.event.text()).kind == EventKind::Interrupt) {
      for (Running& call : running_) {
        if (awaitedByMainAgent(call)) call.span.sureUntil = now_;
      }
      endThose(awaitedByMainAgent);
    } else if (body.event.text() == "PermissionRequest") {
      for (Running& call : running_) call.asked = call.asked || call.tool == body.name;
    }
  }

  void apply(const FilesChanged& body) {
    if (body.worktree != question_.worktree || !isOwnWork(body.source) || record_->at < question_.since)
      return;
    for (const FileChange& change : body.files)
      activity_.changes.emplace(change.path, KnownChange{change, now_, body.source, own_});
  }

  static bool awaitedByMainAgent(const Running& call) { return !call.answered && !call.agentId; }

  /// Nothing says when a call without an outcome stopped, or that it ever ran.
  static void doubt(Running& call) {
    if (call.span.sureUntil == kStillRunning) call.span.sureUntil = call.span.start - 1;
  }

  void endThose(const std::function<bool(const Running&)>& ends) {
    for (Running& call : running_) {
      if (!ends(call)) continue;
      doubt(call);
      call.span.end = now_;
      keep(call);
    }
    std::erase_if(running_, ends);
  }

  void endAll() {
    endThose([](const Running& /*any*/) { return true; });
  }

  void foresee(const HookEvent& event) {
    const bool stops = event.kind == EventKind::Stop || event.kind == EventKind::StopFailure;
    const bool endsAll = event.kind == EventKind::SessionEnd || (stops && event.backgroundTasks == 0);
    const bool endsMain = stops || event.kind == EventKind::Prompt;
    for (Running& call : running_) {
      if (endsAll || (endsMain && awaitedByMainAgent(call))) doubt(call);
    }
  }

  void keep(const Running& call) {
    const std::set<Digest>& places = call.span.note.places;
    const bool worksHere =
        places.empty() ? own_ || call.span.isEdit : std::ranges::any_of(places, [this](const Digest& place) {
          return question_.places.contains(place);
        });
    if (worksHere) activity_.calls.push_back(call.span);
  }

  const ActivityQuestion& question_;
  const Identifier& session_;
  bool own_;
  WorktreeActivity& activity_;
  std::map<Count, CallNote> notes_;
  std::vector<Running> running_;
  const Record* record_ = nullptr;
  std::int64_t now_ = 0;  ///< Just after `record_` was written.
};

}  // namespace

WorktreeActivity readWorktreeActivity(const ActivityQuestion& question) {
  WorktreeActivity activity{.worktree = question.worktree};
  SpanFold(question, question.session, activity).read();
  const std::int64_t heardAfter = (question.since.ms - kLongestSilenceMs) * kNanosecondsPerMs;
  for (const std::string& name : listFolder(parentOf(question.layout.sessionCache(question.session)))) {
    const auto other = Identifier::parse(name);
    struct stat status {};
    if (other && *other != question.session &&
        ::stat(question.layout.sessionLog(*other).c_str(), &status) == 0 &&
        modifiedNanoseconds(status) >= heardAfter) {
      SpanFold(question, *other, activity).read();
    }
  }
  return activity;
}

}  // namespace tacet
