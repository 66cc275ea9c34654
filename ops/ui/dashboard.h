#pragma once

// What `tacet ui` answers.

#include <map>
#include <mutex>
#include <shared_mutex>

#include "hook/input.h"
#include "ops/query/sign_in.h"
#include "ops/query/store_access.h"
#include "ops/ui/guard.h"
#include "ops/ui/pages.h"
#include "ops/ui/trace_server.h"

namespace tacet {

struct DashboardOptions {
  std::string token;
  std::string traceOrigin;
  bool acceptsHooks = false;
  ContentAccess content = ContentAccess::Withheld;
  /// Behind a proxy, each request is answered within the scope of its user.
  TokenHolder holder = TokenHolder::Browser;
  std::optional<Identifier> tenant;  ///< Whose people alone may sign in.
};

/// For many threads. It must outlive the server that is given its handlers.
class Dashboard {
 public:
  Dashboard(const Settings& settings, DashboardOptions options);

  WebServer::Handlers handlers();
  std::string base() const { return guard_.base(); }

 private:
  using PageMaker = WebPage (*)(const PageRequest&);

  std::optional<WebReply> screen(const WebRequest& request) const;
  WebReply answer(WebRequest& request);
  WebReply answerSignedIn(const WebRequest& request);
  /// `visitor` is null for whoever holds the token.
  WebReply read(const WebRequest& request, const SignedIn* visitor);
  WebReply render(PageMaker make, const WebRequest& request, const SignedIn* visitor);
  // These two must be called under `indexMutex_`, in this order.
  /// Catches the index up, and names the state of all that a page shows.
  std::string revision(const Settings& settings);
  WebPage pageFor(PageMaker make, const WebRequest& request, const Settings& settings, unsigned& status);
  WebReply record(Input input);

  const Settings settings_;  ///< At the start. Pages read them anew.
  const DashboardOptions options_;
  const DashboardGuard guard_;
  TraceServer traces_;
  std::mutex indexMutex_;
  std::optional<Index> index_;
  StoreFigures figures_;  ///< Under `indexMutex_`.
  StoreChecker checker_;
  /// A visitor's ETag is a digest of their page, since the store's revision would tell when others work.
  /// These are the last tags given, by a digest of visitor and address. Under `indexMutex_`.
  struct GivenTag {
    std::string revision;
    std::string tag;
  };
  std::map<std::string, GivenTag> tags_;
  /// Shared by whoever may have a child process to wait for.
  std::shared_mutex children_;
};

}  // namespace tacet
