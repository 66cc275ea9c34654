#pragma once

// The dashboard's checks of the whole store, which read every log. A small store is checked for each page. A
// larger one is checked on another thread while pages ask, and they show the last check with its age.

#include <condition_variable>
#include <deque>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "ops/query/index/index.h"
#include "ops/query/scope.h"
#include "ops/ui/view/html.h"

namespace tacet {

struct StoreCheck {
  Verdict verdict;
  Html delivery;  ///< See `deliveryBadge`.
};

struct KnownCheck {
  /// What the index has seen since the check began, or at all if there has been none.
  enum class Since : std::uint8_t { Nothing, Records, OtherChange, Damage };

  std::shared_ptr<const StoreCheck> check;  ///< Null until the first has ended.
  std::optional<Timestamp> at;              ///< When it began. Nothing if it was made for this page.
  Since since = Since::Nothing;
};

/// Whether all of it can be looked at for each page.
bool isSmall(const StoreStamps& stamps);

/// For many threads. Destroying it waits for a check that has begun.
class StoreChecker {
 public:
  StoreChecker() = default;
  StoreChecker(const StoreChecker&) = delete;
  StoreChecker& operator=(const StoreChecker&) = delete;
  ~StoreChecker();

  /// For the current scope. It asks for another check if one is due, and throws what the last one threw.
  KnownCheck latest(Index& index, const Settings& settings);
  /// How many have ended on the other thread.
  Count ended() const;

 private:
  /// What the index showed before a check began. The check itself never reads the index.
  struct Basis {
    Count bytes = 0;
    std::uint64_t digest = 0;
    std::set<Identifier> damage;
  };
  /// What one kind of reader is told.
  struct Subject {
    std::optional<Scope> scope;
    std::optional<VerifierKey> witness;
    Settings settings;  ///< For the next check, as `next` is.
    Basis next;
    bool waiting = false;  ///< It is in `queue_`, or being checked.
    std::chrono::steady_clock::time_point askedAt;

    std::shared_ptr<const StoreCheck> check;
    std::exception_ptr failure;
    bool indexRechecked = false;  ///< Since that check.
    Timestamp at;
    Basis basis;
  };

  Subject& subjectFor(const std::optional<VerifierKey>& witness);
  void work();

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::list<Subject> subjects_;
  std::deque<Subject*> queue_;
  Count ended_ = 0;
  bool stopping_ = false;
  std::thread worker_;
};

}  // namespace tacet
