#include "ops/clients/client_checks.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "config/settings.h"
#include "config/text.h"
#include "hook/worktree/repository.h"
#include "ops/clients/discovery.h"
#include "ops/clients/table.h"
#include "ops/query/finding.h"
#include "ops/text/wording.h"
#include "store/file.h"

namespace tacet {
namespace {

bool isMissing(const std::string& program) {
  return program.starts_with('/') && ::access(program.c_str(), X_OK) != 0;
}

void checkPrograms(const SettingsSource& source, const std::string& install, Findings& findings) {
  std::set<std::string> programs;
  for (const HookEntry& entry : source.entries) programs.insert(entry.program);
  for (const std::string& program : programs) {
    const std::string runs = source.path + " runs " + program;
    if (!program.starts_with('/')) {
      findings.push_back(
          {"registration", Health::Warning, runs + ", which is not an absolute path", install});
    } else if (isMissing(program)) {
      findings.push_back({"registration", Health::Problem, runs + ", which is missing", install});
    } else {
      findings.push_back({"registration", Health::Ok,
                          runs + (source.managed() ? ", unless a stronger policy replaces it" : "")});
    }
  }
}

/// A client runs one command line once, however many files name it, so only different programs double up.
void checkDoubles(const SettingsSources& sources, Findings& findings) {
  std::set<std::string> programs;
  for (const SettingsSource& source : sources) {
    for (const HookEntry& entry : source.entries) programs.insert(entry.program);
  }
  if (programs.size() < 2) return;
  findings.push_back({"registration", Health::Warning,
                      "two copies of the hook are registered, so a prompt can be recorded twice",
                      "Remove one with `tacet uninstall --settings FILE`."});
}

void checkVariables(const SettingsSource& source, Findings& findings) {
  for (const std::string& name : secretVariables()) {
    if (!source.variables.contains(name)) continue;
    const std::string key = lowercased(name.substr(name.find('_') + 1));
    findings.push_back({"secrets", Health::Problem,
                        source.path + " holds " + name + ", where the agent's every command can read it",
                        "Put a new key in a file of mode 0600, and set " + key + "_file instead."});
  }
  for (const std::string& name : destinationVariables()) {
    const auto given = source.json["env"][name].string();
    if (!given || *given == processVariable(name).value_or("")) continue;
    findings.push_back(
        {"settings", Health::Warning,
         source.path + " gives hooks another " + name +
             ", so their evidence may go to another store or server",
         "Remove it there. Only " + std::string(kManagedConfigFile) + " overrides a variable."});
  }
}

/// Returns whether the hook would run for every event.
bool checkRegistration(const Registration& client, const std::string& folder, SettingsSources sources,
                       Findings& findings) {
  const std::string install = "Run " + installCommandFor(&client) + ".";
  for (const SettingsSource& source : sources) checkPrograms(source, install, findings);
  checkDoubles(sources, findings);
  if (const auto missing = client.unregisteredEvents(sources); !missing.empty()) {
    findings.push_back({"registration", Health::Problem,
                        "the hook is not registered for " + counted(std::ssize(missing), "event") + " of " +
                            std::string(clientOf(client.runtime).title) + ", such as " + missing.front(),
                        install});
  }
  Findings causes;
  client.dropSkipped(folder, sources, causes);
  for (SettingsSource& source : sources)
    std::erase_if(source.entries, [](const HookEntry& entry) { return isMissing(entry.program); });
  const bool runs = client.unregisteredEvents(sources).empty();
  // What silences one registration does no harm while another runs.
  std::ranges::copy_if(causes, std::back_inserter(findings),
                       [runs](const Finding& cause) { return !runs || cause.health != Health::Problem; });
  return runs;
}

ClientHealth judgeAccount(const Registration& client, const std::string& folder) {
  ClientHealth health{.client = &client, .folder = resolvedPath(folder)};
  SettingsSources sources = client.sources(folder);
  std::ranges::copy_if(sources, std::back_inserter(health.registering),
                       [](const SettingsSource& source) { return !source.entries.empty(); });
  const bool inUse = !health.registering.empty() || client.foundAt();
  for (const SettingsSource& source : sources) {
    if (inUse && !source.error.empty())
      health.findings.push_back({"registration", Health::Problem, source.error, "Mend that file."});
    checkVariables(source, health.findings);
  }
  health.runsHook =
      !health.registering.empty() && checkRegistration(client, folder, std::move(sources), health.findings);
  return health;
}

void nameUnregistered(const Registration& client, Findings& findings) {
  const auto found = client.foundAt();
  if (!found) return;
  findings.push_back({"registration", Health::Warning,
                      std::string(clientOf(client.runtime).title) + " is installed (" + *found +
                          "), and the hook is not registered with it",
                      "Run " + installCommandFor(&client) + " to record it."});
}

}  // namespace

std::string installCommandFor(const Registration* client) {
  if (client == kRegistrations.front()) return "`tacet install`";
  return "`tacet install --client " + std::string(nameOf(client->runtime)) + "`";
}

std::vector<ClientHealth> judgeClient(const Registration& client, const Settings& settings) {
  std::vector<ClientHealth> accounts{judgeAccount(client, client.userFolder())};
  for (const std::string& folder : accountFolders(settings, client.runtime)) {
    if (std::ranges::count(accounts, resolvedPath(folder), &ClientHealth::folder) == 0)
      accounts.push_back(judgeAccount(client, folder));
  }
  return accounts;
}

void reportClients(std::span<const ClientHealth> clients, Findings& findings) {
  // Accounts share the project's and the managed files.
  std::set<std::string> said;
  std::set<const Registration*> registered;
  for (const ClientHealth& health : clients) {
    std::ranges::copy_if(health.findings, std::back_inserter(findings),
                         [&said](const Finding& finding) { return said.insert(finding.message).second; });
    if (!health.registering.empty()) registered.insert(health.client);
  }
  if (registered.empty()) {
    const bool one = clients.front().client == clients.back().client;
    findings.push_back(
        {"registration", Health::Problem,
         one ? "the hook is not registered with " +
                   std::string(clientOf(clients.front().client->runtime).title)
             : "the hook is not registered, so nothing is recorded",
         "Run " + (one ? installCommandFor(clients.front().client) : "`tacet install --all`") + "."});
    if (one) return;
  }
  for (const ClientHealth& health : clients) {
    if (registered.insert(health.client).second) nameUnregistered(*health.client, findings);
  }
}

}  // namespace tacet
