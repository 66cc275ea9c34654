#pragma once

// All that differs between targets. A new one is an encoder, a verdict rule and a line in protocol.cpp.

#include <string_view>

#include "spool/batch.h"
#include "spool/send/http.h"
#include "spool/target_state.h"

namespace tacet {

/// Tells tacet's own server which store a batch is from.
inline constexpr std::string_view kStoreHeader = "x-tacet-store";

enum class Delivery : std::uint8_t { Live, Replay };

struct Sending {
  Delivery delivery{};
  std::optional<Identifier> store;  ///< The ledger's id.
};

/// When a drain puts several batches into one request.
enum class Merging : std::uint8_t {
  Never,  ///< The target may take part of a request and reject it, and would not fold the repeats.
  /// Only a long backlog, and only after a success. What is rejected together is sent again one by one, so
  /// that each batch still has its own verdict.
  WhileHealthy,
  Always,  ///< A rejection holds for them all.
};

struct Protocol {
  std::string_view target;
  /// `batch` is the text of one or more batches.
  HttpRequest (*encode)(const TargetSettings& settings, std::string_view batch, const Sending& sending);
  /// Given only responses that arrived and are no captive portal's: those others are a retry for every
  /// target.
  Answer (*judge)(const HttpResponse& response);
  /// How far batches are merged into one request.
  BatchLimits request;
  Merging backlog = Merging::Never;
  /// How long the background sender lets live batches collect.
  std::int64_t gatherMs = 0;
};

const Protocol& protocolOf(const TargetSettings& target);

/// With the target's key: as a Basic login if it has a user, else as a Bearer token.
HttpRequest jsonRequest(const TargetSettings& settings, std::string body);

/// Adds the record's event to `events`, and its edges to `edges`.
void projectRecord(const BatchedRecord& batched, JsonWriter& events, JsonWriter& edges);
HttpRequest encodeIngest(const TargetSettings& settings, std::string_view batch, const Sending& sending);
Answer judgeIngest(const HttpResponse& response);
HttpRequest encodeClickHouse(const TargetSettings& settings, std::string_view batch, const Sending& sending);
Answer judgeClickHouse(const HttpResponse& response);
HttpRequest encodeLoki(const TargetSettings& settings, std::string_view batch, const Sending& sending);
Answer judgeLoki(const HttpResponse& response);
HttpRequest encodeOtlp(const TargetSettings& settings, std::string_view batch, const Sending& sending);
Answer judgeOtlp(const HttpResponse& response);

}  // namespace tacet
