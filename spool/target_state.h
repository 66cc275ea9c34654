#pragma once

// What a target last said, and the circuit that stops sending to it.

#include <optional>
#include <string>

#include "store/enum_names.h"
#include "store/json_writer.h"
#include "store/timestamp.h"
#include "store/values.h"

namespace tacet {

enum class Disposition : std::uint8_t { Delivered, Retry, Pause, Reject };
constexpr auto namesOf(Disposition /*tag*/) {
  return nameList("delivered", "retry", "pause", "reject");
}

/// A target's answer, reduced to what may be kept.
struct Answer {
  Disposition disposition{};
  std::optional<std::int64_t> status;  ///< Nothing if no response came.
  std::optional<Identifier> code;
  std::optional<Identifier> circuitId;
  std::int64_t retryAfterMs = 0;

  /// `http_401`, `http_409:conflict`, `timeout`.
  std::string cause() const;
};

struct LastOutcome {
  Timestamp at;
  Disposition disposition{};
  std::string cause;
  std::int64_t failures = 0;  ///< Retries in a row.
  std::optional<Timestamp> retryAt;

  /// A retry backs off for a second, doubling up to five minutes, or for as long as the target asks, up to a
  /// day.
  static LastOutcome after(const std::optional<LastOutcome>& previous, const Answer& answer, Timestamp now);
  bool backingOff(Timestamp now) const { return now >= at && now < retryAt; }

  void write(JsonWriter& out) const;
  static std::optional<LastOutcome> read(std::string text);
};

struct Circuit {
  static constexpr std::string_view kOperatorCode = "operator_pause";

  std::string code;
  std::optional<Timestamp> openedAt;
  std::optional<Reason> reason;  ///< An operator's.
  std::optional<Identifier> circuitId;

  void write(JsonWriter& out) const;
  /// A damaged file is an open circuit all the same.
  static Circuit read(std::string text);
};

}  // namespace tacet
