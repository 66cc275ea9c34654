#include "ops/cli/given_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "ops/text/errors.h"
#include "store/hex.h"

namespace tacet {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kChunkBytes = 64 << 10;

[[noreturn]] void throwUsage(std::string_view operation, const std::string& path) {
  const char* cause = std::strerror(errno);
  throw usageError("cannot " + std::string(operation) + " " + path + ": " + cause);
}

File openGiven(const std::string& path, int flags, int standard, const std::string& name) {
  const int fd =
      path == "-" ? ::fcntl(standard, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), flags | O_CLOEXEC, 0600);
  if (fd < 0) throwUsage("open", name);
  return {fd, name};
}

}  // namespace

std::string readGivenFile(const std::string& path, std::size_t limit) {
  const File file = openGiven(path, O_RDONLY, STDIN_FILENO, path);
  const auto require = [&](std::size_t size) {
    if (size <= limit) return;
    throw usageError((path == "-" ? "the input" : path) + " is longer than " + std::to_string(limit) +
                     " bytes");
  };
  require(file.size());
  std::string text;
  std::string chunk(kChunkBytes, '\0');
  while (const ssize_t got = ::read(file.fd(), chunk.data(), chunk.size())) {
    if (got < 0 && errno != EINTR) throwUsage("read", path);
    if (got > 0) text.append(chunk, 0, got);
    require(text.size());
  }
  return text;
}

OutputFile::OutputFile(const std::string& path, const Layout& layout) : path_(path) {
  if (path.empty()) throw usageError("-o needs a file's name, or - for the standard output");
  if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
    file_ = openGiven(path, O_WRONLY, STDOUT_FILENO, path);
    return;
  }
  path_ = fs::weakly_canonical(fs::absolute(path));
  if (path_.starts_with(fs::weakly_canonical(layout.root()).string() + "/")) {
    throw usageError(path + " is inside the store; write it somewhere else");
  }
  const std::string draft = path_ + "." + randomHex(4) + ".tmp";
  file_ = openGiven(draft, O_WRONLY | O_CREAT | O_EXCL, STDOUT_FILENO, path);
  draft_ = draft;
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  buffer_.append(bytes);
  bytes_ += std::ssize(bytes);
  if (buffer_.size() < kChunkBytes) return;
  file_->write(buffer_);
  buffer_.clear();
}

void OutputFile::writeLine(std::string_view line) {
  write(line);
  write("\n");
}

void OutputFile::commit() {
  file_->write(buffer_);
  if (draft_.empty()) return;
  file_->sync();
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) throwSystemError("replace", path_);
  draft_.clear();
}

}  // namespace tacet
