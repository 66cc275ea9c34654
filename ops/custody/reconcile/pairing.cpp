#include "ops/custody/reconcile/pairing.h"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <numeric>

#include "hook/call_mapping.h"
#include "hook/identifiers.h"
#include "store/call_ids.h"

namespace tacet {
namespace {

/// How far a hook's clock reading may be from the transcript's for one event.
constexpr Count kSlackMs = 15'000;
constexpr std::size_t kRandomIdBytes = 24;

bool near(Timestamp one, Timestamp other) {
  return std::abs(one.ms - other.ms) <= kSlackMs;
}

/// The first free partner that `fits`, or null. Both sides are in order of time, so that is nearly always the
/// first one tried.
template <class Logged>
const Logged* takeFirst(std::list<const Logged*>& free, const auto& seen, const auto& fits) {
  const auto found = std::ranges::find_if(free, [&](const Logged* logged) { return fits(seen, *logged); });
  if (found == free.end()) return nullptr;
  const Logged* partner = *found;
  free.erase(found);
  return partner;
}

template <class Seen, class Logged>
void pairUp(const Activity& activity, const std::vector<Seen>& items, std::list<const Logged*>& free,
            std::vector<const Logged*>& pairs, const auto& fits) {
  for (std::size_t i = 0; i < items.size() && !free.empty(); ++i) {
    if (pairs[i] == nullptr && !activity.inherited(items[i].place))
      pairs[i] = takeFirst(free, items[i], fits);
  }
}

/// Veritio records a call when it returns, with an id and a hash that are not ours. So the calls of all
/// threads are taken in the order in which they returned.
void pairWithVeritios(const Activity& activity, const SessionKey& key, std::list<const ToolCall*>& free,
                      std::vector<const ToolCall*>& pairs) {
  std::erase_if(free, [](const ToolCall* call) { return !call->recoveredBy; });
  if (free.empty()) return;
  const auto returnedAt = [](const SeenCall& call) { return call.finishedAt.value_or(call.place.at); };
  std::vector<std::size_t> order(activity.calls.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return returnedAt(activity.calls[i]); });

  // To Veritio a call has succeeded once it has started a task, and also if it was interrupted.
  for (const bool anyStatus : {false, true}) {
    const auto fits = [&](const SeenCall& seen, const ToolCall& logged) {
      const Outcome& outcome = seen.report.outcome;
      return near(returnedAt(seen), logged.position.at) && namesTool(logged.tool, seen.report.tool, key) &&
             (anyStatus ||
              logged.status == (outcome.taskId.empty() ? outcome.status : CallStatus::Succeeded));
    };
    for (const std::size_t i : order) {
      const SeenCall& call = activity.calls[i];
      if (pairs[i] == nullptr && !activity.inherited(call.place)) pairs[i] = takeFirst(free, call, fits);
    }
  }
}

bool hasSameInput(const SeenCall& seen, const ToolCall& logged, const SessionKey& key) {
  if (!logged.input || !seen.report.input) return false;
  // The digest is bound to the id in the record, to which the fold may have added a number.
  return logged.input == key.digest("input", logged.id.text(), *seen.report.input) ||
         logged.input == key.digest("input", firstCallId(logged.id), *seen.report.input);
}

/// The calls of both sides that have one id.
struct IdGroup {
  std::vector<std::size_t> seen;
  std::list<const ToolCall*> logged;
};

std::map<std::string, IdGroup, std::less<>> groupById(const Activity& activity, const LogView& log,
                                                      const SessionKey& key) {
  std::map<std::string, IdGroup, std::less<>> groups;
  for (const ToolCall& call : log.session.toolCalls)
    groups[std::string(firstCallId(call.id))].logged.push_back(&call);
  for (std::size_t i = 0; i < activity.calls.size(); ++i) {
    // Release 0.1.0 kept some ids that are digested now.
    const std::string& id = activity.calls[i].report.id;
    const auto kept = groups.find(id);
    (kept != groups.end() ? kept->second : groups[callIdentifier(id, key).text()]).seen.push_back(i);
  }
  return groups;
}

/// Takes the surest pairs first.
void pairWithinGroup(const Activity& activity, IdGroup& group, const SessionKey& key,
                     std::vector<const ToolCall*>& pairs) {
  const auto pairBy = [&](const auto& fits) {
    for (const std::size_t i : group.seen) {
      const SeenCall& seen = activity.calls[i];
      if (pairs[i] == nullptr && !activity.inherited(seen.place))
        pairs[i] = takeFirst(group.logged, seen, fits);
    }
  };
  const auto sameInput = [&](const SeenCall& seen, const ToolCall& logged) {
    return hasSameInput(seen, logged, key);
  };
  const auto sameTool = [&](const SeenCall& seen, const ToolCall& logged) {
    return !logged.recoveredBy && namesTool(logged.tool, seen.report.tool, key);
  };
  pairBy([&](const SeenCall& seen, const ToolCall& logged) {
    return logged.recoveredBy && logged.position.at == seen.place.at && sameInput(seen, logged);
  });
  pairBy([&](const SeenCall& seen, const ToolCall& logged) {
    return near(seen.place.at, logged.position.at) && logged.status == seen.report.outcome.status &&
           sameInput(seen, logged);
  });
  pairBy([&](const SeenCall& seen, const ToolCall& logged) {
    return near(seen.place.at, logged.position.at) && sameInput(seen, logged);
  });
  pairBy(sameInput);
  // Another hook can rewrite an input.
  pairBy([&](const SeenCall& seen, const ToolCall& logged) {
    return near(seen.place.at, logged.position.at) && sameTool(seen, logged);
  });
  pairBy(sameTool);
}

std::vector<const ToolCall*> pairById(const Activity& activity, const LogView& log, const SessionKey& key) {
  std::vector<const ToolCall*> pairs(activity.calls.size());
  for (auto& [id, group] : groupById(activity, log, key)) {
    if (group.seen.size() == 1 && group.logged.size() == 1) {
      pairs[group.seen.front()] = group.logged.front();
    } else if (!group.logged.empty()) {
      pairWithinGroup(activity, group, key, pairs);
    }
  }
  return pairs;
}

/// Pairs the records whose ids the hook made up. Calls that are alike are told apart by when they ran, and if
/// they ran together, by how they ended.
class UnnamedCalls {
 public:
  /// `pairs` has what was paired by id, and gains the rest.
  UnnamedCalls(const Activity& activity, const LogView& log, const SessionKey& key,
               std::vector<const ToolCall*>& pairs)
      : activity_(activity), key_(key), pairs_(pairs) {
    const std::set<const ToolCall*> taken(pairs.begin(), pairs.end());
    for (const ToolCall& call : log.session.toolCalls) {
      if (!call.recoveredBy && isInventedId(call.id) && !taken.contains(&call))
        free_.emplace(call.position.at.ms, &call);
    }
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (pairs[i] == nullptr && !activity.inherited(activity.calls[i].place)) waiting_.push_back(i);
    }
    // The call that ended first has the least choice.
    std::ranges::stable_sort(waiting_, {}, [&activity](std::size_t i) { return endOf(activity.calls[i]); });
  }

  /// A client waits for its hooks, so their records lie between a call's start and its end.
  void pairByTime() {
    const std::size_t before = free_.size();
    pairAlike(0, [](const SeenCall& /*seen*/, const ToolCall& /*logged*/) { return true; });
    clocksAgree_ = free_.size() < before;
    // Another hook can rewrite an input. A record with no outcome would be given this call's, so no other
    // call may fit it.
    const auto ranThen = [this](const SeenCall& seen, const ToolCall& logged) {
      return isHooked(seen) && hasSameTool(seen, logged) && seen.place.at <= logged.position.at &&
             logged.position.at.ms <= endOf(seen);
    };
    const std::vector<const ToolCall*> byInput = pairs_;
    const auto candidates = [&](const ToolCall& logged) {
      return std::ranges::count_if(waiting_, [&](std::size_t i) {
        return byInput[i] == nullptr && ranThen(activity_.calls[i], logged);
      });
    };
    pairWithin(0, [&](const SeenCall& seen, const ToolCall& logged) {
      return seen.finishedAt && ranThen(seen, logged) &&
             (logged.status != CallStatus::Unknown || candidates(logged) == 1);
    });
  }

  void pairTheRest() {
    for (const Count slack : {kSlackMs, kAnyTime}) {
      // A call with no outcome may be running, and must not be given that of one long past.
      pairAlike(slack, [this, slack](const SeenCall& seen, const ToolCall& logged) {
        return isHooked(seen) && (slack != kAnyTime || !clocksAgree_ || logged.status != CallStatus::Unknown);
      });
    }
    pairWithin(kSlackMs, [this](const SeenCall& seen, const ToolCall& logged) {
      return !seen.report.input && hasSameTool(seen, logged);
    });
    if (clocksAgree_ || activity_.threads.front().readBefore > 0) return;
    pairAlike(kAnyTime, [](const SeenCall& /*seen*/, const ToolCall& /*logged*/) { return true; });
  }

 private:
  static constexpr Count kAnyTime = Count{1} << 60;

  static Count endOf(const SeenCall& call) {
    return call.finishedAt ? std::max(*call.finishedAt, call.place.at).ms : kAnyTime;
  }
  static bool isHooked(const SeenCall& call) { return call.hookView != HookView::None; }

  /// Some clients' hooks do not say which agent made a call.
  bool hasSameTool(const SeenCall& seen, const ToolCall& logged) const {
    return namesTool(logged.tool, seen.report.tool, key_) &&
           (!logged.agentId || logged.agentId == agentIdentifier(seen.place.agentId, key_));
  }

  void pairAlike(Count slack, const auto& allowed) {
    for (const bool anyOutcome : {false, true}) {
      pairWithin(slack, [&](const SeenCall& seen, const ToolCall& logged) {
        return (anyOutcome || logged.status == seen.report.outcome.status) && allowed(seen, logged) &&
               hasSameTool(seen, logged) && hasSameInput(seen, logged, key_);
      });
    }
  }

  void pairWithin(Count slack, const auto& fits) {
    for (const std::size_t i : waiting_) {
      const SeenCall& seen = activity_.calls[i];
      if (pairs_[i] != nullptr) continue;
      const auto last = free_.upper_bound(endOf(seen) + slack);
      const auto found = std::find_if(free_.lower_bound(seen.place.at.ms - slack), last,
                                      [&](const auto& entry) { return fits(seen, *entry.second); });
      if (found != last) pairs_[i] = free_.extract(found).mapped();
    }
  }

  const Activity& activity_;
  const SessionKey& key_;
  std::vector<const ToolCall*>& pairs_;
  std::multimap<Count, const ToolCall*> free_;  ///< By time.
  std::vector<std::size_t> waiting_;
  bool clocksAgree_ = false;
};

}  // namespace

bool unnamedCallsPairByTime(const Activity& activity, const LogView& log, const SessionKey& key) {
  if (std::ranges::count(activity.calls, HookView::NoId, &SeenCall::hookView) == 0) return true;
  std::vector<const ToolCall*> pairs = pairById(activity, log, key);
  UnnamedCalls(activity, log, key, pairs).pairByTime();
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i] == nullptr && activity.calls[i].hookView == HookView::NoId) return false;
  }
  return true;
}

bool callIdsMayRepeat(const Activity& activity, const LogView& log, const SessionKey& key) {
  return std::ranges::any_of(groupById(activity, log, key), [&](const auto& entry) {
    const auto& [seen, logged] = entry.second;
    if (seen.size() != 1 || logged.size() != 1) return !seen.empty() && seen.size() + logged.size() > 1;
    const SeenCall& call = activity.calls[seen.front()];
    const bool isNew = call.place.line > activity.threads[call.place.thread].readBefore;
    const ToolCall& partner = *logged.front();
    // Inputs differ for other reasons too, so a long id is taken to be random.
    const bool differs =
        call.report.id.size() < kRandomIdBytes && call.report.input && !hasSameInput(call, partner, key);
    return isNew && (differs || partner.recoveredBy || partner.position.at.ms < call.place.at.ms - kSlackMs);
  });
}

std::vector<const ToolCall*> pairCalls(const Activity& activity, const LogView& log, const SessionKey& key) {
  std::vector<const ToolCall*> pairs = pairById(activity, log, key);
  UnnamedCalls unnamed(activity, log, key, pairs);
  unnamed.pairByTime();
  unnamed.pairTheRest();
  const std::set<const ToolCall*> byId(pairs.begin(), pairs.end());
  const bool idsDiffer = std::ranges::any_of(
      activity.calls, [](const SeenCall& seen) { return seen.hookView == HookView::OtherId; });
  std::list<const ToolCall*> free;
  for (const ToolCall& call : log.session.toolCalls) {
    // Each unpaired call searches all that are free, so those that only an id could match are left out.
    if (!idsDiffer && !call.recoveredBy) continue;
    const bool fromTranscript = call.recoveredBy && call.recoveredBy != RecoveredBy::VeritioImport;
    if (!byId.contains(&call) && !fromTranscript) free.push_back(&call);
  }

  const auto comparable = [](const SeenCall& seen, const ToolCall& logged) {
    return !logged.recoveredBy && logged.tool.text() == seen.report.tool &&
           seen.hookView == HookView::OtherId;
  };
  const auto sameInput = [&](const SeenCall& seen, const ToolCall& logged) {
    return comparable(seen, logged) && hasSameInput(seen, logged, key);
  };
  std::list<const ToolCall*> unknown = free;
  std::erase_if(unknown, [](const ToolCall* call) { return call->status != CallStatus::Unknown; });
  pairUp(activity, activity.calls, unknown, pairs, sameInput);
  const std::set<const ToolCall*> taken(pairs.begin(), pairs.end());
  std::erase_if(free, [&taken](const ToolCall* call) { return taken.contains(call); });
  pairUp(activity, activity.calls, free, pairs, sameInput);
  pairUp(activity, activity.calls, free, pairs, [&](const SeenCall& seen, const ToolCall& logged) {
    return comparable(seen, logged) && !seen.report.input && near(seen.place.at, logged.position.at);
  });
  pairWithVeritios(activity, key, free, pairs);
  return pairs;
}

std::vector<const LoggedPrompt*> pairPrompts(const Activity& activity, const LogView& log,
                                             const SessionKey& key, Count pairedThrough) {
  std::list<const LoggedPrompt*> recovered;
  std::list<const LoggedPrompt*> free;
  for (const LoggedPrompt& prompt : log.prompts) {
    if (prompt.fromTranscript) recovered.push_back(&prompt);
    if (!prompt.fromTranscript && prompt.seq > pairedThrough) free.push_back(&prompt);
  }
  const auto sameText = [&key](const SeenPrompt& seen, const LoggedPrompt& logged) {
    return key.digest("prompt", logged.writtenAt.text(), seen.text) == logged.text;
  };
  const auto sameTime = [](const SeenPrompt& seen, const LoggedPrompt& logged) {
    return near(seen.place.at, logged.at);
  };
  std::vector<const LoggedPrompt*> pairs(activity.prompts.size());
  pairUp(activity, activity.prompts, recovered, pairs,
         [](const SeenPrompt& seen, const LoggedPrompt& logged) { return seen.place.at == logged.at; });
  // A line with no time of its own has the file's, which moves.
  if (activity.threads.front().readBefore == 0)
    pairUp(activity, activity.prompts, recovered, pairs, sameText);
  pairUp(activity, activity.prompts, free, pairs, [&](const SeenPrompt& seen, const LoggedPrompt& logged) {
    return sameTime(seen, logged) && sameText(seen, logged);
  });
  pairUp(activity, activity.prompts, free, pairs, sameText);
  // A client can store other text than its hook was given, as for a pasted image.
  pairUp(activity, activity.prompts, free, pairs, sameTime);
  return pairs;
}

}  // namespace tacet
