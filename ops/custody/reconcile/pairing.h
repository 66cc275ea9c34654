#pragma once

// Which of a log's calls and prompts are which of a transcript's. Each is paired at most once.

#include <vector>

#include "ops/custody/reconcile/activity.h"
#include "ops/custody/reconcile/log_view.h"
#include "store/digests.h"

namespace tacet {

/// For each of `activity.calls`, the log's call or null. They pair by id. Where several share an id, or the
/// two sides cannot have the same one, they pair by tool and input, and failing that by tool and time.
std::vector<const ToolCall*> pairCalls(const Activity& activity, const LogView& log, const SessionKey& key);

/// Whether a part of the transcript has a call whose id may also be an earlier call's. Only the whole of both
/// sides can then be paired.
bool callIdsMayRepeat(const Activity& activity, const LogView& log, const SessionKey& key);

/// Whether each call whose hook had no id has a record from the time when it ran. If one has not, a part of
/// the transcript could take the record of an earlier call like it.
bool unnamedCallsPairByTime(const Activity& activity, const LogView& log, const SessionKey& key);

/// For each of `activity.prompts`, the log's prompt or null. Prompts have no id, so they pair by text and
/// time. A hook's prompts up to `pairedThrough` were paired by an earlier pass.
std::vector<const LoggedPrompt*> pairPrompts(const Activity& activity, const LogView& log,
                                             const SessionKey& key, Count pairedThrough);

}  // namespace tacet
