#include "tests/faults/disk_model.h"

#include <algorithm>
#include <filesystem>

#include "config/text.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

namespace fs = std::filesystem;

bool hasFlag(const Syscall& call, std::string_view flag) {
  return std::ranges::any_of(call.arguments,
                             [flag](const std::string& text) { return contains(text, flag); });
}

}  // namespace

DiskImage readImage(const std::string& folder) {
  DiskImage image;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    image[entry.path()] = entry.is_directory() ? std::nullopt : readFile(entry.path());
  }
  return image;
}

void writeImage(const std::string& folder, const DiskImage& image) {
  fs::remove_all(folder);
  fs::create_directory(folder);
  for (const auto& [path, bytes] : image) {
    if (bytes) {
      writeText(path, *bytes);
    } else {
      fs::create_directory(path);
    }
  }
}

DiskModel::DiskModel(std::string folder) : folder_(std::move(folder)) {
  create(true);
}

void DiskModel::apply(const TracedRun& run) {
  for (const Syscall& call : run.syscalls) apply(call);
}

void DiskModel::apply(const Syscall& call) {
  if (call.result.value_or(-1) < 0) return;
  if (call.fd >= 0) {
    applyToDescriptor(call);
  } else {
    applyToPath(call);
  }
}

void DiskModel::applyToPath(const Syscall& call) {
  const std::string& path = call.strings.front();
  if (call.name.starts_with("open")) {
    Node* node = find(path);
    if (node == nullptr) node = entry(path) = create(false);
    if (hasFlag(call, "O_TRUNC")) node->cached.bytes.clear();
    descriptors_[static_cast<int>(*call.result)] = {.node = node, .appends = hasFlag(call, "O_APPEND")};
  } else if (call.name.starts_with("mkdir")) {
    entry(path) = create(true);
  } else if (call.name.starts_with("rename")) {
    entry(call.strings.back()) = unlink(path);
  } else if (call.name.starts_with("unlink") || call.name == "rmdir") {
    unlink(path);
  }
}

void DiskModel::applyToDescriptor(const Syscall& call) {
  Descriptor& open = descriptors_.at(call.fd);
  std::string& bytes = open.node->cached.bytes;
  if (call.name == "write") {
    if (open.appends) open.offset = bytes.size();
    bytes.replace(open.offset, *call.result, call.strings.front(), 0, *call.result);
    open.offset += *call.result;
  } else if (call.name == "lseek") {
    open.offset = *call.result;
  } else if (call.name == "fcntl" && hasFlag(call, "F_SETFL")) {
    open.appends = hasFlag(call, "O_APPEND");
  } else if (call.name == "ftruncate") {
    bytes.resize(std::stoul(call.arguments.at(1)));
  } else if (call.name == "fsync" || call.name == "fdatasync") {
    open.node->synced = open.node->cached;
  }
}

DiskModel::Node* DiskModel::find(const std::string& path) const {
  if (path == folder_) return nodes_.front().get();
  const auto& entries = find(parentOf(path))->cached.entries;
  const auto found = entries.find(std::string(lastPartOf(path)));
  return found == entries.end() ? nullptr : found->second;
}

DiskModel::Node*& DiskModel::entry(const std::string& path) const {
  return find(parentOf(path))->cached.entries[std::string(lastPartOf(path))];
}

DiskModel::Node* DiskModel::create(bool isFolder) {
  return nodes_.emplace_back(std::make_unique<Node>(Node{.isFolder = isFolder})).get();
}

DiskModel::Node* DiskModel::unlink(const std::string& path) const {
  return find(parentOf(path))->cached.entries.extract(std::string(lastPartOf(path))).mapped();
}

DiskImage DiskModel::cached() const {
  return image([](const Node* /*any*/) { return true; });
}

DiskImage DiskModel::synced() const {
  return image([](const Node* /*any*/) { return false; });
}

std::set<DiskImage> DiskModel::afterPowerCut() const {
  std::set<DiskImage> images{synced()};
  for (const auto& chosen : nodes_) {
    if (chosen->cached == chosen->synced) continue;
    images.insert(image([&chosen](const Node* node) { return node == chosen.get(); }));
    images.insert(image([&chosen](const Node* node) { return node != chosen.get(); }));
  }
  return images;
}

DiskImage DiskModel::image(const Keeps& keeps) const {
  DiskImage image;
  collect(*nodes_.front(), folder_, keeps, image);
  return image;
}

void DiskModel::collect(const Node& folder, const std::string& path, const Keeps& keeps, DiskImage& image) {
  const auto stateOf = [&keeps](const Node& node) -> const State& {
    return keeps(&node) ? node.cached : node.synced;
  };
  for (const auto& [name, node] : stateOf(folder).entries) {
    const std::string inner = path + "/" + name;
    image[inner] = node->isFolder ? std::nullopt : std::optional(stateOf(*node).bytes);
    collect(*node, inner, keeps, image);
  }
}

}  // namespace tacet::test
