#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tacet {

/// A TOML file as text values by dotted key, so that they are checked exactly as variables are.
struct ConfigFile {
  std::string path;
  std::map<std::string, std::string, std::less<>> values;
  std::string error;  ///< Set if the file exists and cannot be used. Names the line, never its text.
};

/// A file that does not exist is empty.
ConfigFile readConfigFile(const std::string& path);

/// The same for another program's file, which may hold any TOML. A list's items have the keys 0, 1 and so on.
/// Fractions and dates are left out.
ConfigFile readForeignConfigFile(const std::string& path);

/// A value with its place, for a file that has lists and tables, and whose mistakes are told by line.
struct ConfigNode {
  enum class Type : std::uint8_t { Other, Text, List, Table };

  Type type{};
  std::string key;  ///< Empty in a list.
  std::size_t line = 0;
  std::string text;
  std::vector<ConfigNode> children;  ///< In the order of their lines.
};

struct ConfigTree {
  ConfigNode root;
  std::string bytes;  ///< The whole file.
  std::string error;  ///< As in `ConfigFile`, and also set if the file does not exist.
};

ConfigTree readConfigTree(const std::string& path);

}  // namespace tacet
