#pragma once

// A team's server, asked with a read key in the place of a store on this machine. A question that needs the
// reader's clone runs here as it always does, and only the lookups under it go to the server: see lookups.h.
// Nothing that comes back is written down.

#include <atomic>
#include <functional>
#include <mutex>

#include "ops/query/remote/wire.h"
#include "spool/send/http.h"
#include "store/digests.h"

namespace tacet {

inline constexpr std::string_view kReadPath = "/api/read";
inline constexpr std::string_view kLookupAnswerType = "application/x-ndjson";

/// While one lives, all of ops/query in this process asks it. Any thread may use it.
class RemoteStore {
 public:
  /// `question` is the command's name, for the server's log. Throws unless the server accepts the read key.
  RemoteStore(const Settings& settings, std::string_view url, std::string question);
  RemoteStore(const RemoteStore&) = delete;
  RemoteStore& operator=(const RemoteStore&) = delete;
  ~RemoteStore();

  /// Null if there is none.
  static RemoteStore* current();
  /// Points the settings at a folder that cannot exist, so that no local evidence gets into an answer.
  static void leaveOutLocalStore(Settings& settings);

  const std::vector<LinkKey>& linkKeys() const { return linkKeys_; }
  /// Otherwise the key reads only some people, and "nobody" means none of them.
  bool readsWholeTenant() const { return wholeTenant_; }

  /// Has the next lookup see all that the server holds by then. Until this is called again, it may answer
  /// from that state.
  void catchUp() { ++catchUps_; }

  /// `arguments` are names and values by turns. Throws what the lookup threw on the server.
  template <class Items>
  Items list(std::string_view lookup, const auto&... arguments) {
    JsonWriter given;
    given.object([&] { writeArguments({given}, arguments...); });
    Items items;
    ask(lookup, given.text(), [&items](Json item) {
      typename Items::value_type one{};
      wire::read(item, one);
      items.insert(items.end(), std::move(one));
    });
    return items;
  }

  template <class T>
  T one(std::string_view lookup, const auto&... arguments) {
    auto items = list<std::vector<T>>(lookup, arguments...);
    return wire::understood(items.size() == 1 ? std::optional<T>(std::move(items.front())) : std::nullopt);
  }

 private:
  static void writeArguments(wire::Writer /*each*/) {}
  static void writeArguments(wire::Writer each, std::string_view name, const auto& value,
                             const auto&... rest) {
    writeArguments(each(name, value), rest...);
  }

  void ask(std::string_view lookup, const std::string& arguments, const std::function<void(Json)>& take);
  HttpResponse post(const HttpRequest& request);

  TargetSettings server_;
  std::string question_;
  const std::string name_;  ///< Random.
  std::atomic<std::int64_t> catchUps_ = 0;
  std::mutex posting_;
  std::optional<HttpClient> client_;
  std::vector<LinkKey> linkKeys_;
  bool wholeTenant_ = false;
};

}  // namespace tacet
