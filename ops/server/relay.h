#pragma once

#include <memory>
#include <span>

#include "config/settings.h"
#include "store/log.h"

namespace tacet {

/// Passes what a server takes in on to its own targets, through the spool, a second's worth at a time. What
/// it holds when the server dies counts as unqueued.
class Relay {
 public:
  explicit Relay(const Settings& settings);
  /// Queues and tries what is left.
  ~Relay();

  void add(std::span<const LogSlice> slices);

 private:
  class Lane;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace tacet
