#include "ops/team/in_place.h"

#include <unistd.h>

#include "store/timestamp.h"

namespace tacet {

void overwrite(const File& file, std::int64_t offset, std::string_view bytes) {
  if (::lseek(file.fd(), offset, SEEK_SET) < 0) throwSystemError("rewind", file.path());
  file.write(bytes);
}

void noteTimeIn(const std::string& path) {
  const std::string text = Timestamp::now().text() + "\n";
  const auto file = File::openToLock(path);
  if (file && file->size() == std::ssize(text)) return file->write(text);
  replaceFile(path, text, Durability::Unsynced);
}

}  // namespace tacet
