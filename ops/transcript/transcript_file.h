#pragma once

// A transcript's text, from a file that may be compressed.

#include <memory>
#include <string>

#include "store/file.h"

namespace tacet {

inline constexpr std::string_view kCompressedSuffix = ".zst";

/// The path that a file had before it was compressed, or else its own.
std::string_view uncompressedName(std::string_view path);

/// Reads forward in bounded memory. A file whose name ends in `kCompressedSuffix` is Zstandard, and offsets
/// count its text. Throws `Error` if the file is missing, or is compressed and damaged or past a limit.
class TranscriptFile {
 public:
  explicit TranscriptFile(const std::string& path, std::int64_t offset = 0);
  ~TranscriptFile();

  /// Up to `count` bytes, and 0 only at the end.
  std::size_t readInto(char* buffer, std::size_t count);

 private:
  class Decompressor;

  File file_;
  std::int64_t offset_;
  std::unique_ptr<Decompressor> decompressor_;
};

}  // namespace tacet
