#pragma once

// The one judgement of whether a client would run the hook, which `doctor` prints and the heartbeat carries.

#include <span>

#include "ops/clients/registration.h"

namespace tacet {

struct ClientHealth {
  const Registration* client = nullptr;
  SettingsSources registering;  ///< The files that name the hook.
  bool runsHook = false;        ///< For every event that tacet needs, as far as its settings show.
  Findings findings;
};

/// By the settings that the client would read in the current folder.
ClientHealth judgeClient(const Registration& client);

/// Adds these clients' findings. One of them must be registered.
void reportClients(std::span<const ClientHealth> clients, Findings& findings);

/// `tacet install` with the option that chooses this client, in backticks.
std::string installCommandFor(const Registration* client);

}  // namespace tacet
