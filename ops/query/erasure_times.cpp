#include "ops/query/erasure_times.h"

#include <algorithm>
#include <utility>

#include "ops/team/arrival.h"
#include "store/line_reader.h"
#include "store/record.h"

namespace tacet {
namespace {

/// How long a transcript may go on after its log's last record.
constexpr std::int64_t kTranscriptLagMs = 3'600'000;

/// Without decoding the line, since few are erasures.
std::optional<Timestamp> timeOfLine(std::string_view line) {
  constexpr std::string_view kMember = R"("at":")";
  const auto start = line.find(kMember);
  if (start == std::string_view::npos) return std::nullopt;
  line.remove_prefix(start + kMember.size());
  return Timestamp::parse(line.substr(0, line.find('"')));
}

}  // namespace

void ErasureTimes::note(std::string_view line) {
  const auto at = timeOfLine(line);
  if (!at) return;
  latest_ = std::max(latest_, *at);
  const bool right = clock_.accept(*at);
  const auto record = hasAction(line, SessionErased::kAction) ? decodeRecord(line) : std::nullopt;
  if (const auto* erased = record ? record->as<SessionErased>() : nullptr) {
    Timestamp& time = times_[erased->sessionId];
    const Timestamp active = erased->activeUntil.value_or(latest_);
    const bool fromTheFuture = isAhead(active, right ? *at : Timestamp::now());
    if (active > *at) time = std::max(time, {active.ms + (fromTheFuture ? kTranscriptLagMs : 0)});
    undated_.insert(erased->sessionId);
  }
  if (!right) return;
  for (const Identifier& session : std::exchange(undated_, {}))
    times_[session] = std::max(times_[session], *at);
}

const std::map<Identifier, Timestamp>& ErasureTimes::all() {
  if (const auto ledger = File::openToRead(ledger_)) {
    offset_ = LineReader(*ledger).forwards(
        [this](std::string_view line) {
          note(line);
          return true;
        },
        offset_);
  }
  for (const Identifier& session : undated_) times_[session] = std::max(times_[session], Timestamp::now());
  return times_;
}

Timestamp ErasureTimes::timeOf(const Identifier& session) {
  const auto found = all().find(session);
  return found == times_.end() ? Timestamp{} : found->second;
}

}  // namespace tacet
