#include "tests/support/run.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

namespace tacet::test {
namespace {

File scratchFile() {
  return {::memfd_create("output", MFD_CLOEXEC), "a child's output"};
}

}  // namespace

JsonDocument RunResult::json() const {
  if (auto document = JsonDocument::tryParse(out)) return *document;
  throw Error("not JSON, with status " + std::to_string(status) + ": " + out + err);
}

Process::Process(const std::vector<std::string>& arguments, const Variables& variables,
                 const std::string& folder)
    : input_(-1, ""), out_(scratchFile()), err_(scratchFile()) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throwSystemError("create", "a socket");
  input_ = File(ends[0], "a child's input");
  const File childEnd(ends[1], "");

  // env(1) sets the variables and then looks the program up in the new PATH.
  std::vector<std::string> words{"/usr/bin/env", "-i"};
  for (const auto& [name, value] : variables) words.emplace_back(name).append("=").append(value);
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();

  pid_ = ::fork();
  if (pid_ < 0) throwSystemError("start", arguments.front());
  if (pid_ > 0) return;
  ::dup2(childEnd.fd(), STDIN_FILENO);
  ::dup2(out_.fd(), STDOUT_FILENO);
  ::dup2(err_.fd(), STDERR_FILENO);
  if (::chdir(folder.c_str()) == 0) ::execv(pointers[0], pointers.data());
  ::_exit(127);
}

Process::Process(Process&& other) noexcept
    : pid_(std::exchange(other.pid_, 0)),
      input_(std::move(other.input_)),
      out_(std::move(other.out_)),
      err_(std::move(other.err_)) {}

Process::~Process() {
  if (pid_ <= 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Process::send(std::string_view input) {
  while (!input.empty()) {
    const ssize_t sent = ::send(input_.fd(), input.data(), input.size(), MSG_NOSIGNAL);
    if (sent < 0) return;
    input.remove_prefix(sent);
  }
}

void Process::closeInput() {
  input_ = File(-1, "");
}

RunResult Process::wait() {
  int status = 0;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out_.read(0, out_.size()),
          err_.read(0, err_.size())};
}

}  // namespace tacet::test
