#pragma once

// Runs a real program under strace, to see its file syscalls or to break each of them in turn.
// Only its first thread is traced, and none of its children.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/run.h"

namespace tacet::test {

struct TracedCommand {
  std::vector<std::string> arguments;
  Variables variables;
  std::string folder;   ///< Where it starts.
  std::string watched;  ///< Only syscalls on this folder or below it count. It need not exist yet.
  std::string input;
};

struct Syscall {
  std::string name;
  int ordinal = 0;  ///< Among all the program's calls of this name, from 1.
  int fd = -1;      ///< The first argument, if that is a descriptor.
  std::string fdPath;
  std::vector<std::string> strings;    ///< The paths and buffers among the arguments.
  std::vector<std::string> arguments;  ///< As strace spells them.
  std::optional<std::int64_t> result;  ///< Nothing if the program died first.

  std::string description() const;
};

struct TracedRun : RunResult {
  std::vector<Syscall> syscalls;
};

enum class InjectedFault : std::uint8_t {
  Kill,     ///< SIGKILL, just before the syscall.
  IoError,  ///< The syscall does nothing and fails with EIO.
};

/// Whether strace is installed and may trace here.
bool canTrace();

TracedRun runTraced(const TracedCommand& command);

/// Runs the command once for each of its syscalls in `watched`, with the fault there, and calls `check`.
/// Each run starts with `watched` as it is now, so `check` may change it. A failure names the syscall, and
/// the first one ends the sweep. The command must make the same syscalls each time.
void injectAtEachFileSyscall(const TracedCommand& command, InjectedFault fault,
                             const std::function<void(const TracedRun&)>& check,
                             const std::function<bool(const Syscall&)>& only = {});

}  // namespace tacet::test
