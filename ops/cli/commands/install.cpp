#include <unistd.h>

#include <filesystem>

#include "hook/clients/met_folders.h"
#include "ops/cli/client_option.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/clients/client_checks.h"
#include "ops/custody/recorded_act.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/json_writer.h"
#include "store/ownership.h"
#include "store/store.h"

namespace tacet {
namespace {

using Takes = Option::Takes;

enum class Direction : std::uint8_t { Install, Uninstall };

std::string chosenFile(const Invocation& call, const Registration& client) {
  if (int{call.has("--user")} + int{call.has("--project")} + int{call.has("--settings")} > 1) {
    throw Error("give one of --user, --project and --settings", Error::Kind::Usage);
  }
  if (const auto file = call.value("--settings")) {
    if (file->empty()) throw Error("--settings must name a file", Error::Kind::Usage);
    return *file;
  }
  return call.has("--project") ? client.projectFile() : client.userFile();
}

void refuseHarm(const Registration& client) {
  const auto harm = client.harm == nullptr ? std::nullopt : client.harm();
  if (!harm) return;
  if (harm->health == Health::Problem) throw Error(harm->message + ". Nothing was changed. " + harm->remedy);
  printError(harm->message);
}

void tell(const Settings& settings, Direction direction, const Registration& client, const std::string& path,
          bool changed) {
  if (direction == Direction::Uninstall) {
    printLine(changed ? "Removed the hook from " + path + ". The evidence is kept."
                      : "The hook is not registered in " + path + ".");
    return;
  }
  printLine((changed ? "Registered " : "Already registered: ") + hookProgram() + " in " + path + ".");
  if (!client.afterInstall.empty()) printLine(client.afterInstall);
  const ClientHealth health =
      clientOf(client.runtime).folder().empty() ? ClientHealth() : judgeClient(client, settings).front();
  const bool blocked = client.afterInstall.empty() && !health.registering.empty() && !health.runsHook;
  printLine(blocked ? "Something else keeps the hook from running. `tacet doctor` says what."
                    : "New sessions are recorded. `tacet doctor` checks the set-up.");
}

/// `audit` reads the transcripts of each folder for which the hook was installed, until it is removed there.
void updateMetFolders(const Invocation& call, Direction direction, const Registration& client,
                      const std::string& file) {
  const std::string& store = call.settings().dir;
  const bool inOwnFolder = !call.has("--project") && lastPartOf(file) == client.fileName;
  const std::string folder = inOwnFolder ? file.substr(0, file.size() - client.fileName.size()) + "."
                                         : clientOf(client.runtime).folder();
  if (direction == Direction::Install) {
    noteClientFolder(store, client.runtime, folder);
  } else if (inOwnFolder) {
    forgetClientFolder(store, client.runtime, folder);
  }
}

int change(const Invocation& call, Direction direction) {
  const Registration& client = *chosenClients(call).front();
  const std::string path = chosenFile(call, client);
  ClientSettings file(path);
  if (direction == Direction::Uninstall) {
    file.removeHooks();
  } else if (::access(hookProgram().c_str(), X_OK) == 0) {
    refuseHarm(client);
    file.registerHook(hookProgram(), client.events());
  } else {
    throw Error(hookProgram() + " is missing; install both programs into one folder");
  }

  const bool dryRun = call.has("--dry-run");
  std::optional<std::string> backup;
  if (file.changed() && !dryRun) {
    const Store& store = call.store();
    const HooksChanged record{store.operatorId(), direction == Direction::Install, client.runtime};
    actAndRecord(
        store, record, [&] { backup = file.save(); }, std::filesystem::absolute(path));
  }
  if (call.json()) {
    JsonWriter out;
    out.object([&] {
      out.field("settingsFile", path).field("changed", file.changed()).field("dryRun", dryRun);
      out.field("backup", backup);
    });
    printJson(out.text());
  } else if (dryRun) {
    printError(path + (file.changed() ? " would become:" : " would stay as it is:"));
    printJson(file.text().substr(0, file.text().size() - 1));
  } else {
    tell(call.settingsWithProblems(), direction, client, path, file.changed());
    if (backup) printLine("The file as it was: " + *backup);
  }

  if (!dryRun) updateMetFolders(call, direction, client, path);
  return 0;
}

std::vector<Option> options() {
  return withClientOptions(
      nameOf(kRegistrations.front()->runtime),
      {{"--user", Takes::Nothing, "In your own settings, for every project (the default)"},
       {"--project", Takes::Nothing, "In this project's settings"},
       {"--settings", Takes::Value, "In this settings file", "FILE"},
       {"--dry-run", Takes::Nothing, "Print the resulting file and write nothing"},
       jsonOption()});
}

}  // namespace

Command installCommand() {
  return {"install", "Register the hook with " + titlesOf(kRegistrations), options(),
          [](const Invocation& call) { return change(call, Direction::Install); }};
}

Command uninstallCommand() {
  return {"uninstall", "Remove the hook from the client's settings, and keep the evidence", options(),
          [](const Invocation& call) { return change(call, Direction::Uninstall); }};
}

}  // namespace tacet
