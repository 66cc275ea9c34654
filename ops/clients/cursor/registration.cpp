// From Cursor's documentation and its users' reports. None of this has been tried on the real client.

#include "ops/clients/table.h"

namespace tacet::cursor {
namespace {

constexpr auto kPrograms = nameList("cursor", "cursor-agent");
constexpr auto kManagedFiles =
    nameList("/etc/cursor/hooks.json", "/Library/Application Support/Cursor/hooks.json");
constexpr HookFormat kFormat{.grouped = false, .versioned = true};

void addManagedFiles(const std::string& /*folder*/, SettingsSources& sources) {
  for (const std::string_view path : kManagedFiles)
    sources.push_back(readSettingsSource(std::string(path), SettingsScope::Managed, kFormat));
}

void doubtUnknownEvents(const SettingsSource& source, Findings& causes) {
  for (const auto& [event, entries] : source.json["hooks"].members()) {
    if (std::ranges::count(kCursor.events, event, &EventType::name) > 0) continue;
    causes.push_back({"hooks enabled", Health::Warning,
                      source.path + " names the event " + std::string(event) +
                          "; if Cursor does not know it, its CLI skips the whole file",
                      "Check that name against Cursor's documentation."});
  }
}

void dropSkippedHooks(const std::string& /*folder*/, SettingsSources& sources, Findings& causes) {
  for (SettingsSource& source : sources) {
    if (source.json["version"].number() != 1) {
      dropHooks(source, source.path + " lacks \"version\": 1, which Cursor requires", "Put that at its top.",
                causes);
    }
    if (!source.entries.empty()) doubtUnknownEvents(source, causes);
  }
}

}  // namespace
}  // namespace tacet::cursor

constinit const tacet::Registration tacet::kCursorRegistration{.runtime = Runtime::Cursor,
                                                               .programs = cursor::kPrograms,
                                                               .fileName = "hooks.json",
                                                               .format = cursor::kFormat,
                                                               .addSources = cursor::addManagedFiles,
                                                               .dropSkipped = cursor::dropSkippedHooks};
