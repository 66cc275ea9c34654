#include "ops/server/kept_indexes.h"

#include "store/clock.h"

namespace tacet {
namespace {

constexpr std::size_t kMostKeptIndexes = 4;
constexpr std::chrono::seconds kLongestKept{5};

}  // namespace

std::unique_ptr<Index> KeptIndexes::take(const std::string& name) {
  const std::lock_guard lock(mutex_);
  kept_.remove_if([now = timeSource().steadyNow()](const Kept& one) { return now - one.at > kLongestKept; });
  const auto found = std::ranges::find(kept_, name, &Kept::name);
  if (found == kept_.end()) return nullptr;
  std::unique_ptr<Index> index = std::move(found->index);
  kept_.erase(found);
  return index;
}

void KeptIndexes::keep(std::string name, std::unique_ptr<Index> index) {
  const std::lock_guard lock(mutex_);
  if (kept_.size() == kMostKeptIndexes) kept_.pop_front();
  kept_.push_back({std::move(name), timeSource().steadyNow(), std::move(index)});
}

}  // namespace tacet
