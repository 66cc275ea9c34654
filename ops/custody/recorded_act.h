#pragma once

// Acts on the spool and on a client's settings change files that are not the ledger's. To keep each together
// with its record, the record is first left in a file of its own. If the command dies, or the ledger cannot
// be written after all, the next act or settle looks whether the act happened, and ledgers it or drops it.

#include "store/store.h"

namespace tacet {

/// Does nothing unless the ledger is free and the record can be stored. `record` is a `SpoolOperated`, or a
/// `HooksChanged` with the `settingsFile` that is changed.
void actAndRecord(const Store& store, const Body& record, const std::function<void()>& act,
                  const std::string& settingsFile = {});

/// Costs one look at a file unless there is such an act.
void recordInterruptedAct(const Store& store);

}  // namespace tacet
