#pragma once

// When a session went from one model to another, so that its earlier changes keep theirs. A client's events
// and its responses may spell one model differently, so each is compared only with its own kind.

#include <optional>
#include <string>
#include <vector>

#include "store/record.h"

namespace tacet {

class ModelSwitches {
 public:
  /// A switch is the time in this many digits, and then the model. So they sort by time.
  static constexpr std::size_t kTimeDigits = 15;

  /// Returns what the record shows: nothing, for as long as the session keeps to one model.
  std::vector<std::string> add(const Record& record);

  static void state(auto& r, auto& each) { each(r.told_, r.answered_, r.turnAt_); }

 private:
  struct InUse {
    std::optional<Identifier> model;
    Timestamp since;

    std::vector<std::string> switchTo(const std::optional<Identifier>& next, Timestamp at);
    static void state(auto& r, auto& each) { each(r.model, r.since); }
  };

  InUse told_;
  InUse answered_;
  Timestamp turnAt_;
};

}  // namespace tacet
