#include "spool/send/protocol.h"

#include <algorithm>
#include <array>

#include "store/error.h"

namespace tacet {

const Protocol& protocolOf(const TargetSettings& target) {
  static constexpr auto kProtocols = std::to_array<Protocol>({
      {kIngestTarget, encodeIngest, judgeIngest},
  });
  const auto* found = std::ranges::find(kProtocols, target.name, &Protocol::target);
  if (found == kProtocols.end()) throw Error("no protocol for the target " + target.name);
  return *found;
}

}  // namespace tacet
