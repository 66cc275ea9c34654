#pragma once

// A SIGKILL leaves the page cache alone, so it cannot reveal a missing sync. This model follows a real
// program's syscalls, and promises only what POSIX does: a file's bytes are safe once the file is synced, and
// a name once its folder is.

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/support/fault_injection.h"

namespace tacet::test {

/// Each path with its bytes, or with nothing if it is a folder.
using DiskImage = std::map<std::string, std::optional<std::string>>;

DiskImage readImage(const std::string& folder);
/// Replaces everything inside `folder`.
void writeImage(const std::string& folder, const DiskImage& image);

class DiskModel {
 public:
  /// Starts from an empty folder whose own name is safe.
  explicit DiskModel(std::string folder);

  void apply(const Syscall& call);
  void apply(const TracedRun& run);

  /// What a reader sees now.
  DiskImage cached() const;
  /// What is left if a power cut takes everything that it may.
  DiskImage synced() const;
  /// That image, and those in which any one unsynced file or folder is the only one kept, or the only one
  /// lost.
  std::set<DiskImage> afterPowerCut() const;

 private:
  struct Node;
  struct State {
    std::string bytes;
    std::map<std::string, Node*> entries;
    bool operator==(const State&) const = default;
  };
  struct Node {
    bool isFolder = false;
    State cached;
    State synced;
  };
  struct Descriptor {
    Node* node = nullptr;
    std::size_t offset = 0;
    bool appends = false;
  };
  using Keeps = std::function<bool(const Node*)>;

  void applyToPath(const Syscall& call);
  void applyToDescriptor(const Syscall& call);
  Node* find(const std::string& path) const;
  Node*& entry(const std::string& path) const;
  Node* create(bool isFolder);
  Node* unlink(const std::string& path) const;
  DiskImage image(const Keeps& keeps) const;
  static void collect(const Node& folder, const std::string& path, const Keeps& keeps, DiskImage& image);

  std::string folder_;
  std::vector<std::unique_ptr<Node>> nodes_;  ///< The first is `folder_`.
  std::map<int, Descriptor> descriptors_;
};

}  // namespace tacet::test
