#pragma once

// The one judgement of whether a client would run the hook, which `doctor` prints and the heartbeat carries.

#include <span>

#include "config/settings.h"
#include "ops/clients/registration.h"

namespace tacet {

struct ClientHealth {
  const Registration* client = nullptr;
  std::string folder;           ///< The client's own, of which a person has one for each account.
  SettingsSources registering;  ///< The files that name the hook.
  bool runsHook = false;        ///< For every event that tacet needs, as far as its settings show.
  Findings findings;
};

/// By the settings that the client would read in the current folder: first for this shell's account, and then
/// for each other one whose transcripts are read.
std::vector<ClientHealth> judgeClient(const Registration& client, const Settings& settings);

/// Adds these clients' findings. One of them must be registered, and each that is installed should be.
/// `clients` is not empty, and has each client's accounts together.
void reportClients(std::span<const ClientHealth> clients, Findings& findings);

/// `tacet install` with the option that chooses this client, in backticks.
std::string installCommandFor(const Registration* client);

}  // namespace tacet
