#pragma once

// A client's file, which belongs to the user: how tacet reads it, and how it changes it without losing
// anything.

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

namespace tacet {

/// Throws an `Error` that names the file and the cause, and says that nothing was changed.
[[noreturn]] void refuseFile(const std::string& path, const std::string& cause);

/// Nothing if there is no such file. Throws if it is no regular file, or is too large for settings.
std::optional<std::string> readClientFile(const std::string& path);

struct FileEdit {
  std::string path;
  std::optional<std::string> before;  ///< Nothing if there is no file.
  std::optional<std::string> after;   ///< Nothing to remove a file that is all tacet's.
  bool changed = false;               ///< Another spelling of the same settings is no change.

  /// Replaces the file atomically, through a symbolic link, and returns the backup's path if it made one.
  std::optional<std::string> save() const;
};

/// What a client accepts beyond JSON.
enum class JsonSyntax : std::uint8_t { Strict, Comments, CommentsAndTrailingCommas };

class JsonSettings {
 public:
  /// A missing or blank file is empty. Throws if it does not hold a JSON object.
  JsonSettings(std::string path, JsonSyntax syntax);
  ~JsonSettings();

  const std::string& path() const { return path_; }
  bool hasBom() const;
  nlohmann::ordered_json& root() { return *root_; }
  const nlohmann::ordered_json& root() const { return *root_; }

  /// `root` as strict JSON.
  std::string plainText() const;
  /// What saving `root` would do. Keys keep their order, and comments stay.
  FileEdit edit() const;

 private:
  std::string path_;
  std::optional<std::string> original_;
  std::unique_ptr<nlohmann::ordered_json> root_;
  std::string before_;
};

}  // namespace tacet
