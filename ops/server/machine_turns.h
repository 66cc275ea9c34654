#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>

#include "store/machine.h"

namespace tacet {

/// Lets one request at a time work on a machine, since its own lock is a polled `flock`, which would starve
/// some of many waiting requests. Machines never wait for each other. Safe to use on many threads.
class MachineTurns {
 public:
  class Turn {
   public:
    /// Waits for the machine's other requests. Throws once one of them has taken more than a few seconds, so
    /// that a machine which is stuck cannot use up the connections and the memory that all of them share.
    Turn(MachineTurns& turns, const Machine& machine);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    MachineTurns& turns_;
    std::string machine_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<std::string, std::chrono::steady_clock::time_point> begun_;  ///< By the machine's name.
};

}  // namespace tacet
