#pragma once

// What erasure and retention need from the spool.

#include <set>

#include "config/settings.h"
#include "store/layout.h"
#include "store/session_records.h"

namespace tacet {

/// Destroys every copy of these logs' records, for each target that ever had a queue. Other records in the
/// same batches stay queued. The logs must have been deleted already, or a hook could queue them again.
void purgeSpool(const Layout& layout, const std::set<Identifier>& logs);

/// Whether a target that is set up, even wrongly, has yet to acknowledge one of the log's first `length`
/// records.
bool undelivered(const Settings& settings, const Identifier& log, Count length,
                 const std::optional<Provenance>& from = {});

}  // namespace tacet
