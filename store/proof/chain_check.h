#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/line_reader.h"
#include "store/proof/verdict.h"
#include "store/record.h"

namespace tacet {

/// A log as it stood: its number of records, and the last one's leaf hash.
struct LogHead {
  Count length = 0;
  Hash head;
};

/// Follows one log's links, a line at a time, and holds it against its seals. After a fault it carries on
/// from the line at hand, so that one damaged record is one problem.
class ChainCheck {
 public:
  /// `seals` are by rising length, and must outlive the check.
  explicit ChainCheck(std::optional<Identifier> session, std::span<const LogHead> seals = {})
      : session_(std::move(session)), seals_(seals) {}

  /// Takes the log up to here on trust.
  void startAfter(const Identifier& log, const LogHead& known);

  /// Returns the line's record, if it is one.
  std::optional<Record> add(std::string_view line, const Hash& leaf);
  std::optional<Record> add(std::string_view line) { return add(line, leafHash(line)); }
  /// As `add`, but it reads only the end of a line, where the links are, if that is just what the last
  /// decoded record leads one to expect. For records whose bytes a signed seal fixes.
  void skim(std::string_view line, const Hash& leaf);
  /// Says that the log ends here.
  void finish();

  /// From the first readable record.
  const std::optional<Identifier>& logId() const { return logId_; }
  /// The lines so far, with those taken on trust.
  Count lines() const { return lines_; }
  Count unrecognised() const { return unrecognised_; }
  const Hash& head() const { return head_; }
  /// The first twenty.
  const std::vector<Problem>& problems() const { return problems_; }

 private:
  void checkLink(const Record& record);
  bool endsAsExpected(std::string_view line) const;
  void checkSeal();
  void report(Count seq, Fault fault);

  std::optional<Identifier> session_;
  std::span<const LogHead> seals_;
  std::size_t nextSeal_ = 0;
  std::optional<Identifier> logId_;
  Count lines_ = 0;
  Count unrecognised_ = 0;
  Count expected_ = 1;
  Count faultyLine_ = -1;
  Hash head_;
  std::string beforePrev_;  ///< What `skim` expects around `prev` and `seq`.
  std::string afterSeq_;
  std::vector<Problem> problems_;
};

/// From the first readable record.
std::optional<Identifier> logIdOf(const LineReader& lines);

}  // namespace tacet
