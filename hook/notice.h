#pragma once

// Clients hide the stderr of a hook that succeeds, so what the user must act on goes out as a
// `systemMessage`: once a session for each topic.

#include <string>

#include "config/settings.h"
#include "spool/enqueue.h"

namespace tacet {

/// True for exactly one caller for each session and topic.
bool claimNotice(const Layout& layout, const Identifier& session, std::string_view topic);

/// Empty if no setting is wrong, or the session has been told.
std::string settingsNotice(const Settings& settings, const Layout& layout, const Identifier& session);

/// Empty unless the project's shared settings say where evidence goes, and the session has not been told.
std::string projectNotice(Runtime runtime, const std::string& projectFolder, const Layout& layout,
                          const Identifier& session);

/// Empty if no target is in trouble, or the session has been told.
std::string deliveryNotice(const Enqueued& enqueued, const Layout& layout, const Identifier& session);

/// Empty unless batches wait that no hook will send, and the session has not been told. Once a session is
/// `underWay` it is told only of a target that answers again.
std::string backlogNotice(const Store& store, const Identifier& session, bool underWay);

}  // namespace tacet
