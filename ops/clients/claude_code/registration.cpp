#include <array>
#include <charconv>

#include "config/text.h"
#include "hook/process.h"
#include "ops/clients/table.h"
#include "store/file.h"

namespace tacet::claude_code {
namespace {

constexpr auto kPrograms = nameList("claude");
constexpr auto kManagedFolders = nameList("/etc/claude-code", "/Library/Application Support/ClaudeCode");
constexpr std::string_view kDeviceProfile = "/Library/Managed Preferences/com.anthropic.claudecode.plist";
/// The client's copy of the policy in its maker's console.
constexpr std::string_view kConsolePolicy = "remote-settings.json";

/// Before this version, one hook event that it does not know makes it ignore the whole file.
constexpr std::array kLeastVersion{2, 1, 101};

/// Common settings, by the first character of their JSON. It skips a whole file in which one has another
/// type.
struct SettingType {
  std::string_view key;
  std::string_view starts;
  std::string_view name;
};
constexpr SettingType typeText(std::string_view key) {
  return {key, "\"", "a string"};
}
constexpr SettingType typeFlag(std::string_view key) {
  return {key, "tf", "true or false"};
}
constexpr SettingType typeObject(std::string_view key) {
  return {key, "{", "an object"};
}
constexpr std::array kSettingTypes{SettingType{"cleanupPeriodDays", "-0123456789", "a number"},
                                   typeText("model"),
                                   typeText("outputStyle"),
                                   typeText("apiKeyHelper"),
                                   typeFlag("disableAllHooks"),
                                   typeFlag("includeCoAuthoredBy"),
                                   typeFlag("alwaysThinkingEnabled"),
                                   typeFlag("enableAllProjectMcpServers"),
                                   typeObject("env"),
                                   typeObject("permissions"),
                                   typeObject("statusLine"),
                                   typeObject("enabledPlugins")};

void addLocalAndManaged(const std::string& ownFolder, SettingsSources& sources) {
  sources.push_back(
      readSettingsSource(projectRoot() + "/.claude/settings.local.json", SettingsScope::Project));
  const auto addManaged = [&sources](const std::string& path) {
    sources.push_back(readSettingsSource(path, SettingsScope::Managed));
  };
  for (const std::string_view folder : kManagedFolders) {
    addManaged(std::string(folder) + "/managed-settings.json");
    std::ranges::for_each(filesEndingIn(std::string(folder) + "/managed-settings.d", ".json"), addManaged);
  }
  addManaged(ownFolder + "/" + std::string(kConsolePolicy));
}

std::optional<std::array<int, 3>> versionOnPath() {
  constexpr std::size_t kMostBytes = 256;
  std::string said;
  const auto status = runProgram(
      {{"claude", "--version"},
       inheritedVariables({"PATH", "HOME", std::string(kClaudeCode.folderVariable)})},
      {}, [&said](std::string_view more) { said += more.substr(0, kMostBytes - said.size()); },
      std::chrono::steady_clock::now() + std::chrono::seconds(10));
  if (status != 0) return std::nullopt;
  std::array<int, 3> version{};
  std::string_view rest = said;
  for (int& number : version) {
    const std::string_view part = takeUntil(rest, '.');
    if (std::from_chars(part.data(), part.data() + part.size(), number).ec != std::errc())
      return std::nullopt;
  }
  return version;
}

std::optional<Finding> harmByAge() {
  const auto spelled = [](const auto& version) {
    return joined(version, ".", [](int number) { return std::to_string(number); });
  };
  const std::string harm =
      "before " + spelled(kLeastVersion) +
      ", Claude Code ignores all of a settings file that registers the hook, deny rules included";
  static const auto version = versionOnPath();
  if (!version)
    return Finding{"hooks enabled", Health::Warning, "no `claude` on PATH told its version; " + harm};
  if (*version >= kLeastVersion) return std::nullopt;
  return Finding{"hooks enabled", Health::Problem,
                 "the `claude` on PATH is " + spelled(*version) + "; " + harm,
                 "Update Claude Code. Until then, `tacet uninstall` takes the hook out of a file."};
}

std::optional<std::string> wrongTypeIn(const JsonDocument& settings) {
  for (const SettingType& type : kSettingTypes) {
    const Json value = settings[type.key];
    if (value.present() && !contains(type.starts, value.canonical().substr(0, 1)))
      return std::string(type.key) + " is not " + std::string(type.name);
  }
  for (const std::string list : {"allow", "ask", "deny"}) {
    const Json rules = settings["permissions"][list];
    if (rules.present() && !rules.isArray()) return "permissions." + list + " is not a list";
  }
  return std::nullopt;
}

void dropSkippedFiles(SettingsSources& sources, Findings& causes) {
  for (SettingsSource& source : sources) {
    const auto wrong = wrongTypeIn(source.json);
    if (!wrong) continue;
    // Of a policy, the client may keep the rest.
    if (!source.entries.empty()) {
      causes.push_back({"hooks enabled", source.managed() ? Health::Warning : Health::Problem,
                        "in " + source.path + ", " + *wrong + ", so Claude Code " +
                            (source.managed() ? "may skip" : "skips") + " the whole file",
                        "Correct that value."});
    }
    if (!source.managed()) source = {.path = source.path, .scope = source.scope};
  }
}

/// Of the console's policy, a device profile and the managed files, the client by default uses only the
/// first.
void doubtOutrankedFiles(const SettingsSources& sources, Findings& causes) {
  const SettingsSource& console = sources.back();
  if (!console.entries.empty()) return;
  const bool hasConsole = !console.json.root().members().empty();
  if (hasConsole ? console.json["managedSourcesBehavior"].text() == "merge"
                 : !isReadable(std::string(kDeviceProfile)))
    return;
  for (const SettingsSource& source : sources) {
    if (!source.managed() || source.entries.empty()) continue;
    causes.push_back({"hooks enabled", Health::Warning,
                      "Claude Code may ignore " + source.path + ", since " +
                          (hasConsole ? console.path : std::string(kDeviceProfile)) +
                          " holds a stronger policy",
                      "Register the hook in that policy."});
  }
}

bool coversHooks(Json value) {
  return value.boolean() == true ||
         std::ranges::any_of(value.items(), [](Json item) { return item.text() == "hooks"; });
}

void dropBySwitches(SettingsSources& sources, Findings& causes) {
  const std::string remedy = "Remove that key, or register the hook in the managed settings.";
  // Only the organisation's own file can turn off hooks that the organisation registered.
  if (const auto* source = deciding(sources, {"disableAllHooks"});
      source != nullptr && source->json["disableAllHooks"].boolean() == true) {
    dropHooks(sources, source->managed() ? HooksLost::All : HooksLost::Unmanaged,
              source->path + " sets disableAllHooks", source->managed() ? "Remove that key." : remedy,
              causes);
  }
  for (const std::string key : {"allowManagedHooksOnly", "strictPluginOnlyCustomization"}) {
    const auto* source = deciding(sources, {key});
    if (source != nullptr && source->managed() && coversHooks(source->json[key]))
      dropHooks(sources, HooksLost::Unmanaged, source->path + " sets " + key, remedy, causes);
  }
}

void dropByVariable(const std::string& name, SettingsSources& sources, Findings& causes) {
  std::string place = "the environment";
  std::string value = processVariable(name).value_or("");
  for (const SettingsSource& source : sources) {
    // The client takes neither of these from a project.
    if (source.scope == SettingsScope::Project || !source.variables.contains(name)) continue;
    place = source.path;
    value = source.variables.at(name);
  }
  constexpr auto kOn = nameList("1", "true", "yes", "on");
  if (std::ranges::count(kOn, lowercased(trimmed(value))) > 0)
    dropHooks(sources, HooksLost::Unmanaged, place + " sets " + name + ", which turns hooks off",
              "Remove that variable.", causes);
}

void dropSkippedHooks(const std::string& /*folder*/, SettingsSources& sources, Findings& causes) {
  if (const auto harm = harmByAge(); harm && harm->health == Health::Problem)
    dropHooks(sources, HooksLost::All, harm->message, harm->remedy, causes);
  dropSkippedFiles(sources, causes);
  dropBySwitches(sources, causes);
  dropByVariable("CLAUDE_CODE_SIMPLE", sources, causes);
  dropByVariable("CLAUDE_CODE_SAFE_MODE", sources, causes);
  doubtOutrankedFiles(sources, causes);
}

}  // namespace
}  // namespace tacet::claude_code

constinit const tacet::Registration tacet::kClaudeRegistration{
    .runtime = Runtime::ClaudeCode,
    .programs = claude_code::kPrograms,
    .fileName = "settings.json",
    // Copilot CLI runs a project's hooks, and denies each call if their program is missing.
    .projectWaryKey = "bash",
    .addSources = claude_code::addLocalAndManaged,
    .dropSkipped = claude_code::dropSkippedHooks,
    .harm = claude_code::harmByAge};
