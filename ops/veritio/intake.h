#pragma once

// Appends Veritio's events to their sessions' logs, whether they come from its files or from its hook's POST.

#include <map>

#include "ops/query/erasure_times.h"
#include "ops/veritio/mapping.h"
#include "store/store.h"

namespace tacet {

struct VeritioBatch {
  std::map<std::string, std::vector<VeritioEvent>> events;  ///< By session, in order.
  std::map<std::string, std::string> humans;                ///< By session.
  Count unsupported = 0;                                    ///< Events that have no record of ours.

  void addEvent(Json event);
  void addEdge(Json edge);
};

struct VeritioIntake {
  Count sessions = 0;  ///< That gained records.
  Count records = 0;
  Count calls = 0;
  Count prompts = 0;
};

/// Leaves out an event that was taken in before, that precedes an erasure of its session, or that falls in
/// the time which the log already has from hooks or a transcript. A session that names no human is the
/// store's actor's.
VeritioIntake takeInVeritio(const Store& store, const VeritioBatch& batch, ErasureTimes& erasures);

}  // namespace tacet
