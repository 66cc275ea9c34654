#pragma once

#include <map>
#include <string>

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

}  // namespace tacet
