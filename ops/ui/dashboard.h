#pragma once

// What `tacet ui` answers.

#include <mutex>
#include <shared_mutex>

#include "hook/input.h"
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
  WebReply render(PageMaker make, const WebRequest& request);
  WebReply record(Input input);

  const Settings settings_;
  const DashboardOptions options_;
  const DashboardGuard guard_;
  TraceServer traces_;
  std::mutex indexMutex_;
  std::optional<Index> index_;
  /// Shared by whoever may have a child process to wait for.
  std::shared_mutex children_;
};

}  // namespace tacet
