#include "config/settings.h"
#include "hook/worktree/repository.h"
#include "ops/clients/table.h"
#include "store/file.h"

namespace tacet::copilot {
namespace {

constexpr auto kPrograms = nameList("copilot");
constexpr std::string_view kPolicyFolder = "/etc/github-copilot/policy.d";
constexpr std::string_view kManagedSettings = "/etc/github-copilot/managed-settings.json";
/// Below a project's root. Each can turn off the user's hooks too.
constexpr auto kProjectSettings =
    nameList(".github/copilot/settings.json", ".github/copilot/settings.local.json", ".claude/settings.json",
             ".claude/settings.local.json");

constexpr HookFormat kHookFile{.refusesBom = true,
                               .grouped = false,
                               .versioned = true,
                               .commandKey = "bash",
                               .timeoutKey = "timeoutSec"};
constexpr HookFormat kSettingsFile{.syntax = JsonSyntax::CommentsAndTrailingCommas,
                                   .grouped = false,
                                   .commandKey = kHookFile.commandKey,
                                   .timeoutKey = kHookFile.timeoutKey};

void addOtherFiles(const std::string& folder, SettingsSources& sources) {
  const auto add = [&sources](const std::string& path, SettingsScope scope, const HookFormat& format) {
    if (std::ranges::count(sources, path, &SettingsSource::path) > 0) return;
    SettingsSource source = readSettingsSource(path, scope, format);
    // It skips a broken file and runs the others, so only one that is named for tacet is our concern.
    if (source.error.empty() || lastPartOf(path).starts_with("tacet")) sources.push_back(std::move(source));
  };
  const auto addFolder = [&add](const std::string& hooks, SettingsScope scope) {
    for (const std::string& path : filesEndingIn(hooks, ".json")) add(path, scope, kHookFile);
  };
  const std::string project = projectRoot();
  addFolder(folder + "/hooks", SettingsScope::User);
  add(folder + "/settings.json", SettingsScope::User, kSettingsFile);
  addFolder(project + "/.github/hooks", SettingsScope::Project);
  for (const std::string_view name : std::span(kProjectSettings).first(2))
    add(project + "/" + std::string(name), SettingsScope::Project, kSettingsFile);
  addFolder(std::string(kPolicyFolder), SettingsScope::Managed);
  add(std::string(kManagedSettings), SettingsScope::Managed, kSettingsFile);
}

void dropSkippedFiles(SettingsSources& sources, Findings& causes) {
  for (SettingsSource& source : sources) {
    if (const Json version = source.json["version"]; version.present() && version.number() != 1) {
      dropHooks(source, source.path + " has a version other than 1, so Copilot CLI skips it",
                "Correct that value.", causes);
    }
    if (source.managed() && !onlyRootWrites(source.path)) {
      dropHooks(source, "Copilot CLI skips " + source.path + ", since others than root can change it",
                "Give it to root, and run `chmod go-w` on it.", causes);
    }
    if (!source.managed() && source.json["disableAllHooks"].boolean() == true)
      dropHooks(source, source.path + " sets disableAllHooks", "Remove that key.", causes);
  }
}

void dropBySwitches(SettingsSources& sources, Findings& causes) {
  const std::string remedy = "Remove that key, or register the hook in " + std::string(kPolicyFolder) + ".";
  SettingsSources project;
  // In the home folder these files are the user's own, which are no project's.
  const std::string root = projectRoot();
  if (root != resolvedPath(processVariable("HOME").value_or("/"))) {
    for (const std::string_view name : kProjectSettings)
      project.push_back(
          readSettingsSource(root + "/" + std::string(name), SettingsScope::Project, kSettingsFile));
  }
  if (const auto* source = deciding(project, {"disableAllHooks"});
      source != nullptr && source->json["disableAllHooks"].boolean() == true) {
    dropHooks(sources, HooksLost::Unmanaged, source->path + " sets disableAllHooks, which Copilot CLI obeys",
              remedy, causes);
  }
  for (const SettingsSource& source : sources) {
    if (source.path == kManagedSettings && source.json["allowManagedHooksOnly"].boolean() == true)
      dropHooks(sources, HooksLost::Unmanaged, source.path + " sets allowManagedHooksOnly", remedy, causes);
  }
}

bool trustsProject(const std::string& folder) {
  const std::string here = resolvedPath(".") + "/";
  const SettingsSource state =
      readSettingsSource(folder + "/config.json", SettingsScope::User, kSettingsFile);
  return std::ranges::any_of(state.json["trustedFolders"].items(), [&here](Json path) {
    const std::string trusted = resolvedPath(std::string(path.text()));
    return here.starts_with(trusted == "/" ? trusted : trusted + "/");
  });
}

void dropSkippedHooks(const std::string& folder, SettingsSources& sources, Findings& causes) {
  dropSkippedFiles(sources, causes);
  dropBySwitches(sources, causes);
  if (processVariable("COPILOT_ALLOW_ALL") != "true" && !trustsProject(folder)) {
    dropHooks(sources, HooksLost::Project,
              "Copilot CLI does not trust this folder, so it skips the project's hooks",
              "Start Copilot CLI here and trust the folder, or register the hook in your own settings.",
              causes);
  }
}

}  // namespace
}  // namespace tacet::copilot

constinit const tacet::Registration tacet::kCopilotRegistration{.runtime = Runtime::Copilot,
                                                                .programs = copilot::kPrograms,
                                                                .fileName = "hooks/tacet.json",
                                                                .projectFolder = ".github",
                                                                .format = copilot::kHookFile,
                                                                .addSources = copilot::addOtherFiles,
                                                                .dropSkipped = copilot::dropSkippedHooks};
