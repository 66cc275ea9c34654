#pragma once

// Records digest a file as it was on disk, and git may store it otherwise. These find the one from the other.

#include "ops/query/coverage/commit_diff.h"

namespace tacet {

struct UnconvertedForms {
  std::optional<Hash> withCrlf;   ///< Of a text blob, with CRLF for each bare LF.
  std::optional<Hash> largeFile;  ///< Of the content that a Git LFS pointer stands for.
};

UnconvertedForms unconvertedForms(const Git& git, const std::string& blob);

/// Whether attributes or `core.autocrlf` make git store this path with LF.
bool normalisesLineEnds(const Git& git, const std::string& path);

/// Whether git, with its filters, would store the worktree's file as this blob.
bool wouldBeStoredAs(const Git& git, const std::string& path, const std::string& blob);

}  // namespace tacet
