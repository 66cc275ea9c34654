#include "ops/custody/reconcile/activity.h"

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>

#include "hook/clients/table.h"

namespace tacet {
namespace {

Hash hashOfResult(const TranscriptEvent& result) {
  if (result.response.isString()) return sha256(result.response.text());
  const auto response =
      result.response.given() ? JsonDocument::tryParse(result.response.json()) : std::nullopt;
  return response ? response->root().contentHash() : sha256(result.text);
}

class ActivityReader {
 public:
  ActivityReader(Timestamp erasedAt, Wanted wanted) : erasedAt_(erasedAt), wanted_(wanted) {}

  void read(const Source& source, const Bookmark& from, const std::vector<std::string>& roots) {
    client_ = &clientOf(source.adapter->runtime);
    ThreadRead thread{.readBefore = from.lastLine, .lastLine = from.lastLine};
    Count settledThrough = from.lastLine;
    const auto sink = [&](const TranscriptEvent& event) {
      thread.lastLine = std::max(thread.lastLine, event.line);
      if (event.inherited) thread.inheritedThrough = event.line;
      const bool ofACall = event.kind == EntryKind::ToolCall || event.kind == EntryKind::ToolResult;
      if (event.at <= erasedAt_) {
        if (event.kind != EntryKind::Usage) settledThrough = std::max(settledThrough, event.line);
      } else if (ofACall || from.lastLine == 0 || event.line > from.lastLine) {
        add(event, {activity_.threads.size(), event.line, event.at,
                    event.agentId.empty() ? source.agentId : std::string(event.agentId)});
      }
    };
    thread.result =
        source.adapter->read(source, {.wanted = wanted_, .from = from.position, .roots = roots}, sink);
    thread.result.badLines -= static_cast<Count>(
        std::erase_if(thread.result.firstBadLines, [&](Count line) { return line <= settledThrough; }));
    activity_.threads.push_back(std::move(thread));
  }

  Activity take() { return std::move(activity_); }

 private:
  void add(const TranscriptEvent& event, const Place& place) {
    switch (event.kind) {
      case EntryKind::User:
        return addPrompt(event, place);
      case EntryKind::Notice:
        for (TaskNotification& notification : event.notifications()) {
          activity_.notices.push_back({place, sha256(event.text), std::move(notification)});
        }
        return;
      case EntryKind::ToolCall:
        return addCall(event, place);
      case EntryKind::ToolResult:
        return addResult(event, place);
      case EntryKind::Usage:
        return addUsage(event, place);
      case EntryKind::Cost:
        // A running total from before an erasure still holds what was erased.
        if (event.costSince <= erasedAt_) return;
        return activity_.costs.push_back(
            {place, std::string(event.model), event.microUsd.value_or(0), event.costSince});
      case EntryKind::Compaction:
        return activity_.compactions.push_back({place, event.depth});
      default:
        return;
    }
  }

  void addPrompt(const TranscriptEvent& event, const Place& place) {
    if (!event.prompt) return;
    openCalls_.clear();  // A call that the client died in never gets its result.
    const Hash text = sha256(event.text);
    // A transcript that moved with its worktree can leave a copy behind.
    const auto [earlier, isNew] = promptThreads_.try_emplace(event.at.text() + text.text(), place.thread);
    if (isNew || earlier->second == place.thread) activity_.prompts.push_back({place, text});
  }

  /// An id can come again. A line that repeats a call has its input, and also its time unless it is a copy in
  /// another thread or the call is still running.
  static bool repeats(const SeenCall& call, const CallReport& report, const Place& place) {
    if (call.report.tool.empty()) return call.place.thread != place.thread || call.place.at >= place.at;
    if (call.place.thread == place.thread && call.place.agentId != place.agentId) return false;
    return call.report.tool == report.tool && call.report.input == report.input &&
           (call.place.at == place.at || call.place.thread != place.thread || !call.finishedAt);
  }

  std::size_t newCall(const std::string& id, const Place& place) {
    activity_.calls.push_back({.place = place, .report = {.id = id}});
    return callsById_[id].emplace_back(activity_.calls.size() - 1);
  }

  void addCall(const TranscriptEvent& event, const Place& place) {
    const std::string id(event.id);
    const auto input = event.input.empty() ? std::nullopt : JsonDocument::tryParse(std::string(event.input));
    CallReport report = client_->describeCall(id, std::string(event.tool), input ? input->root() : Json());
    if (event.mcp) {
      report.traits = {Category::Mcp};
      report.capability = event.mcp;
    }
    const std::vector<std::size_t>& uses = callsById_[id];
    const auto earlier = std::find_if(uses.rbegin(), uses.rend(), [&](std::size_t i) {
      return repeats(activity_.calls[i], report, place);
    });
    const std::size_t index = earlier == uses.rend() ? newCall(id, place) : *earlier;
    std::deque<std::size_t>& open = openCalls_[{place.thread, place.agentId, id}];
    if (std::ranges::find(open, index) == open.end()) open.push_back(index);

    SeenCall& call = activity_.calls[index];
    if (!call.report.tool.empty()) return;
    report.outcome = call.report.outcome;
    report.output = call.report.output;
    call = {place,           std::move(report),  std::string(event.cwd), event.hookView,
            call.finishedAt, event.nameUnproven, call.resultPlace,       event.mcp.has_value()};
    call.mode = event.mode;
  }

  /// Calls that share an id are answered in their order.
  SeenCall& callAnswered(const std::string& id, const Place& place) {
    if (const auto open = openCalls_.find({place.thread, place.agentId, id}); open != openCalls_.end()) {
      const std::size_t index = open->second.front();
      open->second.pop_front();
      if (open->second.empty()) openCalls_.erase(open);
      return activity_.calls[index];
    }
    const std::vector<std::size_t>& uses = callsById_[id];
    return activity_.calls[uses.empty() ? newCall(id, place) : uses.back()];
  }

  void addResult(const TranscriptEvent& event, const Place& place) {
    SeenCall& call = callAnswered(std::string(event.id), place);
    if (call.report.outcome.status != CallStatus::Unknown) return;
    call.report.outcome = event.outcome;
    call.report.output = hashOfResult(event);
    call.report.saysCreated = event.created;
    call.finishedAt = event.at;
    call.resultPlace = place;
    if (event.hookView == HookView::None) call.hookView = HookView::None;
  }

  void addUsage(const TranscriptEvent& event, const Place& place) {
    const auto [entry, isNew] = responseIndex_.try_emplace(std::string(event.id), activity_.responses.size());
    if (isNew) {
      activity_.responses.push_back(
          {.place = place, .id = entry->first, .bareId = std::string(event.bareId)});
    }
    SeenResponse& kept = activity_.responses[entry->second];
    if (place.thread == kept.place.thread) kept.lastLine = place.line;
    if (event.counts.total() <= kept.counts.total()) return;
    kept.model = event.model;
    kept.counts = event.counts;
    kept.depth = event.depth;
    kept.microUsd = event.microUsd;
  }

  Timestamp erasedAt_;
  Wanted wanted_;
  const Client* client_ = nullptr;
  Activity activity_;
  std::unordered_map<std::string, std::vector<std::size_t>> callsById_;
  /// By thread, agent and id.
  std::map<std::tuple<std::size_t, std::string, std::string>, std::deque<std::size_t>> openCalls_;
  std::unordered_map<std::string, std::size_t> responseIndex_;
  std::unordered_map<std::string, std::size_t> promptThreads_;
};

}  // namespace

void Activity::inherit(const std::function<bool(const SeenResponse&)>& copied) {
  for (const SeenResponse& response : responses) {
    Count& through = threads[response.place.thread].inheritedThrough;
    if (response.lastLine > through && copied(response)) through = response.lastLine;
  }
}

void Activity::inheritBefore(Count line, Timestamp at) {
  Count& through = threads.front().inheritedThrough;
  const auto consider = [&](const auto& items) {
    for (const auto& item : items) {
      const Place& place = item.place;
      if (place.thread == 0 && place.line < line && place.at < at) through = std::max(through, place.line);
    }
  };
  consider(prompts);
  consider(calls);
  consider(responses);
  consider(compactions);
}

std::optional<std::pair<Timestamp, Timestamp>> Activity::span() const {
  std::optional<std::pair<Timestamp, Timestamp>> times;
  const auto add = [&](const Place& place) {
    if (inherited(place)) return;
    if (!times) times = {place.at, place.at};
    times = {std::min(times->first, place.at), std::max(times->second, place.at)};
  };
  for (const SeenPrompt& prompt : prompts) add(prompt.place);
  for (const SeenCall& call : calls) {
    if (!call.report.tool.empty()) add(call.place);
  }
  for (const SeenResponse& response : responses) {
    if (response.counts.total() > 0) add(response.place);
  }
  return times;
}

Activity readActivity(const Transcript& transcript, const std::vector<Bookmark>& bookmarks,
                      const std::vector<std::string>& roots, Timestamp erasedAt, Wanted wanted) {
  ActivityReader reader(erasedAt, wanted);
  for (std::size_t thread = 0; thread < transcript.sources.size(); ++thread) {
    reader.read(transcript.sources[thread], bookmarks.empty() ? Bookmark{} : bookmarks[thread], roots);
  }
  return reader.take();
}

}  // namespace tacet
