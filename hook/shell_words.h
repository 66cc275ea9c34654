#pragma once

// Splits a POSIX shell or bash command line into the simple commands that it would run.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace tacet {

/// The parentheses or the substitution that a command is directly inside. All zero outside any.
struct Subshell {
  std::size_t depth = 0;
  std::size_t mark = 0;  ///< Tells it from its neighbours.

  bool operator==(const Subshell&) const = default;
};

struct SimpleCommand {
  /// The program and its arguments with their quoting removed, each followed by a zero byte, which no
  /// argument can hold. One buffer keeps a million short words as cheap as their text. Reserved words,
  /// leading assignments and redirections are left out, and a substitution is reduced to `$`.
  std::string words;
  std::string input;        ///< The text of its here-documents and here-strings.
  std::string outputs;      ///< The files that its output is redirected to, in the form of `words`.
  std::string sources;      ///< Those that its input is redirected from.
  std::string assignments;  ///< Its leading ones, in the same form.
  Subshell subshell;
  bool substituted = false;  ///< Its output becomes part of another command.
};

/// The commands are valid only during the call.
using PipelineVisitor = std::function<void(std::span<const SimpleCommand>)>;

/// Visits every pipeline in `line`, whichever branch, function or substitution it is in, in no particular
/// order. Nothing is expanded or executed. Text that a shell would reject is read as far as it makes sense.
///
/// Time and memory are linear in the line's length, at the price of two limits: past 32 levels of nesting
/// a substitution is noticed only outside quotes, and a pipeline is cut after every 256 commands.
void forEachPipeline(std::string_view line, const PipelineVisitor& visit);

/// Whether a command with no program is visited: `> file`, `A=1`, or the redirection after a loop.
enum class Wordless : std::uint8_t { Dropped, Kept };
void forEachPipeline(std::string_view line, Wordless wordless, const PipelineVisitor& visit);

/// Whether `word` has the form `NAME=value`.
bool isAssignment(std::string_view word);

}  // namespace tacet
