#pragma once

// Our records as Veritio's events and edges: those that the ingest target is sent.

#include <functional>

#include "store/json.h"
#include "store/record.h"

namespace tacet {

/// Veritio keeps the two apart, so whoever wants both reads the records twice, and holds none.
enum class VeritioPart : std::uint8_t { Events, Edges };

/// Takes one log's records, in order.
class VevbProjection {
 public:
  /// `take` is given each bare event, or each bare edge.
  VevbProjection(VeritioPart part, std::function<void(Json)> take) : part_(part), take_(std::move(take)) {}

  void add(const Record& record, std::string_view line);

 private:
  VeritioPart part_;
  std::function<void(Json)> take_;
  std::optional<LogOpened> header_;
};

}  // namespace tacet
