#pragma once

#include <variant>

#include "ops/http/server.h"
#include "ops/serve/replica.h"

namespace tacet {

inline constexpr std::size_t kMaxIngestItems = 10'000;

struct IngestBody {
  std::vector<ArrivedRecord> records;
  Count foreignEvents = 0;  ///< Without a log line, as another recorder sends them.
  Count edges = 0;
};

/// Checks every record's shape again, since that is what keeps content out. Otherwise gives the refusal.
/// A record may name `tenant`, or the default one, which stands for none.
std::variant<IngestBody, WebReply> readIngestBody(std::string& text, const Identifier& tenant);

}  // namespace tacet
