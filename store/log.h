#pragma once

// A hash-chained log: a session's, or the ledger. The file is its own state. A writer learns the next `seq`
// and `prev` from the tail, so its cost does not depend on the log's length and nothing has to agree with it.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/layout.h"
#include "store/line_reader.h"
#include "store/record.h"

namespace tacet {

using RecordVisitor = std::function<void(const Record& record, std::string_view line)>;

/// Visits the readable records from `firstSeq` on, which is found by bisection. Returns how many lines on the
/// way were damaged.
Count forEachRecord(const LineReader& lines, const RecordVisitor& visit, Count firstSeq = 1);

/// The start of the line that holds `seq`, or of an earlier one if the log is damaged.
std::int64_t offsetOfRecord(const LineReader& lines, Count seq);

/// Nothing if the log is empty or its first line is damaged.
std::optional<Record> firstRecord(const LineReader& lines);

/// The last one that is readable.
std::optional<Record> lastRecord(const LineReader& lines);

/// The records `first` to `last` of one log.
struct LogSlice {
  std::string path;
  Identifier log;
  Count first = 0;
  Count last = 0;
  std::optional<std::int64_t> offset;  ///< Of the first one's line, if it is known.
  std::optional<Provenance> from;
};

/// Told of each write once it is durable.
using AppendListener = std::function<void(LogSlice)>;

/// Holds the log's lock for as long as it lives.
class LogWriter {
 public:
  /// Creates the file if need be. Throws if the lock is not had within five seconds.
  LogWriter(const std::string& path, std::optional<Identifier> session, Identifier tenant,
            AppendListener listener = {});

  const Identifier& id() const { return next_.log; }
  /// The last record's `seq`.
  Count length() const { return next_.seq - 1; }
  /// The last line's leaf hash.
  const std::optional<Hash>& head() const { return next_.prev; }
  LineReader lines() const { return LineReader(file_); }
  /// Makes durable whatever an earlier writer left unsynced.
  void sync() const { file_.sync(); }

  /// Writes the first record of an empty log, and syncs.
  void open(const LogOpened& header, Timestamp at);

  /// Writes the records in one call and syncs. It syncs even when there are none, since what the caller saw
  /// in the log may come from a writer that died before its sync. A torn tail is replaced by a gap first.
  /// After a failure the log is still valid, and this writer must not be used again.
  void append(std::span<const Body> bodies, Timestamp at);
  void append(const Body& body, Timestamp at) { append({&body, 1}, at); }

 private:
  void write(std::span<const Body> bodies, Timestamp at);

  File file_;
  Record next_;
  AppendListener listener_;
  std::int64_t end_ = 0;
  std::int64_t tornBytes_ = 0;
};

}  // namespace tacet
