
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "ops/cli/commands.h"
#include "ops/cli/manual/completions.h"
#include "ops/cli/manual/man_pages.h"
#include "store/error.h"
#include "store/file.h"

namespace tacet {
namespace {

Command wholeProgram() {
  return {.options = {{"--version", Takes::Nothing, "Print the version"}}, .subcommands = commandTable()};
}

int printCompletions(const Invocation& call) {
  const std::map<std::string, std::string (*)(const Command&)> byShell{
      {"bash", bashCompletions}, {"zsh", zshCompletions}, {"fish", fishCompletions}};
  const auto shell = byShell.find(*call.value("SHELL"));
  if (shell == byShell.end()) throw usageError("the shell must be bash, zsh or fish");
  std::fputs(shell->second(wholeProgram()).c_str(), stdout);
  return 0;
}

/// Not through store/file.h, whose files only their owner can read.
int writeManPages(const Invocation& call) {
  const std::filesystem::path folder = *call.value("FOLDER");
  if (folder.empty()) throw usageError("name a folder");
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) throw Error("cannot create " + folder.string() + ": " + failure.message(), Error::Failure::Io);
  for (const auto& [name, text] : manPages(wholeProgram())) {
    if (!(std::ofstream(folder / name) << text << std::flush))
      throwSystemError("write", (folder / name).string());
  }
  return 0;
}

}  // namespace

Command completionsCommand() {
  return {"completions",
          "Print a shell's completion script",
          {{"SHELL", Takes::RequiredValue, "bash, zsh or fish"}},
          printCompletions};
}

Command manualCommand() {
  return {"manual",
          "Write the man pages",
          {{"FOLDER", Takes::RequiredValue, "Where to, such as ~/.local/share/man/man1"}},
          writeManPages};
}

}  // namespace tacet
