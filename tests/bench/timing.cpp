#include "tests/bench/timing.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <random>

#include "store/error.h"
#include "store/file.h"

namespace tacet::bench {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

void sendAll(const File& socket, std::string_view input) {
  while (!input.empty()) {
    const ssize_t sent = ::send(socket.fd(), input.data(), input.size(), MSG_NOSIGNAL);
    if (sent < 0) break;
    input.remove_prefix(sent);
  }
  ::shutdown(socket.fd(), SHUT_WR);
}

Timing summarise(std::vector<double> samples) {
  std::ranges::sort(samples);
  return {samples[samples.size() / 2], samples[samples.size() * 95 / 100]};
}

}  // namespace

Execution execute(const Command& command) {
  std::vector<std::string> words = command.arguments;
  std::vector<std::string> variables;
  for (const auto& [name, value] : command.variables) variables.push_back(name + "=" + value);
  const auto arguments = pointersTo(words);
  const auto environment = pointersTo(variables);

  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throwSystemError("create", "a socket");
  const File input(ends[0], "a child's input");
  File childEnd(ends[1], "");
  const File out(::memfd_create("output", MFD_CLOEXEC), "a child's output");
  const File err(::memfd_create("errors", MFD_CLOEXEC), "a child's errors");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, childEnd.fd(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.fd(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.fd(), STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());

  const auto started = std::chrono::steady_clock::now();
  pid_t pid = 0;
  const int refusal =
      ::posix_spawnp(&pid, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  errno = refusal;
  if (refusal != 0) throwSystemError("start", words.front());
  childEnd = File(-1, "");
  sendAll(input, command.input);
  int status = 0;
  ::waitpid(pid, &status, 0);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - started;

  if (status != 0) throw Error(words.front() + " failed: " + err.read(0, err.size()));
  return {taken.count(), out.read(0, out.size())};
}

std::map<std::string, Timing> interleave(const std::vector<Contender>& contenders, int rounds) {
  std::vector<std::vector<double>> samples(contenders.size());
  std::vector<std::size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random;
  ::sync();  // The set-up's dirty pages would otherwise be written during the first rounds.
  for (int round = 0; round <= rounds; ++round) {
    for (const std::size_t i : order) {
      const double milliseconds = contenders[i].measure(round);
      if (round > 0) samples[i].push_back(milliseconds);
    }
    std::ranges::shuffle(order, random);
  }
  std::map<std::string, Timing> timings;
  for (const std::size_t i : order) timings[contenders[i].name] = summarise(samples[i]);
  return timings;
}

}  // namespace tacet::bench
