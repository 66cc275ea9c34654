#include "hook/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "config/settings.h"
#include "store/file.h"
#include "store/platform.h"

namespace tacet {
namespace {

constexpr int kNotStarted = 127;

struct Pipe {
  File reader;
  File writer;
};

Pipe makePipe() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throwSystemError("create", "a pipe");
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return {File(ends[0], "a pipe"), File(ends[1], "a pipe")};
}

void closeNow(File& file) {
  file = File(-1, "");
}

std::vector<char*> pointersTo(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

class Spawner {
 public:
  Spawner() {
    posix_spawn_file_actions_init(&actions_);
    posix_spawnattr_init(&attributes_);
  }
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  void give(int fd, int as) {
    posix_spawn_file_actions_adddup2(&actions_, fd, as);
    highest_ = std::max(highest_, as);
  }
  void giveNull(int as) { posix_spawn_file_actions_addopen(&actions_, as, "/dev/null", O_RDWR, 0); }

  /// Returns 0 and sets `errno` if it could not be started.
  pid_t spawn(const ProgramCall& call, int flags) {
    posix_spawnattr_setflags(&attributes_,
                             static_cast<short>(flags | closeOthersOnSpawn(actions_, highest_ + 1)));
    const auto arguments = pointersTo(call.arguments);
    pid_t pid = 0;
    errno = posix_spawnp(&pid, arguments[0], &actions_, &attributes_, arguments.data(),
                         pointersTo(call.environment).data());
    return errno == 0 ? pid : 0;
  }

 private:
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
  int highest_ = STDERR_FILENO;
};

/// A process in a group of its own, which is killed unless it was waited for.
class Child {
 public:
  Child(const ProgramCall& call, int input, int output) {
    Spawner spawner;
    spawner.give(input, STDIN_FILENO);
    spawner.give(output, STDOUT_FILENO);
    spawner.giveNull(STDERR_FILENO);
    pid_ = spawner.spawn(call, POSIX_SPAWN_SETPGROUP);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Not waited for: a process stuck on a dead network mount would hold the hook too.
  ~Child() {
    if (pid_ != 0) ::kill(-pid_, SIGKILL);
  }

  int wait() {
    int status = 0;
    if (pid_ == 0) return kNotStarted;
    while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    pid_ = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

 private:
  pid_t pid_ = 0;
};

}  // namespace

std::vector<std::string> inheritedVariables(const std::vector<std::string>& names) {
  std::vector<std::string> variables;
  for (const std::string& name : names) {
    if (const auto value = processVariable(name)) variables.push_back(name + "=" + *value);
  }
  return variables;
}

std::optional<int> runProgram(const ProgramCall& call, std::string_view input,
                              const std::function<void(std::string_view)>& onOutput,
                              std::chrono::steady_clock::time_point deadline) {
  // The read end of its input stays open here, so that a child that exits early raises no SIGPIPE.
  Pipe in = makePipe();
  Pipe out = makePipe();
  Child child(call, in.reader.fd(), out.writer.fd());
  closeNow(out.writer);
  ::fcntl(in.writer.fd(), F_SETFL, O_NONBLOCK);

  std::array<char, 65536> buffer{};
  while (true) {
    if (input.empty()) closeNow(in.writer);
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return std::nullopt;
    std::array<pollfd, 2> waits{{{out.reader.fd(), POLLIN, 0}, {in.writer.fd(), POLLOUT, 0}}};
    if (::poll(waits.data(), waits.size(), static_cast<int>(left.count())) <= 0) continue;
    if (waits[1].revents != 0) {
      input.remove_prefix(std::max<ssize_t>(0, ::write(in.writer.fd(), input.data(), input.size())));
    }
    if (waits[0].revents == 0) continue;
    const ssize_t got = ::read(out.reader.fd(), buffer.data(), buffer.size());
    if (got == 0) return child.wait();
    if (got < 0 && errno != EINTR) throwSystemError("read", "a pipe");
    if (got > 0) onOutput({buffer.data(), static_cast<std::size_t>(got)});
  }
}

void startDetached(const ProgramCall& call, int fd, int as) {
  Spawner spawner;
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) spawner.giveNull(standard);
  spawner.give(fd, as);
  if (spawner.spawn(call, POSIX_SPAWN_SETSID) == 0) throwSystemError("start", call.arguments.front());
}

}  // namespace tacet
