#include "ops/ui/dashboard.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include <filesystem>

#include "hook/recorder.h"
#include "ops/graphql/endpoint.h"
#include "ops/text/diagnostics.h"
#include "ops/ui/assets.h"
#include "ops/ui/view/parts.h"
#include "store/error.h"
#include "store/keys.h"
#include "store/platform.h"

namespace tacet {
namespace {

constexpr const char* kHtml = "text/html; charset=utf-8";

/// Changes with any file that a page shows, and each minute, since pages go by the clock too.
std::string revisionOf(const Layout& layout) {
  Sha256 state;
  state.add(std::to_string(Timestamp::now().ms / 60'000));
  std::error_code ignored;
  for (std::filesystem::recursive_directory_iterator entry(layout.root(), ignored); entry != end(entry);
       entry.increment(ignored)) {
    const std::string& path = entry->path().native();
    if (path == layout.cache() || path == layout.keys() || path == layout.runs()) {
      entry.disable_recursion_pending();
    } else if (struct stat status{}; ::stat(path.c_str(), &status) == 0) {
      state.add(path + std::to_string(status.st_size) + ":" + std::to_string(changedNanoseconds(status)));
    }
  }
  return '"' + state.finish().text().substr(0, 16) + '"';
}

/// The id in `/runs/<id>/events`.
std::optional<std::string_view> runIn(std::string_view route) {
  constexpr std::string_view kStart = "/runs/";
  constexpr std::string_view kEnd = "/events";
  if (!route.starts_with(kStart) || !route.substr(kStart.size()).ends_with(kEnd)) return std::nullopt;
  return route.substr(kStart.size(), route.size() - kStart.size() - kEnd.size());
}

}  // namespace

Dashboard::Dashboard(const Settings& settings, DashboardOptions options)
    : settings_(settings),
      options_(std::move(options)),
      guard_(options_.token, options_.traceOrigin),
      traces_(settings) {}

WebServer::Handlers Dashboard::handlers() {
  return {.screen = [this](const WebRequest& request) -> std::optional<WebReply> {
            auto reply = screen(request);
            return reply ? guard_.secured(request, std::move(*reply)) : reply;
          },
          .answer = [this](WebRequest& request) { return guard_.secured(request, answer(request)); },
          .oversized =
              [this](const WebRequest& request, std::size_t bytes) {
                if (DashboardGuard::routeOf(request) == "/hook")
                  record({.bytes = static_cast<Count>(bytes), .fault = GapReason::InputTooLarge});
              }};
}

std::optional<WebReply> Dashboard::screen(const WebRequest& request) const {
  if (auto refusal = guard_.refusal(request)) return refusal;
  if (request.method == "OPTIONS") return WebReply{204};
  const std::string_view route = DashboardGuard::routeOf(request);
  if (route == "/hook" && !options_.acceptsHooks) {
    return WebReply::refusal(404, "hooks_not_accepted", "start `tacet ui` with --accept-hooks");
  }
  const std::string method = route == "/hook" || route == "/graphql" ? "POST" : "GET";
  if (request.method == method || (request.method == "HEAD" && method == "GET")) return std::nullopt;
  WebReply reply = WebReply::refusal(405, "wrong_method", "use " + method);
  reply.headers["Allow"] = method;
  return reply;
}

WebReply Dashboard::answer(WebRequest& request) {
  const std::string_view route = DashboardGuard::routeOf(request);
  if (route == "/hook") {
    const Count bytes = std::ssize(request.body);
    return record({std::move(request.body), bytes});
  }
  const std::shared_lock working(children_);
  if (route == "/") return render(overviewPage, request);
  if (route == "/sessions") return render(sessionsPage, request);
  if (route == "/session") return render(sessionPage, request);
  if (route == "/findings") return render(findingsPage, request);
  if (route == "/verdict") return render(verdictPage, request);
  if (route == "/spool") return render(spoolPage, request);
  if (route == "/style.css") return {200, std::string(kStyleSheet), "text/css; charset=utf-8"};
  if (route == "/live.js") return {200, std::string(kLiveScript), "text/javascript; charset=utf-8"};
  if (route == "/icon.svg") return {200, std::string(kIcon), "image/svg+xml"};
  if (route == "/graphql") return answerGraphql(settings_, options_.content, request.body);
  if (route == "/runs") return traces_.list();
  if (const auto run = runIn(route)) return traces_.events(*run, request.header("last-event-id"));
  return WebReply::refusal(404, "not_found", "there is nothing at this address");
}

WebReply Dashboard::render(PageMaker make, const WebRequest& request) {
  const Layout layout(settings_.dir);
  // Taken first, so that a change during the work is not missed.
  const std::string revision = revisionOf(layout);
  WebReply reply{304, "", kHtml, {{"ETag", revision}}};
  if (request.header("if-none-match") == revision) return reply;

  WebPage page;
  try {
    const std::lock_guard lock(indexMutex_);
    if (index_) {
      index_->catchUp();
    } else {
      index_.emplace(layout);
    }
    LocalNames names(knownLinkKeys(layout, settings_), ".", &*index_);
    page = make({settings_, request, *index_, names, People::of(settings_)});
    reply.status = 200;
  } catch (const Error& error) {
    page = {"Cannot be shown", "",
            heading("This cannot be shown", {}) += callout(prose(error.what()), Tone::Bad)};
    reply.status = error.kind() == Error::Kind::Usage ? 400 : make == sessionPage ? 404 : 500;
  }
  reply.body = documentOf(page, guard_.base(), revision).markup();
  return reply;
}

WebReply Dashboard::record(Input input) {
  // The hook leaves its workers to init. This process outlives them, and must collect them itself.
  if (const std::unique_lock alone(children_, std::try_to_lock); alone) {
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
  const std::shared_lock working(children_);
  const RecordingReport recording = recordInput(std::move(input), settings_, "");
  for (const std::string& warning : recording.warnings) printError(warning);
  if (!recording.inputProblem.empty())
    return WebReply::refusal(400, "bad_payload", recording.inputProblem + "; a gap was recorded");
  return {200, jsonObject([&](JsonWriter& out) {
            if (!recording.notice.empty()) out.field("systemMessage", recording.notice);
          })};
}

}  // namespace tacet
