#include "hook/call_matching.h"

#include <set>

#include "hook/call_mapping.h"
#include "hook/identifiers.h"
#include "store/call_ids.h"

namespace tacet {
namespace {

/// Of one agent's records with one id, how many are compared. More than can be under way at once.
constexpr int kMostCompared = 48;
/// While a call runs this long, others can push its request out of the recent records.
constexpr Count kLongCallMs = 10'000;

class CallMatcher {
 public:
  CallMatcher(const HookEvent& event, const CallReport& call, const Identifier& id,
              const MappingContext& context, std::span<const Body> pending)
      : event_(event), call_(call), id_(id), context_(context), key_(context.sessionKey), pending_(pending) {
    if (!event.agentId.empty()) agentId_ = agentIdentifier(event.agentId, key_);
  }

  CallMatch match() {
    if (event_.kind == EventKind::ToolRequest) return matchRequest();
    const bool far = isBatch() || !context_.observed.editedFiles.empty() ||
                     call_.traits.category == Category::Agent || call_.outcome.durationMs > kLongCallMs;
    auto found = matchOutcome(far ? Lookback::Far : Lookback::Recent);
    if (!found && used_ && !far) found = matchOutcome(Lookback::Far);
    return found ? *found : newCall();
  }

 private:
  bool isBatch() const { return event_.kind == EventKind::ToolBatch; }

  CallMatch newCall() const {
    return {used_ ? laterCallId(id_, context_.history.length() + std::ssize(pending_) + 1) : id_};
  }

  bool hasThisTool(const auto& body) const { return namesTool(body.tool, call_.tool, key_); }

  bool isAlike(const auto& body) const {
    return hasThisTool(body) && (!body.input || !call_.input ||
                                 body.input == callDigest("input", body.toolCallId, call_.input, key_));
  }

  /// Visits this agent's requests and outcomes with the id, newest first, until a visitor returns true.
  void walk(Lookback lookback, const auto& onRequest, const auto& onOutcome) {
    int compared = 0;
    const auto offer = [&](const auto* body, const auto& visit) {
      if (body == nullptr || firstCallId(body->toolCallId) != id_.text()) return false;
      used_ = true;
      return body->agentId == agentId_ && (visit(*body) || ++compared == kMostCompared);
    };
    const auto stopsAt = [&](const Body& body) {
      return offer(std::get_if<ToolRequested>(&body), onRequest) ||
             offer(std::get_if<ToolCalled>(&body), onOutcome);
    };
    if (std::any_of(pending_.rbegin(), pending_.rend(), stopsAt)) return;
    context_.history.newest(id_.text(), lookback, [&](const Record& record) {
      seq_ = record.seq;
      return stopsAt(record.body);
    });
  }

  /// Where the id repeats, an equal request is a second delivery only before the outcome and in the same
  /// turn.
  CallMatch matchRequest() {
    std::set<Identifier> answered;
    std::optional<Identifier> twin;
    bool repeats = isCounterId(id_);
    std::optional<Identifier> overtaken;  // An outcome whose asynchronous hook ran first.
    const auto onRequest = [&](const ToolRequested& request) {
      if (overtaken == request.toolCallId) overtaken.reset();
      const bool alike = isAlike(request);
      repeats = repeats || !alike || request.toolCallId != id_;
      if (!alike) return false;
      if (!repeats || !answered.contains(request.toolCallId)) twin = request.toolCallId;
      return true;
    };
    walk(Lookback::Recent, onRequest, [&](const ToolCalled& called) {
      if (answered.empty() && called.status != CallStatus::Refused && isAlike(called))
        overtaken = called.toolCallId;
      answered.insert(called.toolCallId);
      return false;
    });
    if (twin && (!repeats || agentId_ || !promptedSince(seq_))) return {*twin, true};
    return overtaken ? CallMatch{*overtaken} : newCall();
  }

  bool promptedSince(Count seq) const {
    const auto prompt =
        context_.history.newest(PromptRecorded::kAction, Lookback::Recent,
                                [](const Record& each) { return each.recovered() == nullptr; });
    return prompt && prompt->seq > seq;
  }

  std::optional<CallMatch> matchOutcome(Lookback lookback) {
    std::set<Identifier> answered;
    std::optional<ToolRequested> open;  // Another hook can rewrite an input, so any with this tool may do.
    std::optional<ToolCalled> last;
    std::optional<CallMatch> found;
    const auto onRequest = [&](const ToolRequested& request) {
      const bool waits = !answered.contains(request.toolCallId);
      if (waits && !open && hasThisTool(request)) open = request;
      if (!isAlike(request)) return false;
      if (waits) found = {request.toolCallId, false, request};
      if (!waits && isBatch()) found = {request.toolCallId, true};
      return true;
    };
    walk(lookback, onRequest, [&](const ToolCalled& called) {
      answered.insert(called.toolCallId);
      if (!last && hasThisTool(called)) last = called;
      if (!isAlike(called)) return false;
      if (isBatch() || !open) found = matchWith(called);
      return true;
    });
    if (found) return found;
    if (open) return CallMatch{open->toolCallId, false, open};
    // A batch and a transcript can spell an input otherwise than the call's own event does.
    const bool saysNoMore = isBatch() && call_.outcome.status == CallStatus::Unknown;
    return last && (saysNoMore || last->recovered) ? matchWith(*last) : std::nullopt;
  }

  /// Nothing if the two outcomes cannot be one call's.
  std::optional<CallMatch> matchWith(const ToolCalled& earlier) const {
    const CallStatus status = call_.outcome.status;
    if (isBatch()) return CallMatch{earlier.toolCallId, true};
    if (earlier.status == status) {
      const bool same = earlier.recovered || event_.mayBeRestated ||
                        earlier.output == callDigest("output", earlier.toolCallId, call_.output, key_);
      return same ? std::optional(CallMatch{earlier.toolCallId, true}) : std::nullopt;
    }
    const auto ran = [](CallStatus each) {
      return each == CallStatus::Succeeded || each == CallStatus::Failed;
    };
    if (ran(status) && ran(earlier.status) && !earlier.recovered) return std::nullopt;
    return CallMatch{earlier.toolCallId};
  }

  const HookEvent& event_;
  const CallReport& call_;
  const Identifier& id_;
  const MappingContext& context_;
  const SessionKey& key_;
  std::span<const Body> pending_;
  std::optional<Identifier> agentId_;
  bool used_ = false;  ///< Some agent's call has had the id.
  Count seq_ = 0;      ///< Of the record at which the walk stopped.
};

}  // namespace

CallMatch matchCall(const HookEvent& event, const CallReport& call, const Identifier& id,
                    const MappingContext& context, std::span<const Body> pending) {
  return CallMatcher(event, call, id, context, pending).match();
}

}  // namespace tacet
