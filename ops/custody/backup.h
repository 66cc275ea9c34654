#pragma once

// A copy of a server's folder that verifies, taken while machines go on delivering.

#include "store/proof/verdict.h"
#include "store/store.h"

namespace tacet {

struct BackupReport {
  Count files = 0;
  std::int64_t bytes = 0;
  Verdict verdict;  ///< On the copy.
};

/// `folder` must be new or empty, and outside the store. The copy is durable on return. Its ledger is put in
/// place last, so one that was cut short does not verify. Erasures and the acts that need the signer wait
/// meanwhile; delivery, cosigning, revoking and pausing do not.
BackupReport backUpServer(const Store& server, const std::string& folder);

}  // namespace tacet
