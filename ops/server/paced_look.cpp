#include "ops/server/paced_look.h"

#include <utility>

#include "ops/text/diagnostics.h"
#include "store/clock.h"

namespace tacet {
namespace {

constexpr std::chrono::minutes kLookAtLeastEvery{5};
/// So each kind of look takes at most a twentieth of one processor.
constexpr int kRestPerLook = 19;

}  // namespace

FileStamp stampOfFile(const std::string& path) {
  std::error_code missing;
  return {std::filesystem::file_size(path, missing), std::filesystem::last_write_time(path, missing)};
}

bool PacedLook::runIfDue(const ChangeStamp& stamp, const std::function<void()>& look) {
  const auto start = timeSource().steadyNow();
  if (start < restUntil_ || (stamp == seen_ && start < dueAt_)) return false;
  try {
    look();
    failure_.clear();
  } catch (const std::exception& error) {
    if (failure_ != error.what()) printError(error.what());
    failure_ = error.what();
  }
  const auto end = timeSource().steadyNow();
  seen_ = stamp;
  // One look that waited long for a lock must not put off the next for hours.
  const auto took = end - start;
  restUntil_ = end + std::min(took, std::exchange(took_, took)) * kRestPerLook;
  dueAt_ = end + kLookAtLeastEvery;
  return true;
}

}  // namespace tacet
