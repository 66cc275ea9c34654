#pragma once

#include <variant>

#include "ops/http/server.h"
#include "ops/team/replica.h"

namespace tacet {

inline constexpr std::size_t kMaxIngestItems = 10'000;

struct IngestBody {
  std::vector<ArrivedRecord> records;
  Count foreignEvents = 0;  ///< Without a log line, as another recorder sends them.
  Count edges = 0;
};

/// Takes each line that is a record, a later version's too, and names one of `tenants`. Otherwise gives the
/// refusal.
std::variant<IngestBody, WebReply> readIngestBody(std::string& text, std::span<const Identifier> tenants);

/// The pause for what only a later server can read.
WebReply upgradeRequired();

}  // namespace tacet
