#include "hook/reasons/command_line.h"

#include <algorithm>

#include "hook/reasons/patterns.h"
#include "hook/reasons/valued_options.h"

namespace tacet {
namespace {

constexpr std::size_t kMostArguments = 4096;
constexpr std::size_t kMostLetters = 16;
/// How many words `**` can stand for.
constexpr std::size_t kMostGroupWords = 5;

std::optional<CommandLine::Operands> afterWords(std::string_view words, CommandLine::Operands operands) {
  while (!words.empty()) {
    const std::string_view expected = takeUntil(words, ' ');
    if (expected == "**") {
      for (std::size_t skipped = 0; skipped <= std::min(kMostGroupWords, operands.size()); ++skipped) {
        if (const auto rest = afterWords(words, operands.subspan(skipped))) return rest;
      }
      return std::nullopt;
    }
    if (operands.empty() || !fitsAny(expected, operands.front())) return std::nullopt;
    operands = operands.subspan(1);
  }
  return operands;
}

CommandLine::Operands pickedOperands(std::string_view pick, CommandLine::Operands operands) {
  if (operands.empty() || pick == "all") return operands;
  if (pick == "first" || pick == "within") return operands.first(1);
  if (pick == "rest") return operands.subspan(1);
  if (pick == "sources") return operands.first(operands.size() - 1);
  return pick == "last" ? operands.last(1) : CommandLine::Operands();
}

}  // namespace

CommandLine::CommandLine(std::string_view program, Words arguments, Input input)
    : program_(program), mask_(ProgramNames::maskOf(program)), input_(input) {
  bool optionsEnded = false;
  while (!arguments.empty()) {
    const std::string_view word = arguments.pop();
    if (!optionsEnded && word.size() > 1 && word.starts_with('-')) {
      optionsEnded = word == "--";
      readOption(word, arguments);
    } else if (!word.empty() && !(program == "cargo" && word.starts_with('+'))) {  // As in `cargo +nightly`.
      if (operands_.size() > kMostArguments) operands_.pop_back();
      operands_.push_back(word);
    }
  }
}

void CommandLine::addOption(std::string_view name, std::string_view value) {
  if (options_.size() < kMostArguments) options_.push_back({name, value});
}

void CommandLine::readOption(std::string_view word, Words& rest) {
  const ValuedOptions valued = valuedOptionsOf(program_);
  std::string_view attached = word;
  const std::string_view name = takeUntil(attached, '=');
  const bool alone = name.size() == word.size();
  if (program_ == "jq" && listed("--arg --argjson", name)) rest.pop();  // A name, then its value.
  if (alone && listed(valued.names, name)) return addOption(name, rest.pop());
  addOption(name, alone ? rest.front() : attached);
  // Programs differ on whether `-abc` is one option or three, so it is kept both ways.
  const std::size_t end = std::min({word.size(), word.find_first_of("-.=", 1), kMostLetters});
  for (std::size_t at = 1; at < end; ++at) {
    const std::string_view letter = word.substr(at, 1);
    const bool last = at + 1 == word.size();
    addOption(letter, last ? rest.front() : word.substr(at + 1));
    if (!contains(valued.letters, letter)) continue;
    // A letter can take a value under one subcommand and none under another, as docker's `-f` does.
    if (last && (!rest.front().starts_with('-') || contains(rest.front(), " "))) rest.pop();
    return;
  }
}

bool CommandLine::doesNothing() const {
  if (has("--dry-run=false|none")) return false;
  return has("--help -help --dry-run --dryrun --what-if -whatif") ||
         (listed("aws gcloud", program_) && has("help")) || (operands_.empty() && has("--version")) ||
         (!options_.empty() && options_.back().name == "h" && options_.back().value.empty() &&
          options_.size() == 2);
}

std::optional<CommandLine::Operands> CommandLine::afterAny(std::string_view subcommands) const {
  if (subcommands.empty()) return operands();
  while (!subcommands.empty()) {
    if (const auto rest = afterWords(trimmed(takeUntil(subcommands, ',')), operands_)) return rest;
  }
  return std::nullopt;
}

bool CommandLine::hasAny(std::string_view signs, Operands rest) const {
  while (!signs.empty()) {
    std::string_view together = takeUntil(signs, ' ');
    bool all = true;
    while (all && !together.empty()) all = hasSign(takeUntil(together, '&'), rest);
    if (all) return true;
  }
  return false;
}

bool CommandLine::isNamed(const Flag& option, std::string_view name) {
  if (name.size() == 2 && name != "--" && name != "-*") return option.name == name.substr(1);
  return matchesPattern(name, option.name);
}

bool CommandLine::hasSign(std::string_view sign, Operands rest) const {
  if (sign == "INPUT") return input_ == Input::Given;
  std::string_view value = sign;
  const std::string_view name = takeUntil(value, '=');
  if (sign.size() > 1 && sign.starts_with('-')) {
    return std::ranges::any_of(options_, [&](const Flag& option) {
      return isNamed(option, name) && (value.empty() || fitsAny(value, option.value));
    });
  }
  const bool placed = listed("first rest last", name);
  return std::ranges::any_of(placed ? pickedOperands(name, rest) : rest,
                             [&](std::string_view word) { return fitsAny(placed ? value : sign, word); });
}

std::vector<std::string> CommandLine::files(std::string_view picks, Operands rest) const {
  std::vector<std::string> found;
  while (!picks.empty()) {
    const std::string_view pick = takeUntil(picks, ' ');
    const bool marked = pick.ends_with('@');
    for (const Flag& option : options_) {
      if (!pick.starts_with('-') || !isNamed(option, pick.substr(0, pick.find('@')))) continue;
      if (!marked || contains(option.value, "@"))
        found.emplace_back(option.value.substr(marked ? option.value.find('@') + 1 : 0));
    }
    for (const std::string_view word : rest) {
      if (pick.ends_with('=') && word.starts_with(pick)) found.emplace_back(word.substr(pick.size()));
    }
    for (const std::string_view word : pickedOperands(pick, rest))
      found.emplace_back(word).append(pick == "within" ? "/{}" : "");
  }
  return found;
}

}  // namespace tacet
