#include "spool/target_state.h"

#include <algorithm>

#include "store/json.h"

namespace tacet {
namespace {

constexpr std::int64_t kFirstBackoffMs = 1000;
constexpr std::int64_t kLongestBackoffMs = 300'000;
constexpr std::int64_t kLongestRetryAfterMs = kDayMs;
constexpr std::int64_t kMostDoublings = 20;

}  // namespace

std::string Answer::cause() const {
  std::string text = status ? "http_" + std::to_string(*status) : "";
  if (code) text += (status ? ":" : "") + code->text();
  return text;
}

LastOutcome LastOutcome::after(const std::optional<LastOutcome>& previous, const Answer& answer,
                               Timestamp now) {
  LastOutcome outcome{now, answer.disposition, answer.cause()};
  if (answer.disposition != Disposition::Retry) return outcome;
  const std::int64_t before = previous ? previous->failures : 0;
  const std::int64_t backoff =
      std::min(kFirstBackoffMs << std::min(before, kMostDoublings), kLongestBackoffMs);
  outcome.failures = before + 1;
  outcome.retryAt = {now.ms + std::clamp(answer.retryAfterMs, backoff, kLongestRetryAfterMs)};
  return outcome;
}

void LastOutcome::write(JsonWriter& out) const {
  out.object([&] {
    out.field("at", at).field("disposition", disposition).field("cause", cause).field("failures", failures);
    out.field("retryAt", retryAt);
  });
}

std::optional<LastOutcome> LastOutcome::read(std::string text) {
  const auto document = JsonDocument::tryParse(std::move(text));
  const Json root = document ? document->root() : Json();
  const auto at = Timestamp::parse(root["at"].text());
  const auto disposition = enumNamed<Disposition>(root["disposition"].text());
  if (!at || !disposition) return std::nullopt;
  return LastOutcome{*at, *disposition, std::string(root["cause"].text()),
                     std::max<std::int64_t>(0, root["failures"].integer().value_or(0)),
                     Timestamp::parse(root["retryAt"].text())};
}

void Circuit::write(JsonWriter& out) const {
  out.object([&] {
    out.field("code", code)
        .field("openedAt", openedAt)
        .field("reason", reason)
        .fieldIfSet("circuitId", circuitId);
  });
}

Circuit Circuit::read(std::string text) {
  const auto document = JsonDocument::tryParse(std::move(text));
  const Json root = document ? document->root() : Json();
  return {std::string(root["code"].string().value_or("queue_state_corrupt")),
          Timestamp::parse(root["openedAt"].text()), Reason::parse(root["reason"].text()),
          Identifier::parse(root["circuitId"].text())};
}

}  // namespace tacet
