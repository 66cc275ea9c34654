#include "store/session.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <set>
#include <span>
#include <utility>

#include "store/call_ids.h"
#include "store/log.h"

namespace tacet {
namespace {

/// In place of the index of something that was set aside.
constexpr std::size_t kSetAside = std::numeric_limits<std::size_t>::max();

std::uint32_t shortHashOf(const std::string& id) {
  return static_cast<std::uint32_t>(std::hash<std::string>()(id));
}

/// Removes and returns all but the last `kept`, and renumbers `index`.
template <class T>
std::vector<T> takeOldest(std::vector<T>& items, std::size_t kept, auto& index) {
  const auto end = items.end() - static_cast<std::ptrdiff_t>(std::min(kept, items.size()));
  std::vector<T> oldest(std::make_move_iterator(items.begin()), std::make_move_iterator(end));
  items.erase(items.begin(), end);
  for (auto& [key, place] : index)
    place = place == kSetAside || place < oldest.size() ? kSetAside : place - oldest.size();
  return oldest;
}

/// `find -delete` and `unlink` leave no program's name.
bool mayHaveDeletedFiles(const ToolCall& call) {
  const auto deletesFiles = [](Program program) {
    return nameOf(program) == "rm" || nameOf(program) == "git" || nameOf(program) == "rsync";
  };
  return call.risk >= Risk::Delete && call.status != CallStatus::Refused &&
         (call.programs.empty() || std::ranges::any_of(call.programs, deletesFiles));
}

template <class T>
void addInOrder(std::vector<T>& sorted, const std::vector<T>& more) {
  for (const T& item : more) {
    const auto place = std::ranges::lower_bound(sorted, item);
    if (place == sorted.end() || *place != item) sorted.insert(place, item);
  }
}

void noteModel(Session& session, const std::optional<Identifier>& model, const Position& position) {
  if (model) session.models.try_emplace(*model, position);
}

}  // namespace

std::optional<Count> Session::callSeqOf(Count recordSeq) const {
  const auto found = std::ranges::lower_bound(callRecords, std::pair(recordSeq, Count{0}));
  return found != callRecords.end() && found->first == recordSeq ? std::optional(found->second)
                                                                 : std::nullopt;
}

Count Session::errors() const {
  return std::ranges::count_if(toolCalls, [](const ToolCall& call) {
    return call.status == CallStatus::Failed || call.status == CallStatus::Refused;
  });
}

std::set<std::pair<std::optional<Digest>, Digest>> Session::ownFiles() const {
  std::set<std::pair<std::optional<Digest>, Digest>> files;
  for (const ChangedFile& file : fileChanges) {
    if (isOwnWork(file.source)) files.emplace(file.repository, file.change.path);
  }
  return files;
}

Count Session::distinctFiles() const {
  return std::ssize(ownFiles());
}

UsageCounts Session::usage() const {
  UsageCounts sum;
  for (const SessionResponse& response : responses) {
    if (!response.usage.inherited) sum += response.usage.counts;
  }
  return sum;
}

void SessionFold::add(const Record& record) {
  const Recovered* recovered = record.recovered();
  const auto* usage = record.as<UsageRecorded>();
  position_ = {record.seq, record.occurredAt()};
  recoveredBy_ = recovered != nullptr ? std::optional(recovered->by) : std::nullopt;
  if (recovered != nullptr) session_.rules.insert(recovered->rules);
  if (session_.records++ == 0) session_.tenant = record.tenant;
  // An imported session's log is opened long after the session ran.
  if (session_.records == 1 || (onlyOpened_ && recovered != nullptr)) {
    session_.startedAt = session_.lastSeenAt = position_.at;
  }
  if (usage == nullptr || !usage->inherited) {
    session_.startedAt = std::min(session_.startedAt, position_.at);
    session_.lastSeenAt = std::max(session_.lastSeenAt, position_.at);
  }
  if (record.as<LogOpened>() == nullptr) {
    onlyOpened_ = false;
    hooked_ = hooked_ || recovered == nullptr;
  }
  std::visit([this](const auto& body) { this->apply(body); }, record.body);
}

Session SessionFold::take() {
  session_.imported = !hooked_ && !session_.rules.empty();
  if (std::ranges::any_of(session_.toolCalls,
                          [](const auto& call) { return call.recoveredBy.has_value(); })) {
    std::ranges::stable_sort(session_.toolCalls, {}, [](const ToolCall& call) { return call.position.at; });
  }
  return std::move(session_);
}

void SessionFold::setCallsAside(std::size_t kept, Session& aside) {
  std::vector<ToolCall> calls = std::exchange(session_.toolCalls, {});
  const std::vector<CallProgress> progress = std::exchange(callProgress_, {});
  const std::size_t turnBegan = std::exchange(callsBeforeTurn_, 0);
  std::vector<std::size_t> places(calls.size(), kSetAside);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    // A request for permission and a scan look at such calls without naming them.
    const bool consulted =
        calls[i].status == CallStatus::Unknown || (i >= turnBegan && mayHaveDeletedFiles(calls[i]));
    if (!consulted && calls.size() - i > kept) {
      aside.toolCalls.push_back(std::move(calls[i]));
      continue;
    }
    places[i] = session_.toolCalls.size();
    session_.toolCalls.push_back(std::move(calls[i]));
    auto& earlier = callProgress_.emplace_back(progress[i]).earlier;
    if (earlier && *earlier != kSetAside) earlier = places[*earlier];
    if (i < turnBegan) ++callsBeforeTurn_;
  }
  for (auto& [id, place] : callIndex_) place = places[place];
}

Session SessionFold::setAside(std::size_t kept) {
  Session aside;
  setCallsAside(kept, aside);
  aside.responses = takeOldest(session_.responses, kept, responseIndex_);
  aside.fileChanges = takeOldest(session_.fileChanges, kept, changedThisTurn_);
  changesAside_ = changesAside_ || !aside.fileChanges.empty();
  callsAside_ = callsAside_ || !aside.toolCalls.empty();
  session_.callRecords.clear();
  const auto sorted = std::ssize(idsAside_);
  for (auto* index : {&callIndex_, &responseIndex_}) {
    for (const auto& [id, place] : *index) {
      if (place == kSetAside) idsAside_.push_back(shortHashOf(id));
    }
    std::erase_if(*index, [](const auto& entry) { return entry.second == kSetAside; });
  }
  std::sort(idsAside_.begin() + sorted, idsAside_.end());
  std::inplace_merge(idsAside_.begin(), idsAside_.begin() + sorted, idsAside_.end());
  return aside;
}

void SessionFold::noteUnknownId(const Identifier& id) {
  if (!idsAside_.empty() && std::ranges::binary_search(idsAside_, shortHashOf(id.text())))
    mustStartAgain_ = true;
}

std::optional<std::size_t> SessionFold::lastCallWith(const Identifier& id) {
  if (const auto found = callIndex_.find(id.text()); found != callIndex_.end()) return found->second;
  noteUnknownId(id);
  return std::nullopt;
}

void SessionFold::apply(const Unrecognised& /*body*/) {
  addUnread(1);
}

void SessionFold::apply(const LogOpened& body) {
  // The calls that were set aside were judged by the header before it.
  if (callsAside_) mustStartAgain_ = true;
  session_.header = body;
  session_.actorId = body.actorId;
}

void SessionFold::apply(const Gap& body) {
  session_.gaps.push_back({position_, body});
}

void SessionFold::apply(const SessionStarted& body) {
  session_.ended = false;
  session_.actorId = body.actorId;
  if (body.model) session_.model = body.model;
  noteModel(session_, body.model, position_);
  if (body.repository) session_.repository = body.repository;
  if (body.branch) session_.branch = body.branch;
}

void SessionFold::apply(const ClientIdentified& body) {
  if (body.model) session_.model = body.model;
  noteModel(session_, body.model, position_);
  if (body.version) session_.clientVersion = body.version;
}

void SessionFold::apply(const SessionEnded& /*body*/) {
  session_.ended = true;
}

void SessionFold::apply(const PromptRecorded& /*body*/) {
  ++session_.prompts;
  if (recoveredBy_) return;  // It is written after whatever followed it.
  session_.ended = false;
  changedThisTurn_.clear();
  callsBeforeTurn_ = session_.toolCalls.size();
  askedThisTurn_.clear();
}

std::optional<std::size_t> SessionFold::callOf(const ToolRequested& body) {
  const auto last = lastCallWith(body.toolCallId);
  if (!last) return std::nullopt;
  const ToolCall& call = session_.toolCalls[*last];
  const CallProgress& progress = callProgress_[*last];
  const bool repeats = progress.earlier || isCounterId(body.toolCallId);
  const bool another = (repeats && progress.requested && progress.answered) ||
                       (!call.recoveredBy && call.input && body.input && call.input != body.input);
  return another ? std::nullopt : last;
}

std::optional<std::size_t> SessionFold::callOf(const ToolCalled& body) {
  constexpr int kMostAtOnce = 64;
  const auto last = lastCallWith(body.toolCallId);
  if (!last) return std::nullopt;
  const ToolCall& newest = session_.toolCalls[*last];
  // Another hook can rewrite a call's input, so an outcome with another input can still be an open call's.
  const bool open = !callProgress_[*last].answered || newest.status == CallStatus::Unknown;
  std::optional<std::size_t> index = last;
  for (int tried = 0; index && tried < kMostAtOnce; index = callProgress_[*index].earlier, ++tried) {
    if (*index == kSetAside) {
      mustStartAgain_ = true;
      break;
    }
    if (session_.toolCalls[*index].input == body.input && (!open || !callProgress_[*index].answered))
      return index;
  }
  const bool another = !open && !callProgress_[*last].requested && newest.input && body.input &&
                       !newest.recoveredBy && !recoveredBy_;
  return another ? std::nullopt : last;
}

void SessionFold::mention(ToolCall& call) {
  call.lastRecord = static_cast<std::size_t>(session_.records - 1);
  session_.callRecords.emplace_back(position_.seq, call.position.seq);
}

std::size_t SessionFold::describeCall(const auto& body) {
  const std::size_t index = callOf(body).value_or(session_.toolCalls.size());
  if (index == session_.toolCalls.size()) {
    const auto [last, isFirst] = callIndex_.try_emplace(body.toolCallId.text(), index);
    const Identifier id = isFirst ? body.toolCallId : laterCallId(body.toolCallId, position_.seq);
    callProgress_.emplace_back();
    if (!isFirst) {
      callProgress_.back().earlier = std::exchange(last->second, index);
      callIndex_[id.text()] = index;
    }
    session_.toolCalls.push_back(
        {.position = position_, .id = id, .tool = body.tool, .recoveredBy = recoveredBy_});
    const auto asked = std::ranges::find_if(askedThisTurn_, [&](const auto& request) {
      return request.second == body.tool && session_.risksAskedFor.at(request.first) == body.risk;
    });
    if (asked != askedThisTurn_.end()) {
      session_.risksAskedFor.erase(asked->first);
      askedThisTurn_.erase(asked);
    }
  }
  ToolCall& call = session_.toolCalls[index];
  mention(call);
  if (!call.input) call.input = body.input;
  if (call.tool.digested()) call.tool = body.tool;
  if (call.category == Category::Other) call.category = body.category;
  if (call.programs.empty()) call.programs = body.programs;
  if (!call.agentId) call.agentId = body.agentId;
  if (!call.mode) call.mode = body.mode;
  call.risk = std::max(call.risk, body.risk);
  addInOrder(call.reasons, body.reasons);
  addInOrder(call.labels, body.labels);
  call.routine = (call.routine || body.routine == true) && call.reasons.empty() && call.labels.empty();
  return index;
}

void SessionFold::apply(const ToolRequested& body) {
  callProgress_[describeCall(body)].requested = true;
}

void SessionFold::apply(const ToolCalled& body) {
  const std::size_t index = describeCall(body);
  callProgress_[index].answered = true;
  ToolCall& call = session_.toolCalls[index];
  if (!call.capability) call.capability = body.capability;
  if (call.status != CallStatus::Unknown) return;
  call.status = body.status;
  call.exitCode = body.exitCode;
  call.background = call.background || body.taskId.has_value();
  // What the client reports for a background call is only the time it took to start it.
  if (body.durationMs && !body.taskId) call.durationMs = body.durationMs;
}

void SessionFold::apply(const TaskNotified& body) {
  const auto entry = body.toolCallId ? lastCallWith(*body.toolCallId) : std::nullopt;
  if (!entry) return;
  ToolCall& call = session_.toolCalls[*entry];
  mention(call);
  if (body.status == CallStatus::Unknown || call.status != CallStatus::Unknown) return;
  call.status = body.status;
  call.exitCode = body.exitCode;
  call.background = true;
  call.durationMs = std::max<Count>(0, position_.at.ms - call.position.at.ms);
}

void SessionFold::apply(const TurnEnded& body) {
  if (body.model) session_.model = body.model;
  noteModel(session_, body.model, position_);
}

void SessionFold::apply(const EventObserved& body) {
  if (body.event.text() == "PostModelSwitch") noteModel(session_, body.name, position_);
  if (const auto asked = body.toolCallId ? lastCallWith(*body.toolCallId) : std::nullopt) {
    session_.toolCalls[*asked].asked = true;
    return;
  }
  if (!body.risk) return;
  // A request for permission that names no call comes while its call is open, or before it is first seen.
  const auto isItsCall = [&body](const ToolCall& call) {
    return call.status == CallStatus::Unknown && call.tool == body.name && call.risk >= body.risk;
  };
  if (std::ranges::any_of(std::span(session_.toolCalls).subspan(callsBeforeTurn_), isItsCall)) return;
  if (session_.risksAskedFor.emplace(position_.seq, *body.risk).second && body.name)
    askedThisTurn_.emplace_back(position_.seq, *body.name);
}

std::optional<Risk> SessionFold::riskOfOwn(const FilesChanged& body) {
  if (body.risk < Risk::Delete) return body.risk;
  // A long list is split over records of one time.
  if (std::exchange(lastDeletion_, position_.at) == position_.at) return std::nullopt;
  // A scan cannot always tell which of the turn's calls made a change.
  const bool byACall =
      body.source == ChangeSource::Scan &&
      std::ranges::any_of(std::span(session_.toolCalls).subspan(callsBeforeTurn_), mayHaveDeletedFiles);
  return byACall ? std::nullopt : std::optional(body.risk);
}

void SessionFold::apply(const FilesChanged& body) {
  const auto call = body.toolCallId ? lastCallWith(*body.toolCallId) : std::nullopt;
  std::optional<Count> callSeq;
  std::optional<Risk> ownRisk;
  if (call) {
    ToolCall& cause = session_.toolCalls[*call];
    callSeq = cause.position.seq;
    if (body.routine == true && cause.risk < Risk::Config && !isRisky(cause)) cause.routine = true;
    if (isOwnWork(body.source)) cause.risk = std::max<std::optional<Risk>>(cause.risk, body.risk);
  } else if (isOwnWork(body.source)) {
    ownRisk = riskOfOwn(body);
  }
  for (const FileChange& change : body.files) {
    ChangedFile file{position_,   change,          body.repository,  body.linkKeyId,
                     body.source, body.toolCallId, session_.actorId, callSeq};
    // A scan that runs while a subagent's edit is landing sees that edit too. The edit says more.
    const auto earlier = changedThisTurn_.find(change.path);
    if (earlier != changedThisTurn_.end() && earlier->second == kSetAside) {
      mustStartAgain_ = true;
    } else if (earlier != changedThisTurn_.end()) {
      ChangedFile& twin = session_.fileChanges[earlier->second];
      if ((twin.source == ChangeSource::Edit) != (file.source == ChangeSource::Edit) &&
          twin.repository == file.repository && change.after && twin.change.after == change.after &&
          twin.change.before == change.before) {
        if (file.source == ChangeSource::Edit) twin = std::move(file);
        continue;
      }
    }
    if (ownRisk < Risk::Delete || change.action == FileAction::Deleted)
      file.risk = std::exchange(ownRisk, {});
    changedThisTurn_[change.path] = session_.fileChanges.size();
    session_.fileChanges.push_back(std::move(file));
  }
}

void SessionFold::apply(const LinesAdded& body) {
  auto& changes = session_.fileChanges;
  const auto file = std::find_if(changes.rbegin(), changes.rend(), [&body](const ChangedFile& each) {
    return each.change.path == body.path && each.change.after == body.after &&
           each.change.before == body.before;
  });
  if (file == changes.rend()) {
    mustStartAgain_ = mustStartAgain_ || changesAside_;
    return;
  }
  file->lines = body.runs;
  file->movedFrom = body.movedFrom;
}

void SessionFold::apply(const CommitCreated& body) {
  if (std::ranges::find(session_.commits, body.commit) == session_.commits.end()) {
    session_.commits.push_back(body.commit);
  }
}

void SessionFold::apply(const UsageRecorded& body) {
  const auto [entry, isNew] = responseIndex_.try_emplace(body.responseId.text(), session_.responses.size());
  if (isNew) {
    noteUnknownId(body.responseId);
    session_.responses.push_back({position_, body});
  }
  UsageRecorded& kept = session_.responses[entry->second].usage;
  if (body.counts.total() > kept.counts.total()) kept = body;
  // A fork's copy is its parent's use, and a client's own messages come under a made-up model, with no
  // tokens.
  if (!body.inherited && body.counts.total() > 0) noteModel(session_, body.model, position_);
  if (!session_.model && !body.agentId) session_.model = body.model;
}

std::optional<Session> readSession(const SessionFile& file,
                                   const std::function<void(const Record&)>& alsoVisit) {
  const auto log = File::openToRead(file.path);
  if (!log) return std::nullopt;
  const LineReader lines(*log);
  if (lines.end() == 0) return std::nullopt;
  SessionFold fold(file.id);
  fold.addUnread(forEachRecord(lines, [&](const Record& record, std::string_view /*line*/) {
    fold.add(record);
    if (alsoVisit) alsoVisit(record);
  }));
  Session session = fold.take();
  if (file.from) attribute(session, *file.from, lastRecord(lines).value_or(Record()).seq);
  return session;
}

void attribute(Session& session, const Provenance& from, Count lastSeq) {
  session.tenant = from.tenant;
  session.machine = from.machine;
  session.missingRecords = std::max<Count>(0, lastSeq - session.records);
  if (!from.actor) return;
  session.actorId = *from.actor;
  for (ChangedFile& changed : session.fileChanges) changed.actorId = *from.actor;
}

}  // namespace tacet
