#pragma once

// All that differs between targets. A new one is an encoder, a verdict rule and a line in protocol.cpp.

#include <string_view>

#include "spool/batch.h"
#include "spool/send/http.h"
#include "spool/target_state.h"

namespace tacet {

enum class Delivery : std::uint8_t { Live, Replay };

struct Protocol {
  std::string_view target;
  /// `batch` is the text of one or more batches.
  HttpRequest (*encode)(const TargetSettings& settings, std::string_view batch, Delivery delivery);
  /// Given only responses that arrived and are no captive portal's: those others are a retry for every target.
  Answer (*judge)(const HttpResponse& response);
};

const Protocol& protocolOf(const TargetSettings& target);

/// Adds the record's event to `events`, and its edges to `edges`.
void projectRecord(const BatchedRecord& batched, JsonWriter& events, JsonWriter& edges);
HttpRequest encodeIngest(const TargetSettings& settings, std::string_view batch, Delivery delivery);
Answer judgeIngest(const HttpResponse& response);

}  // namespace tacet
