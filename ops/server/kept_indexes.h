#pragma once

// Keeps an index from one lookup of a reader's question to the next, so that only the first catches up. With
// many machines that is most of a lookup's cost. The answer is then as fresh as one that is asked locally.

#include <chrono>
#include <list>
#include <memory>
#include <mutex>

#include "ops/query/index/index.h"

namespace tacet {

/// Safe to use on many threads. It holds a few, and none is handed out once it has waited some seconds.
class KeptIndexes {
 public:
  /// Null if none is kept under that name.
  std::unique_ptr<Index> take(const std::string& name);
  void keep(std::string name, std::unique_ptr<Index> index);

 private:
  struct Kept {
    std::string name;
    std::chrono::steady_clock::time_point at;
    std::unique_ptr<Index> index;
  };

  std::mutex mutex_;
  std::list<Kept> kept_;  ///< Oldest first.
};

}  // namespace tacet
