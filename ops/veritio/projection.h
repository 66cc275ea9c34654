#pragma once

// Our records as Veritio's events and edges: those that the ingest target is sent.

#include "store/proof/vevb.h"
#include "store/record.h"

namespace tacet {

/// Takes one log's records, in order.
class VevbProjection {
 public:
  explicit VevbProjection(VevbWriter& bundle) : bundle_(bundle) {}

  void add(const Record& record, std::string_view line);

 private:
  VevbWriter& bundle_;
  std::optional<LogOpened> header_;
};

}  // namespace tacet
