#pragma once

// Files that a person names, to be read or written. `-` is the standard input or output, and a pipe will do.

#include <optional>
#include <string>
#include <string_view>

#include "store/file.h"
#include "store/layout.h"

namespace tacet {

/// Twice the largest payload that a hook takes in.
inline constexpr std::size_t kMaxGivenTextBytes = 128 << 20;

/// Throws a usage error if it is missing or longer than `limit`.
std::string readGivenFile(const std::string& path, std::size_t limit);

/// Appears whole, at `commit`, or not at all.
class OutputFile {
 public:
  /// Throws a usage error for a path inside the store.
  OutputFile(const std::string& path, const Layout& layout);
  OutputFile(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void writeLine(std::string_view line);
  std::int64_t bytesWritten() const { return bytes_; }
  void commit();

 private:
  std::string path_;
  std::string draft_;  ///< Empty for a pipe or a device, which is written as it comes.
  std::optional<File> file_;
  std::string buffer_;
  std::int64_t bytes_ = 0;
};

}  // namespace tacet
