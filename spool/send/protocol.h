#pragma once

// All that differs between targets. A new one is a row of `TACET_TARGETS` and a file in targets/.

#include <set>
#include <string_view>

#include "spool/batch.h"
#include "spool/send/http.h"
#include "spool/target_state.h"

namespace tacet {

/// Tells tacet's own server which store a batch is from.
inline constexpr std::string_view kStoreHeader = "x-tacet-store";

enum class Delivery : std::uint8_t { Live, Replay };

struct EncodingContext {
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

/// A query parameter that is sent until a server turns out to be too old for it.
struct NewerParameter {
  std::string_view text;  ///< With the `&` before it.
  bool (*unknownIn)(const HttpResponse& response) = nullptr;
};

struct Protocol {
  /// `batch` is the text of one or more batches.
  HttpRequest (*encode)(const TargetSettings& settings, std::string_view batch,
                        const EncodingContext& context);
  /// Given only responses that arrived and are no captive portal's: those others are a retry for every
  /// target.
  Answer (*judge)(const HttpResponse& response);
  /// Tells an operator how to delete these erased logs there. `tenant` is empty for the store's own logs. An
  /// identifier holds no quote, and so stays text in a query.
  std::string (*deletionStep)(const TargetSettings& settings, const std::string& tenant,
                              const std::set<Identifier>& logs);
  /// How far batches are merged into one request.
  BatchLimits request;
  Merging backlog = Merging::Never;
  /// How long the background sender lets live batches collect.
  std::int64_t gatherMs = 0;
  NewerParameter newer;
  /// Its own answer may look like a captive portal's, so `judge` is given those too.
  bool answersWithPages = false;
};

#define TACET_ROW(name, ...) Protocol name##Protocol();
TACET_TARGETS(TACET_ROW)
#undef TACET_ROW

Protocol protocolOf(const TargetSettings& target);

/// With the target's key: as a Basic login if it has a user, else as a Bearer token.
HttpRequest jsonRequest(const TargetSettings& settings, std::string body);

}  // namespace tacet
