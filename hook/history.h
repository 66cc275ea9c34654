#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "store/line_reader.h"
#include "store/record.h"

namespace tacet {

/// How far back to look, in bytes. The bound keeps the hook's cost apart from the log's length.
enum class Lookback : std::int64_t {
  Recent = 48 << 10,  ///< For a duplicate, which arrives with its twin. One that slips by is folded away.
  Far = 4 << 20,      ///< For a call's request, which is nearly always found at once.
  Whole = LineReader::kWholeFile,
};
using Reach = Lookback;  ///< Its name in 0.1.0.

/// What a session's log already holds.
class History {
 public:
  /// Of an empty log.
  History() = default;
  explicit History(const LineReader& lines) : lines_(lines) {}
  /// The same, with a file in which to keep an index of the log's ids. The caller holds the log's lock.
  History(const LineReader& lines, std::string indexPath) : lines_(lines), indexPath_(std::move(indexPath)) {}

  /// The newest record whose line holds `text` and that `wanted` accepts.
  std::optional<Record> newest(std::string_view text, Lookback lookback,
                               const std::function<bool(const Record&)>& wanted) const;

  /// The same over the whole log, for the id of a call or a task, or the name of an agent.
  std::optional<Record> newestNaming(const Identifier& id,
                                     const std::function<bool(const Record&)>& wanted) const;

  /// The last readable record's `seq`.
  Count length() const;

  /// Whether the log holds nothing yet but what can come before a session's start.
  bool awaitsStart() const;

  /// Whether the log has no start, no gap for the want of one, and no turn's end.
  bool firstTurnLacksStart() const;

  /// Whether no call has followed the latest prompt.
  bool onlyPrompted() const;

  /// Whether the agent was waiting for a person: after a start, an end, or a Stop or an interrupt with no
  /// background work.
  bool idle() const;
  /// The same, where the client's start may have arrived in the middle of a turn.
  bool idle(Runtime runtime) const;

 private:
  std::optional<LineReader> lines_;
  std::string indexPath_;
};

}  // namespace tacet
