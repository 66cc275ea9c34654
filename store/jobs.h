#pragma once

// How hooks hand work to the detached `tacet settle`. All of it is markers and locks in `cache/`, and all the
// work is idempotent, so a worker may be killed at any moment.

#include <functional>
#include <optional>

#include "store/enum_names.h"
#include "store/file.h"
#include "store/layout.h"

namespace tacet {

/// Each has its own lock, so that a hung endpoint delays no seal.
enum class JobName : std::uint8_t { Seal, Send };
constexpr auto namesOf(JobName /*tag*/) {
  return nameList("seal", "send");
}

/// Single-flight work that loses no wake-up: whoever wants it done leaves a marker and then tries the lock,
/// and whoever does it removes the marker first and looks again after unlocking.
class Job {
 public:
  Job(const Layout& layout, JobName name);

  void request() const;
  /// Nothing if a worker holds the lock after `wait`.
  std::optional<File> claim(std::chrono::milliseconds wait = {}) const;
  /// Runs `work` for as long as it is requested and no other worker has taken over. It waits up to
  /// `linger` for the next request, which spares the hooks of a burst from each starting a worker.
  void serve(std::optional<File> claimed, const std::function<void()>& work,
             std::chrono::milliseconds linger = {}) const;

  const std::string& lockPath() const { return lock_; }

 private:
  std::string marker_;
  std::string lock_;
};

/// Says that a session's log grows. The caller holds that log's lock.
void markUnsettled(const Layout& layout, const Identifier& session);
void unmarkUnsettled(const Layout& layout, const Identifier& session);

/// Visits each marked session, and clears the mark if `settle` returns true. It costs nothing for the other
/// sessions, except that all are visited once if the cache was deleted. The caller holds the seal job's lock.
void forEachUnsettled(const Layout& layout, const std::function<bool(const Identifier&)>& settle);

}  // namespace tacet
