#include "ops/sql/page_checks.h"

#include <sqlite3.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tacet {
namespace {

using Checksum = std::uint64_t;

constexpr int kSmallestPage = 512;  ///< Shorter reads are of the file's header.
constexpr int kCheckReadsControl = 0x74636b;

/// Follows the default file system's own state of an open file.
struct CheckedFile {
  const sqlite3_io_methods* plain;
  sqlite3_io_methods methods;
  bool checksReads;
};

sqlite3_vfs* plainFileSystem() {
  static sqlite3_vfs* const found = sqlite3_vfs_find(nullptr);
  return found;
}

int plainFileBytes() {
  constexpr int kAlignment = alignof(CheckedFile);
  return (plainFileSystem()->szOsFile + kAlignment - 1) / kAlignment * kAlignment;
}

CheckedFile& checkedPartOf(sqlite3_file* file) {
  return *reinterpret_cast<CheckedFile*>(reinterpret_cast<char*>(file) + plainFileBytes());
}

/// Of the page's place too, so that one which was moved does not match.
Checksum checksumOf(std::string_view page, sqlite3_int64 offset) {
  page.remove_suffix(sizeof(Checksum));
  return std::hash<std::string_view>()(page) ^ static_cast<Checksum>(offset);
}

int readPage(sqlite3_file* file, void* buffer, int bytes, sqlite3_int64 offset) {
  const CheckedFile& checked = checkedPartOf(file);
  const int status = checked.plain->xRead(file, buffer, bytes, offset);
  const bool filled = status == SQLITE_OK || status == SQLITE_IOERR_SHORT_READ;
  if (!filled || bytes < kSmallestPage || !checked.checksReads) return status;
  const std::string_view page(static_cast<const char*>(buffer), bytes);
  const Checksum sum = checksumOf(page, offset);
  return std::memcmp(&page[bytes - sizeof sum], &sum, sizeof sum) == 0 ? status : SQLITE_CORRUPT;
}

int writePage(sqlite3_file* file, const void* buffer, int bytes, sqlite3_int64 offset) {
  const sqlite3_io_methods* plain = checkedPartOf(file).plain;
  if (bytes < kSmallestPage) return plain->xWrite(file, buffer, bytes, offset);
  // The reserved bytes belong to the file system, so they are filled in place, as SQLite's own cksumvfs does.
  char* page = const_cast<char*>(static_cast<const char*>(buffer));
  const Checksum sum = checksumOf({page, static_cast<std::size_t>(bytes)}, offset);
  std::memcpy(&page[bytes - sizeof sum], &sum, sizeof sum);
  return plain->xWrite(file, page, bytes, offset);
}

int controlFile(sqlite3_file* file, int operation, void* argument) {
  CheckedFile& checked = checkedPartOf(file);
  if (operation != kCheckReadsControl) return checked.plain->xFileControl(file, operation, argument);
  checked.checksReads = *static_cast<bool*>(argument);
  return SQLITE_OK;
}

int openChecked(sqlite3_vfs* /*self*/, const char* name, sqlite3_file* file, int flags, int* openedAs) {
  const int status = plainFileSystem()->xOpen(plainFileSystem(), name, file, flags, openedAs);
  if (status != SQLITE_OK || (flags & SQLITE_OPEN_MAIN_DB) == 0) return status;
  CheckedFile& checked = checkedPartOf(file) = {file->pMethods, *file->pMethods, true};
  checked.methods.iVersion = 1;  // A mapped file would not be read through here.
  checked.methods.xRead = readPage;
  checked.methods.xWrite = writePage;
  checked.methods.xFileControl = controlFile;
  file->pMethods = &checked.methods;
  return status;
}

}  // namespace

const char* pageCheckingFileSystem() {
  static sqlite3_vfs system = *plainFileSystem();
  static const char* const name = [] {
    system.zName = "tacet-page-checks";
    system.szOsFile = plainFileBytes() + static_cast<int>(sizeof(CheckedFile));
    system.xOpen = openChecked;
    sqlite3_vfs_register(&system, 0);
    return system.zName;
  }();
  return name;
}

void reserveChecksums(sqlite3* database) {
  // Larger pages make a large index sooner. This comes first, since it clears the reserve.
  sqlite3_exec(database, "PRAGMA page_size = 16384", nullptr, nullptr, nullptr);
  int bytes = sizeof(Checksum);
  sqlite3_file_control(database, "main", SQLITE_FCNTL_RESERVE_BYTES, &bytes);
}

void checkPageReads(sqlite3* database, bool check) {
  sqlite3_file_control(database, "main", kCheckReadsControl, &check);
}

}  // namespace tacet
