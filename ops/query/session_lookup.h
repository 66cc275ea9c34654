#pragma once

// Finding sessions in a store.

#include <functional>
#include <string_view>

#include "config/settings.h"
#include "ops/query/filter.h"
#include "ops/query/missing/doubt.h"
#include "store/error.h"
#include "store/session.h"

namespace tacet {

/// The session that was asked for is not held, and evidence is missing that is or may be it.
struct SessionAbsent : Error {
  SessionAbsent(const std::string& message, std::vector<Doubt> why)
      : Error(message), doubts(std::move(why)) {}

  std::vector<Doubt> doubts;  ///< Never empty. All of them name a session, or none does.
};

/// All but the logs that a server's operator has erased, and that a machine's folder brought back.
std::vector<SessionFile> listReadableSessions(const Layout& layout);
void forEachSession(const Layout& layout, const std::function<void(const Session&)>& visit);

/// By its id, a unique prefix of it, or `last` for the one that was active most recently. An id that was
/// digested when it was recorded is found by the id that the client used.
/// Throws a usage error if several match. If none does it throws too: `SessionAbsent`, if the session was
/// lost or erased, or has not arrived. It looks only among the sessions of `party`.
SessionFile findSession(const Layout& layout, const Settings& settings, std::string_view name,
                        const Filter& party = {});
/// The same through an index that is at hand, which spares it listing the store.
SessionFile findSession(Index& index, const Settings& settings, std::string_view name,
                        const Filter& party = {});
/// The same for an erasure, which must also find a log that came back after an earlier one.
SessionFile findLog(const Layout& layout, const Settings& settings, std::string_view name,
                    const Filter& party = {});

/// As `findSession` takes it. On a server it tells apart logs that claim one id.
std::string fullNameOf(const SessionFile& file);

}  // namespace tacet
