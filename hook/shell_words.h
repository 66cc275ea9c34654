#pragma once

// Splits a POSIX shell or bash command line into the simple commands that it would run.

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace tacet {

struct SimpleCommand {
  /// The program and its arguments with their quoting removed, each followed by a zero byte, which no
  /// argument can hold. One buffer keeps a million short words as cheap as their text. Reserved words,
  /// leading assignments and redirections are left out, and a substitution is reduced to `$`.
  std::string words;
  std::string input;    ///< The text of its here-documents and here-strings.
  std::string outputs;  ///< The files that its output is redirected to, in the form of `words`.
};

/// The commands are valid only during the call.
using PipelineVisitor = std::function<void(std::span<const SimpleCommand>)>;

/// Visits every pipeline in `line`, whichever branch, function or substitution it is in, in no particular
/// order. Nothing is expanded or executed. Text that a shell would reject is read as far as it makes sense.
///
/// Time and memory are linear in the line's length, at the price of two limits: past 32 levels of nesting
/// a substitution is noticed only outside quotes, and a pipeline is cut after every 256 commands.
void forEachPipeline(std::string_view line, const PipelineVisitor& visit);

/// Whether `word` has the form `NAME=value`.
bool isAssignment(std::string_view word);

}  // namespace tacet
