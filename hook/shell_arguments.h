#pragma once

// Reads a simple command's arguments the way its program would.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "config/text.h"

namespace tacet {

/// The unread end of `SimpleCommand::words`.
class Words {
 public:
  explicit Words(std::string_view words) : rest_(words) {}

  bool empty() const { return rest_.empty(); }
  std::string_view text() const { return rest_; }
  std::string_view front() const { return rest_.substr(0, rest_.find('\0')); }
  std::string_view pop() { return takeUntil(rest_, '\0'); }

  std::string joined() const {
    std::string line(rest_);
    std::ranges::replace(line, '\0', ' ');
    return line;
  }

 private:
  std::string_view rest_;
};

/// Whether `word` is in `list`, whose words have a space between them.
bool listed(std::string_view list, std::string_view word);

/// Moves past the leading options, and the values of those that `program` is known to give one.
void skipOptions(std::string_view program, Words& words);

/// The arguments after `subcommand` (`compose exec`, say), if they start with it.
std::optional<Words> afterSubcommand(std::string_view subcommand, std::string_view program, Words arguments);

}  // namespace tacet
