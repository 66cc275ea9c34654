#pragma once

// How a hook hands its records to a sender that is waiting, which spares it both queueing them and starting
// one. An inbox is a small file that holds a note of what the last few hooks appended. A sender that waits
// has a POSIX lock on it, so the kernel says whether there is one and which process to wake. A FIFO or a
// socket would do as much, but would trip whatever copies or searches a store.

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace tacet {

/// The variables by which libcurl chooses a proxy.
std::vector<std::string> proxyVariables();

/// All that makes one sender differ from another. It holds secrets.
std::string senderIdentity(const Settings& settings);

/// The hook's side. Its name is a digest of `senderIdentity`, so no sender is handed work that was meant for
/// other settings.
class Inbox {
 public:
  explicit Inbox(const Store& store);

  /// True if a sender will now queue the slices and send what is live. It never waits, and never throws.
  bool hand(const std::deque<LogSlice>& slices) const;
  /// Asks the sender that is about to be started to stay.
  void create() const;

 private:
  friend class InboxReader;

  std::string root_;
  std::string path_;
};

/// The sender's side. Make it before the process has a second thread.
class InboxReader {
 public:
  /// Nothing unless a hook with these settings has asked for a sender that stays.
  static std::optional<InboxReader> open(const Settings& settings);

  /// False if another sender is waiting here.
  bool startWaiting() const;
  /// Sleeps until a hook has left a note, or for `limit`. Returns whether there is one.
  bool await(std::chrono::milliseconds limit) const;
  /// Gives the note to `queue`, if there is one, and returns whether there was. No hook leaves another.
  bool stopWaiting(const std::function<void(const std::deque<LogSlice>&)>& queue) const;

  /// False once it was removed, or the store was.
  bool exists() const { return file_.linked(); }
  void remove() const;

 private:
  InboxReader(std::string root, File file) : root_(std::move(root)), file_(std::move(file)) {}

  std::string root_;
  File file_;
};

/// Waits a moment until what hooks have handed over is in the queues, where it is not taken for unqueued. A
/// sender must not call it while it waits, since closing an inbox frees all of a process's locks on it.
void awaitHandedOver(const Layout& layout);

/// Tells each sender that is waiting to exit.
void dismissSenders(const Layout& layout);

}  // namespace tacet
