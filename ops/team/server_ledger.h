#pragma once

// Reading and writing a server's own ledger, for the running server and for its operator's commands. A record
// is the act: whatever decides goes by the ledger, and the files follow. Nothing here waits for the signer,
// whom an erasure or a backup may keep busy for minutes.

#include <memory>
#include <mutex>

#include "ops/team/file_version.h"
#include "store/server_state.h"
#include "store/store.h"

namespace tacet {

/// Safe to call on many threads. The store must outlive it, and other threads may not use that store.
class ServerLedger {
 public:
  /// Reads the whole ledger, and enters in it the `migrationRecords`. With a
  /// listener, that is told of each write in the place of the store's owner.
  explicit ServerLedger(const Store& server, AppendListener listener = {});

  const Store& store() const { return server_; }

  /// Answers from the ledger as it is now. The question must be quick, and keep no reference.
  auto ask(const auto& question) {
    const auto lock = lockCaughtUp();
    return question(std::as_const(state_));
  }

  /// The same without a look at the file, for a caller who has only just asked.
  auto askAgain(const auto& question) {
    std::unique_lock lock(reading_);
    if (read_) return question(std::as_const(state_));
    lock.unlock();
    return ask(question);
  }

  using Decision = std::function<std::vector<Body>(const ServerState&)>;
  /// Appends what is decided and rewrites the files that it is about. No other amendment comes between.
  /// Returns whether there was anything.
  bool amend(const Decision& decide);
  /// For a record that no file repeats. Durable on return; those that come together share one sync.
  void append(const Body& record);

  /// Rewrites every file that differs from the ledger.
  void restoreFiles();

  enum class Signing : std::uint8_t { Now, OncePerSecond };
  /// Signs a checkpoint unless the signer is busy or refuses, and never fails. A later call covers the rest.
  void signIfFree(Signing when);

 private:
  struct Group;

  std::unique_lock<std::mutex> lockCaughtUp();
  void write(std::span<const Body> records);
  void tellListener();

  const Store& server_;
  const AppendListener listener_;
  const std::string path_;
  std::mutex reading_;
  ServerState state_;
  std::optional<FileVersion> read_;  ///< `state_` has at least that.
  std::mutex amending_;
  std::mutex gathering_;
  std::shared_ptr<Group> gathered_;
  std::mutex writing_;  ///< Guards `server_`, and all below.
  std::optional<std::chrono::steady_clock::time_point> signedAt_;
  bool signerRefuses_ = false;
  Count sinceCached_ = 0;
};

}  // namespace tacet
