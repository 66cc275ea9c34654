#pragma once

// One thread of any runtime's transcript as numbered lines. A line keeps its number in every view and as the
// transcript grows, since each thread is numbered apart and hidden lines are numbered too.
// All of this is content: see `requireContentAccess`.

#include <functional>
#include <optional>
#include <string>

#include "ops/transcript/adapter.h"

namespace tacet {

struct ViewLine {
  Count number = 0;
  EntryKind kind{};
  bool opens = false;  ///< It is its entry's first line.
  Timestamp at;
  std::string tool;                  ///< Of a call or a result.
  std::optional<CallStatus> status;  ///< On a result, and in the brief view on a call.
  std::optional<Count> durationMs;   ///< The client's own figure, else the time from the call to its result.
  std::string text;
};

using ViewSink = std::function<void(const ViewLine&)>;

/// Every line, those of `EntryKind::Metadata` included.
ReadResult renderFull(const Source& source, const std::vector<std::string>& roots, const ViewSink& sink);

/// One line for each message, compaction and call, with the call's outcome.
ReadResult renderBrief(const Source& source, const std::vector<std::string>& roots, const ViewSink& sink);

}  // namespace tacet
