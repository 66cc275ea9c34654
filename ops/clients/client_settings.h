#pragma once

// A client's settings file, which belongs to the user: tacet adds and removes its own hook entries, and keeps
// every other key, value and order.

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hook/event_types.h"

namespace tacet {

/// An entry that runs a `tacet-hook`.
struct HookEntry {
  std::string event;
  std::string program;
  std::size_t group = 0;  ///< Its place: `hooks[event][group].hooks[index]`.
  std::size_t index = 0;
  bool narrowed = false;  ///< A matcher or a condition keeps some events from it.
};

/// The path of the `tacet-hook` that a shell command runs, if that is all it does.
std::optional<std::string> hookProgramIn(const std::string& command);

class ClientSettings {
 public:
  /// A missing or blank file is empty. Throws if it cannot be parsed or its `hooks` has another shape.
  explicit ClientSettings(std::string path);
  ~ClientSettings();

  std::vector<HookEntry> entries() const;

  /// Leaves one entry for each event. One that already runs `program` for all of an event is kept as it is.
  void registerHook(const std::string& program, std::span<const EventType> events);
  void removeHooks();

  bool changed() const;
  std::string text() const;
  /// Replaces the file atomically, through a symbolic link, and returns the backup's path if there was a
  /// file.
  std::optional<std::string> save() const;

 private:
  void remove(const HookEntry& entry);

  std::string path_;
  std::optional<std::string> original_;
  std::unique_ptr<nlohmann::ordered_json> root_;
  std::string before_;
};

}  // namespace tacet
