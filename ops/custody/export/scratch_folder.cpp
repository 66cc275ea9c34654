#include "ops/custody/export/scratch_folder.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "store/file.h"

namespace tacet {
namespace {

[[noreturn]] void removeOnceClosed(int lifeline, const std::string& path) {
  // Out of the terminal's reach, which interrupts a whole process group.
  ::setsid();
  char byte = 0;
  while (::read(lifeline, &byte, 1) < 0 && errno == EINTR) continue;
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
  ::_exit(0);
}

}  // namespace

ScratchFolder::ScratchFolder() : path_(std::filesystem::temp_directory_path() / "tacet-XXXXXX") {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0 || ::mkdtemp(path_.data()) == nullptr) throwSystemError("create", path_);
  remover_ = ::fork();
  if (remover_ < 0) {
    ::rmdir(path_.c_str());
    throwSystemError("start a process to remove", path_);
  }
  if (remover_ == 0) {
    ::close(ends[1]);
    removeOnceClosed(ends[0], path_);
  }
  ::close(ends[0]);
  lifeline_ = ends[1];
  ::fcntl(lifeline_, F_SETFD, FD_CLOEXEC);
}

ScratchFolder::~ScratchFolder() {
  ::close(lifeline_);
  while (::waitpid(remover_, nullptr, 0) < 0 && errno == EINTR) continue;
}

}  // namespace tacet
