#include "ops/query/prices.h"

#include <filesystem>

#include "config/text.h"
#include "ops/text/errors.h"
#include "store/file.h"

namespace tacet {
namespace {

constexpr std::uintmax_t kMaxPriceListBytes = 32 << 20;
constexpr const char* kInputPrice = "input_cost_per_token";
constexpr const char* kOutputPrice = "output_cost_per_token";

Error priceListFault(const std::string& path, const std::string& fault) {
  return usageError("prices_file " + path + " " + fault);
}

JsonDocument readPriceList(const std::string& path) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  if (failure) throw priceListFault(path, "cannot be read: " + failure.message());
  if (size > kMaxPriceListBytes) throw priceListFault(path, "is longer than 32 MiB");
  try {
    return JsonDocument(readFile(path).value_or(""));
  } catch (const JsonError& error) {
    throw priceListFault(path,
                         "is not JSON, which allows no comment or stray comma: " + std::string(error.what()));
  }
}

bool isPriced(Json entry) {
  return entry[kInputPrice].given() && entry[kOutputPrice].given();
}

/// `name`, or `name_above_200k_tokens` with the highest such figure that `depth` is past.
Json priceAtDepth(Json entry, const std::string& name, Count depth) {
  constexpr std::string_view kEnd = "k_tokens";
  const std::string start = name + "_above_";
  Json price = entry[name];
  Count highest = 0;
  for (const auto& [key, value] : entry.members()) {
    if (!key.starts_with(start) || !key.ends_with(kEnd) || !value.given()) continue;
    const Count thousands =
        parseInteger(key.substr(start.size(), key.size() - start.size() - kEnd.size())).value_or(0);
    if (thousands <= highest || thousands > (depth - 1) / 1000) continue;
    highest = thousands;
    price = value;
  }
  return price;
}

}  // namespace

PriceList::PriceList(const std::string& path) : path_(path), list_(readPriceList(path)) {
  for (const auto& [model, entry] : list_.root().members()) {
    if (isPriced(entry)) return;
  }
  throw priceListFault(path, "is not in LiteLLM's format: no model in it has " + std::string(kInputPrice) +
                                 " and " + kOutputPrice);
}

Json PriceList::entryOf(const std::string& model) const {
  // Only a model's makers are tried, since others sell it at other prices.
  for (const std::string maker : {"", "anthropic/", "openai/", "gemini/"}) {
    if (const Json entry = list_[maker + model]; isPriced(entry)) return entry;
    if (maker.empty() || !model.starts_with(maker)) continue;
    if (const Json entry = list_[model.substr(maker.size())]; isPriced(entry)) return entry;
  }
  return {};
}

std::optional<double> PriceList::microUsdOf(const std::string& model, const UsageCounts& counts,
                                            std::optional<Count> depth) const {
  const Json entry = entryOf(model);
  if (!entry.given()) return std::nullopt;
  const auto cost = [&](Count tokens, const std::string& wanted) {
    const std::string name = entry[wanted].given() ? wanted : kInputPrice;
    const double price = priceAtDepth(entry, name, depth.value_or(0)).number().value_or(-1);
    if (price < 0 || price >= 0.01) {
      throw priceListFault(path_, "has, as " + name + " of " + model +
                                      ", what is not a number of dollars for one token, such as 3e-06");
    }
    return static_cast<double>(tokens) * price * 1e6;
  };
  return cost(counts.input, kInputPrice) + cost(counts.output, kOutputPrice) +
         cost(counts.cacheWrite, "cache_creation_input_token_cost") +
         cost(counts.cacheRead, "cache_read_input_token_cost");
}

}  // namespace tacet
