#pragma once

// What tokens cost, by a list in the format of LiteLLM's `model_prices_and_context_window.json`.

#include <optional>
#include <string>
#include <string_view>

#include "store/json.h"
#include "store/transcript_records.h"

namespace tacet {

class PriceList {
 public:
  /// Throws a usage error if the file cannot be read, or is not such a list.
  explicit PriceList(const std::string& path);

  /// In millionths of a dollar, or nothing if the model has no price. `depth` chooses the rates for a long
  /// context. Throws a usage error if a price that it needs is not an amount.
  std::optional<double> microUsdOf(const std::string& model, const UsageCounts& counts,
                                   std::optional<Count> depth) const;

 private:
  Json entryOf(const std::string& model) const;

  std::string path_;
  JsonDocument list_;
};

}  // namespace tacet
