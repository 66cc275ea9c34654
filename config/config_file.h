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

}  // namespace tacet
