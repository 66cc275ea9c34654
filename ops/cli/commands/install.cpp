#include <unistd.h>

#include <filesystem>

#include "hook/clients/met_folders.h"
#include "ops/cli/client_option.h"
#include "ops/cli/commands.h"
#include "ops/cli/commands/setup_steps.h"
#include "ops/cli/terminal.h"
#include "ops/clients/client_checks.h"
#include "ops/custody/recorded_act.h"
#include "ops/text/diagnostics.h"
#include "ops/text/errors.h"
#include "store/ownership.h"
#include "store/store.h"

namespace tacet {
namespace {

/// What was done for one client, or with `--dry-run` would be.
struct ChangedSettings {
  const Registration* client = nullptr;
  std::vector<FileEdit> edits;
  std::optional<std::string> backup;

  const std::string& path() const { return edits.back().path; }
  bool changed() const { return std::ranges::any_of(edits, &FileEdit::changed); }
};

std::string chosenFile(const Invocation& call, const Registration& client) {
  if (const auto file = call.value("--settings")) return *file;
  return call.has("--project") ? client.projectFile() : client.userFile();
}

void checkPlace(const Invocation& call) {
  if (int{call.has("--user")} + int{call.has("--project")} + int{call.has("--settings")} > 1)
    throw usageError("give one of --user, --project and --settings");
  if (call.value("--settings") == "") throw usageError("--settings must name a file");
  if (call.has("--all") && (call.has("--settings") || chosenClients(call).size() == 1))
    throw usageError("--all goes with neither --client nor --settings");
}

void refuseHarm(const Registration& client) {
  const auto harm = client.harm == nullptr ? std::nullopt : client.harm();
  if (!harm) return;
  if (harm->health == Health::Problem) throw Error(harm->message + ". Nothing was changed. " + harm->remedy);
  printError(harm->message);
}

/// For `audit`, which reads the transcripts of each folder for which the hook was installed until it is
/// removed there.
void updateMetFolders(const Invocation& call, HookChange change, const ChangedSettings& done) {
  const Registration& client = *done.client;
  const std::string& file = done.path();
  const bool inOwnFolder =
      !call.has("--project") && ("/" + file).ends_with("/" + std::string(client.fileName));
  const std::string folder = inOwnFolder ? file.substr(0, file.size() - client.fileName.size()) + "."
                                         : clientOf(client.runtime).folder();
  if (change == HookChange::Install) {
    noteClientFolder(call.settings().dir, client.runtime, folder);
  } else if (inOwnFolder) {
    forgetClientFolder(call.settings().dir, client.runtime, folder);
  }
}

ChangedSettings changeSettings(const Invocation& call, HookChange change, const Registration& client) {
  ChangedSettings done{&client, client.edits(chosenFile(call, client), change)};
  if (change == HookChange::Install) refuseHarm(client);
  if (call.has("--dry-run")) return done;
  const auto save = [&done] {
    for (const FileEdit& edit : done.edits) {
      if (edit.changed) done.backup = edit.save();
    }
  };
  // sudo may keep the user's HOME. Settings for the whole machine are no business of that user's store.
  const std::string& dir = call.settingsWithProblems().dir;
  if (!dir.empty() && foreignOwner(Layout(dir))) {
    if (!call.has("--settings")) refuseIfGuarded(dir);
    save();
    return done;
  }
  if (done.changed()) {
    const Store& store = call.store();
    actAndRecord(store, HooksChanged{store.operatorId(), change == HookChange::Install, client.runtime}, save,
                 std::filesystem::absolute(done.path()));
  }
  updateMetFolders(call, change, done);
  return done;
}

void writeSettingsChange(JsonWriter& out, const Invocation& call, const ChangedSettings& done) {
  out.field("client", done.client->runtime)
      .field("settingsFile", done.path())
      .field("changed", done.changed());
  out.field("dryRun", call.has("--dry-run")).field("backup", done.backup);
}

void preview(const FileEdit& edit) {
  if (!edit.after)
    return printError(edit.path + (edit.changed ? " would be removed" : " has no hook to remove"));
  printError(edit.path + (edit.changed ? " would become:" : " would stay as it is:"));
  printJson(trimmed(*edit.after));
}

/// Returns whether new sessions are recorded, as far as the client's settings show.
bool tellInstalled(const Settings& settings, const ChangedSettings& done) {
  const Registration& client = *done.client;
  printLine((done.changed() ? "Registered " : "Already registered: ") + hookProgram() + " in " + done.path() +
            ".");
  if (!client.afterInstall.empty()) printLine(client.afterInstall);
  if (!client.afterInstall.empty() || clientOf(client.runtime).folder().empty()) return true;
  const ClientHealth health = judgeClient(client, settings).front();
  return health.registering.empty() || health.runsHook;
}

void tell(const Invocation& call, HookChange change, const std::vector<ChangedSettings>& all) {
  std::vector<const Registration*> blocked;
  for (const ChangedSettings& done : all) {
    if (change == HookChange::Uninstall) {
      printLine(done.changed() ? "Removed the hook from " + done.path() + ". The evidence is kept."
                               : "The hook is not registered in " + done.path() + ".");
    } else if (!tellInstalled(call.settingsWithProblems(), done)) {
      blocked.push_back(done.client);
    }
    if (done.backup) printLine("The file as it was: " + *done.backup);
  }
  if (change == HookChange::Uninstall || all.empty()) return;
  printLine(blocked.empty() ? "New sessions are recorded. `tacet doctor` checks the set-up."
                            : "Something else keeps the hook from running in " + titlesOf(blocked) +
                                  ". `tacet doctor` says what.");
}

void report(const Invocation& call, HookChange change, const std::vector<ChangedSettings>& all) {
  if (call.json() && call.has("--all")) {
    printJsonObjects(
        all, [&call](JsonWriter& out, const ChangedSettings& done) { writeSettingsChange(out, call, done); });
  } else if (call.json()) {
    printJsonObject([&](JsonWriter& out) { writeSettingsChange(out, call, all.front()); });
  } else if (call.has("--dry-run")) {
    for (const ChangedSettings& done : all) std::ranges::for_each(done.edits, preview);
  } else {
    tell(call, change, all);
  }
}

int changeHooks(const Invocation& call, HookChange change) {
  checkPlace(call);
  std::vector<const Registration*> clients = chosenClients(call);
  if (change == HookChange::Install && ::access(hookProgram().c_str(), X_OK) != 0)
    throw Error(hookProgram() + " is missing; install both programs into one folder");

  std::vector<ChangedSettings> all;
  std::vector<std::string> problems;
  if (call.has("--all")) {
    if (change == HookChange::Install)
      std::erase_if(clients, [](const auto* client) { return !client->foundAt(); });
    if (clients.empty())
      throw Error("found no " + titlesOf(kRegistrations) +
                  " on PATH or in the home folder; name one with --client");
    for (const Registration* client : clients)
      attempted(problems, [&] { all.push_back(changeSettings(call, change, *client)); });
  } else {
    all.push_back(changeSettings(call, change, *clients.front()));
  }
  report(call, change, all);
  return reportTroubles({}, problems);
}

std::vector<Option> options(const std::string& allClients) {
  return withClientOptions(
      nameOf(kRegistrations.front()->runtime),
      {{"--all", Takes::Nothing, allClients},
       {"--user", Takes::Nothing, "In your own settings, for every project (the default)"},
       {"--project", Takes::Nothing, "In this project's settings"},
       {"--settings", Takes::Value, "In this settings file", "FILE"},
       {"--dry-run", Takes::Nothing, "Print the resulting file and write nothing"},
       jsonOption()});
}

}  // namespace

void changeHookIn(const std::string& file, const Registration& client, HookChange change) {
  changeSettings(Invocation(Arguments::Given{{"--settings", {file}}}), change, client);
}

Command installCommand() {
  return {"install", "Register the hook with an agent's client",
          options("With every client that is installed"),
          [](const Invocation& call) { return changeHooks(call, HookChange::Install); }};
}

Command uninstallCommand() {
  return {"uninstall", "Remove the hook from the client's settings, and keep the evidence",
          options("From every client"),
          [](const Invocation& call) { return changeHooks(call, HookChange::Uninstall); }};
}

}  // namespace tacet
