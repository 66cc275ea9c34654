#include "hook/shell_arguments.h"

#include "hook/reasons/valued_options.h"

namespace tacet {
namespace {

bool takesNextWord(std::string_view program, std::string_view option) {
  const ValuedOptions valued = valuedOptionsOf(program);
  if (option.starts_with("--")) return listed(valued.names, option);
  return option.find_first_of(valued.letters) == option.size() - 1;  // Any earlier, the value is attached.
}

}  // namespace

bool listed(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    if (takeUntil(list, ' ') == word) return true;
  }
  return false;
}

void skipOptions(std::string_view program, Words& words) {
  while (words.front().starts_with('-')) {
    const std::string_view option = words.pop();
    if (option == "--") return;
    if (takesNextWord(program, option)) words.pop();
  }
}

std::optional<Words> afterSubcommand(std::string_view subcommand, std::string_view program, Words arguments) {
  while (!subcommand.empty()) {
    const std::string_view expected = takeUntil(subcommand, ' ');
    if (!expected.starts_with('-')) skipOptions(program, arguments);
    if (lowercased(arguments.pop()) != expected) return std::nullopt;
  }
  return arguments;
}

}  // namespace tacet
