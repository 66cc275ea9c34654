#pragma once

// The hooks in a client's settings: tacet adds and removes its own entries, and keeps every other key, value
// and order.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hook/event_types.h"
#include "ops/clients/settings/settings_file.h"

namespace tacet {

/// How a client's settings spell a hook. The defaults are those of the default client, which others copy.
struct HookFormat {
  JsonSyntax syntax = JsonSyntax::Strict;
  bool refusesBom = false;
  bool grouped = true;     ///< An event lists groups, each with a matcher and `hooks`, rather than entries.
  bool versioned = false;  ///< The file starts with `"version": 1`.
  std::string_view commandKey = "command";
  std::string_view timeoutKey = "timeout";
  int timeoutUnitsPerSecond = 1;
  std::string_view name;  ///< For an entry's `name`, if the client shows one.
};

/// An entry that runs a `tacet-hook`.
struct HookEntry {
  std::string event;
  std::string program;
  std::size_t group = 0;  ///< Its place: `hooks[event][group].hooks[index]`, or `hooks[event][group]`.
  std::size_t index = 0;
  /// It misses some events or all: by a matcher, a condition, its shape, or a timeout in the wrong unit.
  bool narrowed = false;
  std::string name;  ///< Its `name`, or else its command.
};

/// What an entry is to run.
struct HookCommand {
  std::string program;
  /// Its name, for a client that may take a failure or any output for a refusal. The hook is told who calls,
  /// and the shell hides what even a missing program would say.
  std::string_view waryClient;
  /// A second member for the command, if another such client runs these entries and prefers that one.
  std::string_view waryKey;
};

/// The path of the `tacet-hook` that a shell command runs, if that is all it does.
std::optional<std::string> hookProgramIn(std::string_view command);

class ClientSettings {
 public:
  /// Throws as `JsonSettings` does, and if the file's `hooks` has another shape.
  ClientSettings(std::string path, const HookFormat& format);

  const JsonSettings& file() const { return file_; }
  std::vector<HookEntry> entries() const;

  /// Leaves one entry for each event. One that already runs the command for all of an event is kept.
  FileEdit registerHook(const HookCommand& command, std::span<const EventType> events);
  /// A file that is named for tacet goes too, if that leaves it empty.
  FileEdit removeHooks();

 private:
  nlohmann::ordered_json& at(const HookEntry& entry);
  void add(const HookCommand& command, const EventType& event);
  void remove(const std::vector<HookEntry>& entries);

  JsonSettings file_;
  HookFormat format_;
};

}  // namespace tacet
