#pragma once

// SQLite notices damage to its own structures, but returns a changed value as if it were sound. Under this
// file system each page of a database ends in a checksum, and reading one that does not match fails with
// SQLITE_CORRUPT. It catches accidents and other programs' writes, and stops no forger.

struct sqlite3;

namespace tacet {

/// The name to give `sqlite3_open_v2`.
const char* pageCheckingFileSystem();

/// Call it before the database is first used, or its pages get no room for the checksum.
void reserveChecksums(sqlite3* database);

/// Emptying a damaged database reads its pages too. This does nothing under another file system.
void checkPageReads(sqlite3* database, bool check);

}  // namespace tacet
