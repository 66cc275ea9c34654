#include "ops/clients/client_checks.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "ops/clients/table.h"
#include "ops/query/finding.h"
#include "ops/text/wording.h"

namespace tacet {
namespace {

std::string installCommandFor(const Registration* client) {
  if (client == kRegistrations.front()) return "`tacet install`";
  const std::string named = "--client " + std::string(nameOf(client->runtime));
  return "`tacet install " + (client->flag.empty() ? named : std::string(client->flag)) + "`";
}

bool registersAny(const SettingsSources& sources) {
  return std::ranges::any_of(sources, [](const SettingsSource& source) { return !source.entries.empty(); });
}

void checkPrograms(const SettingsSource& source, const std::string& install, Findings& findings) {
  std::set<std::string> programs;
  for (const HookEntry& entry : source.entries) programs.insert(entry.program);
  for (const std::string& program : programs) {
    const std::string runs = source.path + " runs " + program;
    if (!program.starts_with('/')) {
      findings.push_back(
          {"registration", Health::Warning, runs + ", which is not an absolute path", install});
    } else if (::access(program.c_str(), X_OK) != 0) {
      findings.push_back({"registration", Health::Problem, runs + ", which is missing", install});
    } else {
      findings.push_back({"registration", Health::Ok, runs});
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
                      "two copies of the hook are registered, so each prompt is recorded twice",
                      "Remove one with `tacet uninstall --settings FILE`."});
}

void checkSecrets(const SettingsSource& source, Findings& findings) {
  for (const std::string& name : source.variables) {
    if (name != "TACET_INGEST_KEY" && name != "VERITIO_INGEST_KEY") continue;
    findings.push_back({"secrets", Health::Problem,
                        source.path + " holds " + name + ", where the agent's every command can read it",
                        "Put a new key in a file of mode 0600, and set ingest_key_file instead."});
  }
}

void checkRegistration(const Registration& client, const SettingsSources& sources, Findings& findings) {
  const std::string install = "Run " + installCommandFor(&client) + ".";
  for (const SettingsSource& source : sources) checkPrograms(source, install, findings);
  checkDoubles(sources, findings);
  if (const auto missing = client.unregisteredEvents(sources); !missing.empty()) {
    findings.push_back({"registration", Health::Problem,
                        "the hook is not registered for " + counted(std::ssize(missing), "event") +
                            ", such as " + missing.front(),
                        install});
  }
  if (const SettingsSource* source = disablingSource(sources)) {
    const std::string key = source->disablesHooks ? "disableAllHooks" : "allowManagedHooksOnly";
    findings.push_back({"hooks enabled", Health::Problem, source->path + " sets " + key,
                        "Remove that key, or register the hook in the managed settings."});
  }
}

}  // namespace

void checkClients(std::span<const Registration* const> clients, Findings& findings) {
  bool registered = false;
  for (const Registration* client : clients) {
    const auto sources = client->sources();
    for (const SettingsSource& source : sources) {
      if (!source.error.empty()) {
        findings.push_back({"registration", Health::Problem, source.error, "Mend that file."});
      }
      checkSecrets(source, findings);
    }
    if (!registersAny(sources)) continue;
    registered = true;
    checkRegistration(*client, sources, findings);
    if (client->check != nullptr) client->check(sources, findings);
  }
  if (!registered) {
    findings.push_back({"registration", Health::Problem, "the hook is not registered, so nothing is recorded",
                        "Run " + joined(clients, ", or ", installCommandFor) + "."});
  }
}

}  // namespace tacet
