#pragma once

#include <atomic>

namespace tacet {

/// Counts one piece of work for as long as it lives.
class UnderWay {
 public:
  explicit UnderWay(std::atomic<int>& count) : count_(count), place_(++count) {}
  UnderWay(const UnderWay&) = delete;
  UnderWay& operator=(const UnderWay&) = delete;
  ~UnderWay() { --count_; }

  /// How many there were when it began, itself included.
  int place() const { return place_; }

 private:
  std::atomic<int>& count_;
  int place_;
};

}  // namespace tacet
