#include "ops/clients/client_checks.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "config/config_file.h"
#include "config/text.h"
#include "hook/worktree/repository.h"
#include "ops/clients/registration.h"
#include "ops/query/finding.h"
#include "ops/text/wording.h"

namespace tacet {
namespace {

std::string snakeCase(std::string_view name) {
  std::string words;
  for (const char c : name) words.append(c >= 'A' && c <= 'Z' && !words.empty() ? "_" : "").push_back(c);
  return lowercased(words);
}

bool registersAny(const std::vector<SettingsSource>& sources) {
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
void checkDoubles(const std::vector<SettingsSource>& sources, Findings& findings) {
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

void checkRegistration(Runtime runtime, const std::vector<SettingsSource>& sources, Findings& findings) {
  const std::string install =
      runtime == Runtime::Codex ? "Run `tacet install --codex`." : "Run `tacet install`.";
  for (const SettingsSource& source : sources) checkPrograms(source, install, findings);
  checkDoubles(sources, findings);
  if (const auto missing = unregisteredEvents(runtime, sources); !missing.empty()) {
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

void checkCodexApproval(const std::vector<SettingsSource>& sources, Findings& findings) {
  const ConfigFile config = readConfigFile(clientFolder(Runtime::Codex) + "/config.toml");
  std::int64_t unapproved = 0;
  for (const SettingsSource& source : sources) {
    for (const HookEntry& entry : source.entries) {
      const auto approvedAs = [&](const std::string& path) {
        return config.values.contains("hooks.state." + path + ":" + snakeCase(entry.event) + ":" +
                                      std::to_string(entry.group) + ":" + std::to_string(entry.index) +
                                      ".trusted_hash");
      };
      if (!approvedAs(source.path) && !approvedAs(resolvedPath(source.path))) ++unapproved;
    }
  }
  if (unapproved == 0) return;
  findings.push_back({"hooks enabled", Health::Problem,
                      "Codex has not approved " + counted(unapproved, "hook") + ", and skips them silently",
                      "Run /hooks in Codex and approve them."});
}

}  // namespace

void checkClients(Findings& findings) {
  bool registered = false;
  for (const Runtime runtime : {Runtime::ClaudeCode, Runtime::Codex}) {
    const auto sources = settingsSources(runtime);
    for (const SettingsSource& source : sources) {
      if (!source.error.empty()) {
        findings.push_back({"registration", Health::Problem, source.error, "Mend that file."});
      }
      checkSecrets(source, findings);
    }
    if (!registersAny(sources)) continue;
    registered = true;
    checkRegistration(runtime, sources, findings);
    if (runtime == Runtime::Codex) checkCodexApproval(sources, findings);
  }
  if (!registered) {
    findings.push_back({"registration", Health::Problem, "the hook is not registered, so nothing is recorded",
                        "Run `tacet install`, or `tacet install --codex`."});
  }
}

}  // namespace tacet
