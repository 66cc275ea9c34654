#pragma once

#include "spool/send/survey.h"

namespace tacet {

/// How delivery to one target stands. Reading it changes nothing.
struct DeliveryStatus {
  /// Something that only a person can mend.
  struct Concern {
    std::string code;
    std::string message;
    std::string remedy;
  };

  DeliveryStatus(const Settings& settings, const TargetSettings& target);

  Survey queue;
  Count unqueuedRecords = 0;  ///< Zero if the target was never set up.
  bool full = false;
  std::optional<Circuit> circuit;
  std::optional<LastOutcome> lastOutcome;
  std::vector<Concern> concerns;

  void writeMembers(JsonWriter& out) const;
};

}  // namespace tacet
