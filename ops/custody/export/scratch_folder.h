#pragma once

#include <sys/types.h>

#include <string>

namespace tacet {

/// A private temporary folder that goes when this does, or when the process dies in any way: a child waits
/// to remove it. Make it before starting any thread.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  int lifeline_ = -1;  ///< The child acts when this is closed.
  pid_t remover_ = -1;
};

}  // namespace tacet
