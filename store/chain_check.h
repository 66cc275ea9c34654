#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/record.h"

namespace tacet {

enum class Fault : std::uint8_t {
  Malformed,
  Resaved,
  Edited,
  Removed,
  Reordered,
  Foreign,
  Unreadable,
  MissingSession,
  UnknownSession,
  MissingLedger,
};
constexpr auto namesOf(Fault /*tag*/) {
  return nameList("malformed", "resaved", "edited", "removed", "reordered", "foreign", "unreadable",
                  "missing_session", "unknown_session", "missing_ledger");
}

/// What it means, for a person.
std::string_view explain(Fault fault);

struct Problem {
  std::optional<Identifier> session;  ///< Nothing for the ledger.
  std::optional<Count> seq;
  Fault fault{};
};

/// Follows one log's links, a line at a time. After a fault it carries on from the line at hand, so that one
/// damaged record is one problem.
class ChainCheck {
 public:
  explicit ChainCheck(std::optional<Identifier> session) : session_(std::move(session)) {}

  /// Returns the line's record, if it is one.
  std::optional<Record> add(std::string_view line);

  /// From the first readable record.
  const std::optional<Identifier>& logId() const { return logId_; }
  Count lines() const { return lines_; }
  Count unrecognised() const { return unrecognised_; }
  const Hash& head() const { return head_; }
  /// The first twenty.
  const std::vector<Problem>& problems() const { return problems_; }

 private:
  void checkLink(const Record& record);
  void report(Count seq, Fault fault);

  std::optional<Identifier> session_;
  std::optional<Identifier> logId_;
  Count lines_ = 0;
  Count unrecognised_ = 0;
  Count expected_ = 1;
  Count faultyLine_ = -1;
  Hash head_;
  std::vector<Problem> problems_;
};

}  // namespace tacet
