#include "tests/support/fault_injection.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "config/text.h"

namespace tacet::test {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  ScratchFolder() {
    if (::mkdtemp(path.data()) == nullptr) throwSystemError("create", path);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  std::string path = fs::temp_directory_path() / "tacet-trace-XXXXXX";
};

void mirror(const std::string& from, const std::string& to) {
  fs::remove_all(to);
  if (fs::exists(from)) fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
}

/// The bytes of the \xNN escapes that `text` starts with.
std::string unescaped(std::string_view text) {
  std::string bytes;
  for (; text.starts_with("\\x"); text.remove_prefix(4)) {
    bytes.push_back(static_cast<char>(std::stoi(std::string(text.substr(2, 2)), nullptr, 16)));
  }
  return bytes;
}

/// Reads `name(3<path>, "bytes", 5) = 5`. Every string is in hex, so none holds a separator.
Syscall parseSyscall(std::string_view line) {
  Syscall call{.name = std::string(takeUntil(line, '('))};
  const auto equals = line.rfind(" = ");
  std::string_view result = line.substr(equals + 3);
  call.result = parseInteger(result.substr(0, result.find_first_of(" <")));
  for (const auto piece : split(line.substr(0, line.rfind(')', equals)), ',')) {
    const std::string_view argument = trimmed(piece);
    call.arguments.emplace_back(argument);
    if (argument.starts_with('"')) call.strings.push_back(unescaped(argument.substr(1)));
  }
  std::string_view first = call.arguments.empty() ? std::string_view() : call.arguments.front();
  if (const auto fd = parseInteger(takeUntil(first, '<'))) {
    call.fd = static_cast<int>(*fd);
    call.fdPath = unescaped(first);
  }
  return call;
}

bool touches(const Syscall& call, const std::string& folder) {
  const auto inside = [&folder](const std::string& path) { return (path + "/").starts_with(folder + "/"); };
  return call.fd >= 0 ? inside(call.fdPath)
                      : call.name != "execve" && std::ranges::any_of(call.strings, inside);
}

TracedRun trace(const TracedCommand& command, const std::vector<std::string>& options) {
  const ScratchFolder scratch;
  const std::string log = scratch.path + "/trace";
  std::vector<std::string> arguments{"strace", "-qq", "-xx", "-y", "-s4194304", "-o", log};
  arguments.insert(arguments.end(), {"-e", "trace=%file,%desc", "-e", "signal=none"});
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());
  Variables variables = command.variables;
  variables["ASAN_OPTIONS"] += ":detect_leaks=0";  // The leak checker needs ptrace for itself.

  Process process(arguments, variables, command.folder);
  process.send(command.input);
  process.closeInput();
  TracedRun run{process.wait(), {}};

  std::map<std::string, int> counts;
  bool readAChild = false;
  const std::string text = readFile(log).value_or("");
  for (const auto line : split(text, '\n')) {
    if (!contains(line, " = ")) continue;
    Syscall call = parseSyscall(line);
    call.ordinal = ++counts[call.name];
    // A child's output comes in a varying number of pieces, so a later read cannot be found again.
    readAChild = readAChild || (call.name == "read" && call.fd > 0 && call.fdPath.starts_with("pipe:"));
    if (readAChild && call.name == "read") continue;
    if (touches(call, command.watched)) run.syscalls.push_back(std::move(call));
  }
  return run;
}

}  // namespace

std::string Syscall::description() const {
  return name + " #" + std::to_string(ordinal) + " on " + (fd >= 0 ? fdPath : strings.front());
}

bool canTrace() {
  const char* path = std::getenv("PATH");
  return runTraced({{"true"}, {{"PATH", path != nullptr ? path : "/usr/bin:/bin"}}, "/"}).status == 0;
}

TracedRun runTraced(const TracedCommand& command) {
  return trace(command, {});
}

void injectAtEachFileSyscall(const TracedCommand& command, InjectedFault fault,
                             const std::function<void(const TracedRun&)>& check,
                             const std::function<bool(const Syscall&)>& only) {
  const ScratchFolder scratch;
  const std::string saved = scratch.path + "/saved";
  mirror(command.watched, saved);
  const std::vector<Syscall> targets = runTraced(command).syscalls;
  ASSERT_FALSE(targets.empty()) << "the command never touched " << command.watched;

  const bool kill = fault == InjectedFault::Kill;
  for (const Syscall& target : targets) {
    if (only && !only(target)) continue;
    SCOPED_TRACE((kill ? "SIGKILL at " : "EIO at ") + target.description());
    mirror(saved, command.watched);
    const TracedRun run =
        trace(command, {"-e", "inject=" + target.name + (kill ? ":signal=KILL" : ":error=EIO") +
                                  ":when=" + std::to_string(target.ordinal)});
    const auto struck = [&target](const Syscall& call) {
      return call.name == target.name && call.ordinal == target.ordinal && call.result.value_or(-1) == -1;
    };
    ASSERT_TRUE(std::ranges::any_of(run.syscalls, struck)) << "the fault was not injected: " << run.err;
    ASSERT_EQ(run.status == 128 + SIGKILL, kill) << run.err;
    check(run);
    if (::testing::Test::HasFailure()) return;
  }
}

}  // namespace tacet::test
