#include "ops/cli/manual/outline.h"

#include "config/text.h"
#include "store/enum_names.h"

namespace tacet {

std::vector<OutlinedCommand> outline(const Command& command, const std::string& path) {
  std::vector<OutlinedCommand> all{{path, &command}};
  for (const Command& inner : command.subcommands)
    std::ranges::move(outline(inner, path + " " + inner.name), std::back_inserter(all));
  return all;
}

bool isPositional(const Option& option) {
  return !option.name.starts_with('-');
}

bool takesValue(const Option& option) {
  return option.takes != Takes::Nothing;
}

bool isRequired(const Option& option) {
  return option.takes == Takes::RequiredValue || option.takes == Takes::RequiredValues;
}

bool isRepeatable(const Option& option) {
  return option.takes == Takes::Values || option.takes == Takes::RequiredValues;
}

bool takesPath(const Option& option) {
  return std::ranges::count(nameList("FILE", "FOLDER", "DIR", "PATH", "VKEY"), valueName(option)) > 0;
}

std::vector<std::string_view> spellingsOf(const Option& option) {
  return split(option.name, ',');
}

std::string_view valueName(const Option& option) {
  if (isPositional(option)) return option.name;
  return option.placeholder.empty() ? std::string_view("VALUE") : option.placeholder;
}

std::string backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char each : text) {
    if (special.find(each) != std::string_view::npos) escaped += '\\';
    escaped += each;
  }
  return escaped;
}

}  // namespace tacet
