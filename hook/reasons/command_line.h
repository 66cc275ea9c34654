#pragma once

// One program's arguments, sorted into options and operands, as the rules ask about them.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hook/reasons/rules.h"
#include "hook/shell_arguments.h"

namespace tacet {

/// It points into the words that it is given. Of a huge command it keeps the first 4,096 options, as many
/// operands, and the last operand.
class CommandLine {
 public:
  using Operands = std::span<const std::string_view>;
  enum class Input : std::uint8_t { None, Given };

  CommandLine(std::string_view program, Words arguments, Input input);

  /// It asks for help or for a dry run.
  bool doesNothing() const;

  /// If the row applies, the operands after its subcommand.
  std::optional<Operands> match(const auto& rule) const {
    if (!rule.programs.mayHave(mask_) || !listed(rule.programs.text(), program_)) return std::nullopt;
    const auto rest = afterAny(rule.subcommands);
    const bool applies =
        rest && (rule.with.empty() || hasAny(rule.with, *rest)) && !hasAny(rule.unless, *rest);
    return applies ? rest : std::nullopt;
  }

  /// The words that `FileRule::files` picks.
  std::vector<std::string> files(std::string_view picks, Operands rest) const;

  Operands operands() const { return operands_; }
  /// Whether it has one of the signs.
  bool has(std::string_view signs) const { return hasAny(signs, operands_); }

 private:
  struct Flag {
    std::string_view name;   ///< A letter without its dash, or a whole option with its dashes.
    std::string_view value;  ///< Failing one of its own, the next word, which may be one.
  };

  void readOption(std::string_view word, Words& rest);
  void addOption(std::string_view name, std::string_view value);
  std::optional<Operands> afterAny(std::string_view subcommands) const;
  bool hasAny(std::string_view signs, Operands rest) const;
  bool hasSign(std::string_view sign, Operands rest) const;
  static bool isNamed(const Flag& option, std::string_view name);

  std::string_view program_;
  std::uint64_t mask_;
  Input input_;
  std::vector<Flag> options_;
  std::vector<std::string_view> operands_;
};

}  // namespace tacet
