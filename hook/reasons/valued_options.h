#pragma once

#include <string_view>

namespace tacet {

/// The options of a program whose value is the next word, and so is no subcommand, operand or program.
/// Case matters: `ssh -C` takes no value and `ssh -c` does.
struct ValuedOptions {
  std::string_view letters;
  std::string_view names;
};

ValuedOptions valuedOptionsOf(std::string_view program);

}  // namespace tacet
