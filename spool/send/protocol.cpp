#include "spool/send/protocol.h"

#include <algorithm>
#include <array>

#include "store/error.h"

namespace tacet {

const Protocol& protocolOf(const TargetSettings& target) {
  static constexpr auto kProtocols = std::to_array<Protocol>({
      {kIngestTarget, encodeIngest, judgeIngest, {}, Merging::WhileHealthy},
      // Each insert makes a part that ClickHouse has to merge, so they should be few and large.
      {"clickhouse", encodeClickHouse, judgeClickHouse, {5000, 2 << 20}, Merging::Always, 5000},
      {"loki", encodeLoki, judgeLoki, {1000, 512 << 10}},
      {"otlp", encodeOtlp, judgeOtlp, {1000, 512 << 10}},
  });
  const auto* found = std::ranges::find(kProtocols, target.name, &Protocol::target);
  if (found == kProtocols.end()) throw Error("no protocol for the target " + target.name);
  return *found;
}

HttpRequest jsonRequest(const TargetSettings& settings, std::string body) {
  HttpRequest request{settings.url, {"Content-Type: application/json"}, std::move(body)};
  if (!settings.user.empty()) {
    request.login = settings.user + ":" + settings.key;
  } else if (!settings.key.empty()) {
    request.headers.push_back("Authorization: Bearer " + settings.key);
  }
  return request;
}

}  // namespace tacet
