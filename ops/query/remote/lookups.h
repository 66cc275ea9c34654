#pragma once

// What a server does for a `RemoteStore`. Each lookup calls the function that forwarded it, under the key's
// scope. So a question that is made of these works with `--server` as it is, and a new lookup is a row in
// lookups.cpp and a line at the top of its function.

#include <functional>
#include <map>
#include <memory>

#include "ops/query/index/index.h"
#include "ops/query/remote/wire.h"

namespace tacet {

/// One request for a lookup, and its answer: a line of JSON for each item.
class LookupCall {
 public:
  /// The first two must outlive it. `index` is one that an earlier lookup of the same question released.
  LookupCall(const Settings& settings, Json arguments, std::unique_ptr<Index> index = nullptr)
      : settings_(settings), arguments_(arguments), index_(std::move(index)) {}

  const Settings& settings() const { return settings_; }
  Index& index();
  /// Null if it needed none.
  std::unique_ptr<Index> releaseIndex() { return std::move(index_); }

  /// Its default if it was not given.
  template <class T>
  T argument(std::string_view name) const {
    T value{};
    wire::Reader{arguments_}(name, value);
    return value;
  }
  // The arguments of these names. They throw for what is past a limit.
  Filter filter() const;
  Arguments::Given options() const;

  void give(const auto& item) {
    JsonWriter out;
    out.object([&] { wire::Writer{out}("item", item); });
    answer_.append(out.text()).push_back('\n');
  }
  void giveAll(const auto& items) {
    for (const auto& item : items) give(item);
  }
  std::string finish() { return std::move(answer_) + "{\"end\":true}\n"; }

  /// Whether a message names a file of the server's, which may be a machine's or a key's outside the scope.
  bool namesServersFiles(std::string_view text) const;
  /// Throws if what has been given does. For answers that can hold the text of an error.
  void requireNoServersFiles() const;

 private:
  const Settings& settings_;
  Json arguments_;
  std::unique_ptr<Index> index_;
  std::string answer_;
};

using Lookups = std::map<std::string, std::function<void(LookupCall&)>, std::less<>>;

/// Those of ops/query. The fronts have more.
Lookups queryLookups();

}  // namespace tacet
