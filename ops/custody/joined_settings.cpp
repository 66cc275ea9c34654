#include "ops/custody/joined_settings.h"

#include <algorithm>
#include <filesystem>

#include "config/config_file.h"
#include "config/text.h"
#include "store/error.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

constexpr std::string_view kBlockStart =
    "# From `tacet join`. `tacet leave` removes all down to the end mark.";
constexpr std::string_view kBlockEnd = "# End of what `tacet join` wrote.";
constexpr std::string_view kSetAside = "# until `tacet leave`: ";

/// With `block` in the place of any earlier one, and with the lines that set one of `values` set aside.
FileEdit rewrittenConfig(const std::string& path, const std::string& block,
                         const std::map<std::string, std::string>& values) {
  FileEdit edit{path, readClientFile(path)};
  const std::string before = edit.before.value_or("");
  std::string_view rest = withoutBom(before);
  std::string after = before.substr(0, before.size() - rest.size()) + block;
  bool inBlock = false;
  while (!rest.empty()) {
    std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    if (trimmed(line) == kBlockStart) inBlock = true;
    if (inBlock) {
      inBlock = trimmed(line) != kBlockEnd;
      continue;
    }
    if (line.starts_with(kSetAside)) line.remove_prefix(kSetAside.size());
    std::string key(trimmed(line.substr(0, line.find('='))));
    std::erase_if(key, [](char c) { return c == '"' || c == '\''; });
    if (values.contains(key)) {
      if (contains(line, R"(""")") || contains(line, "'''"))
        refuseFile(path, "must have " + key + " as a string of one line, without triple quotes");
      after += kSetAside;
    }
    after += line;
  }
  if (inBlock) refuseFile(path, "has lost the line \"" + std::string(kBlockEnd) + "\"");
  edit.changed = after != before;
  if (!after.empty() || std::filesystem::is_symlink(path)) edit.after = std::move(after);
  return edit;
}

}  // namespace

FileEdit withJoinedSettings(const std::string& path, const std::map<std::string, std::string>& values) {
  if (const std::string error = readConfigFile(path).error; !error.empty())
    throw Error(error + "; nothing was changed");
  std::string block = std::string(kBlockStart) + "\n";
  for (const auto& [key, value] : values) {
    // A JSON string is a TOML string.
    JsonWriter quoted;
    quoted.value(value);
    if (!value.empty()) block += key + " = " + quoted.text() + "\n";
  }
  return rewrittenConfig(path, block + std::string(kBlockEnd) + "\n", values);
}

FileEdit withoutJoinedSettings(const std::string& path) {
  return rewrittenConfig(path, "", {});
}

}  // namespace tacet
