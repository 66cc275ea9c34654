#pragma once

// ccgrapher's trace server. The traces are derived from the logs as the hook derives its files, so they are
// there on a server too, and wherever `trace_dir` points.

#include <mutex>

#include "config/settings.h"
#include "hook/trace.h"
#include "ops/http/server.h"
#include "store/layout.h"

namespace tacet {

/// Follows one log.
class TraceFollower {
 public:
  /// Given a line of the trace with its `seq`, or without one a remark on records that cannot be read.
  using Visitor = std::function<void(std::optional<Count> seq, const std::string& line, Timestamp at)>;

  /// Visits what has been added since the last call. False if the log is gone, or is another one.
  bool advance(const std::string& path, const std::string& specName, const Visitor& visit);

 private:
  std::optional<Identifier> log_;
  std::int64_t size_ = 0;
  Count nextRecord_ = 1;
  TraceState state_;
};

/// For many threads.
class TraceServer {
 public:
  explicit TraceServer(const Settings& settings) : layout_(settings.dir), specName_(settings.traceName) {}

  /// `GET /runs`
  WebReply list();
  /// `GET /runs/<id>/events`
  WebReply events(std::string_view id, std::string_view lastEventId) const;

 private:
  struct Run {
    TraceFollower follower;
    Count bytes = 0;
    Timestamp modifiedAt;
  };

  std::map<std::string, SessionFile, std::less<>> filesByRun() const;

  const Layout layout_;
  const std::string specName_;
  std::mutex mutex_;
  std::map<std::string, Run> runs_;  ///< By the log's path.
};

}  // namespace tacet
