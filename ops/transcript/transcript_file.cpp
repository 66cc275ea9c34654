#include "ops/transcript/transcript_file.h"

#include <zstd.h>

#include <algorithm>
#include <vector>

#include "store/error.h"

namespace tacet {
namespace {

/// A few kilobytes can unpack to terabytes, or ask for gigabytes of memory.
constexpr std::int64_t kMostUnpackedBytes = std::int64_t{4} << 30;
constexpr int kLargestWindowLog = 27;

File openTranscript(const std::string& path) {
  auto file = File::openToRead(path);
  if (!file) throw Error("cannot read " + path + ": there is no such file", Error::Failure::Io);
  return std::move(*file);
}

}  // namespace

class TranscriptFile::Decompressor {
 public:
  explicit Decompressor(const File& file) : file_(file) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kLargestWindowLog);
  }

  /// There is no seeking in a compressed file, so the text before `offset` is unpacked and dropped.
  std::size_t readInto(std::int64_t offset, char* buffer, std::size_t count) {
    while (unpacked_ < offset) {
      if (unpack({buffer, std::min(count, static_cast<std::size_t>(offset - unpacked_)), 0}) == 0) return 0;
    }
    return unpack({buffer, count, 0});
  }

 private:
  std::size_t unpack(ZSTD_outBuffer out) {
    while (out.pos == 0) {
      if (in_.pos == in_.size) {
        in_ = {packed_.data(), file_.readInto(fileOffset_, packed_.data(), packed_.size()), 0};
        fileOffset_ += static_cast<std::int64_t>(in_.size);
      }
      if (in_.size == 0 && betweenFrames_) return 0;
      const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in_);
      if (ZSTD_isError(status) != 0) refuse(std::string("Zstandard says: ") + ZSTD_getErrorName(status));
      betweenFrames_ = status == 0;
      if (in_.size == 0 && out.pos == 0 && !betweenFrames_) refuse("its compressed data is cut short");
    }
    unpacked_ += static_cast<std::int64_t>(out.pos);
    if (unpacked_ > kMostUnpackedBytes) refuse("it unpacks to more than 4 GiB");
    return out.pos;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error("cannot read " + file_.path() + ": " + cause, Error::Failure::Damage);
  }

  const File& file_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::vector<char> packed_ = std::vector<char>(ZSTD_DStreamInSize());
  ZSTD_inBuffer in_{};
  std::int64_t fileOffset_ = 0;
  std::int64_t unpacked_ = 0;
  bool betweenFrames_ = true;
};

std::string_view uncompressedName(std::string_view path) {
  if (path.ends_with(kCompressedSuffix)) path.remove_suffix(kCompressedSuffix.size());
  return path;
}

TranscriptFile::TranscriptFile(const std::string& path, std::int64_t offset)
    : file_(openTranscript(path)), offset_(offset) {
  if (path.ends_with(kCompressedSuffix)) decompressor_ = std::make_unique<Decompressor>(file_);
}

TranscriptFile::~TranscriptFile() = default;

std::size_t TranscriptFile::readInto(char* buffer, std::size_t count) {
  const std::size_t got = decompressor_ ? decompressor_->readInto(offset_, buffer, count)
                                        : file_.readInto(offset_, buffer, count);
  offset_ += static_cast<std::int64_t>(got);
  return got;
}

}  // namespace tacet
