#pragma once

// What `tacet doctor` checks. No check writes anything.

#include "config/settings.h"
#include "ops/clients/client_checks.h"
#include "store/layout.h"

namespace tacet {

inline constexpr std::int64_t kRecentMs = 7 * kDayMs;

/// All of them, with the registration of these clients. One that cannot be made is a problem.
Findings examine(const Settings& settings, std::span<const Registration* const> clients);

/// Sessions of the past week that a client's transcripts have and the store lacks.
void checkTranscripts(Settings settings, std::span<const ClientHealth> clients, Findings& findings);
void checkSettings(const Settings& settings, Findings& findings);
void checkPermissions(const Layout& layout, Findings& findings);
/// One that this user cannot read or write as tacet must.
std::optional<std::string> firstUnusableFile(const Layout& layout);
/// These three find nothing when all is well.
void checkRoom(const Layout& layout, Findings& findings);
void checkKeys(const Settings& settings, Findings& findings);
void checkClock(const Layout& layout, Findings& findings);
/// The last capture, and the gaps of the past week.
void checkCapture(const Layout& layout, Findings& findings);
void checkDelivery(const Settings& settings, Findings& findings);
/// The checkpoint, the signing key, refused seals and unfinished erasures.
/// On a machine, asks its server. On a server, reads what machines have reported of it.
void checkServer(const Settings& settings, Findings& findings);
void checkSeals(const Layout& layout, Findings& findings);

}  // namespace tacet
