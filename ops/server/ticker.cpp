#include "ops/server/ticker.h"

#include "ops/text/diagnostics.h"

namespace tacet {

Ticker::Ticker(std::function<void()> work) : work_(std::move(work)), thread_([this] { run(); }) {}

Ticker::~Ticker() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_all();
  thread_.join();
}

void Ticker::run() {
  for (std::string failure;;) {
    try {
      work_();
      failure.clear();
    } catch (const std::exception& error) {
      if (failure != error.what()) printError(error.what());
      failure = error.what();
    }
    std::unique_lock lock(mutex_);
    if (stop_.wait_for(lock, std::chrono::seconds(1), [this] { return stopping_; })) return;
  }
}

}  // namespace tacet
