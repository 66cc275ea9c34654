#include "ops/ui/dashboard.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include <filesystem>
#include <utility>

#include "config/text.h"
#include "hook/recorder.h"
#include "ops/graphql/endpoint.h"
#include "ops/query/remote/lookups.h"
#include "ops/query/scope.h"
#include "ops/text/diagnostics.h"
#include "ops/ui/assets.h"
#include "ops/ui/view/parts.h"
#include "store/error.h"
#include "store/keys.h"
#include "store/platform.h"

namespace tacet {
namespace {

constexpr const char* kHtml = "text/html; charset=utf-8";
constexpr std::size_t kMostTags = 10'000;

std::string tagOf(const Hash& digest) {
  return '"' + digest.text().substr(0, 16) + '"';
}

/// Who asks for which page.
std::string viewOf(const WebRequest& request, const SignedIn* visitor) {
  std::string view = urlEncoded(DashboardGuard::userOf(request)) + " " + urlEncoded(request.path);
  for (const auto& [name, value] : request.query) view += " " + urlEncoded(name) + "=" + urlEncoded(value);
  return sha256(view + "\n" + (visitor != nullptr ? visitor->description : "")).text();
}

WebPage failurePage(const std::string& cause) {
  return {"Cannot be shown", "", heading("This cannot be shown", {}) += callout(prose(cause), Tone::Bad)};
}

/// As they are now, for the store that the dashboard was started on.
Settings presentSettings(const Settings& atStart) {
  Settings settings = loadSettings();
  settings.dir = atStart.dir;
  return settings;
}

/// Null if the route is no page.
decltype(&overviewPage) pageAt(std::string_view route) {
  if (route == "/") return overviewPage;
  if (route == "/sessions") return sessionsPage;
  if (route == "/session") return sessionPage;
  if (route == "/acts") return actsPage;
  if (route == "/fleet") return fleetPage;
  if (route == "/findings") return findingsPage;
  if (route == "/verdict") return verdictPage;
  return route == "/spool" ? spoolPage : nullptr;
}

/// Changes with any file that a page shows or goes by, and each minute, since pages go by the clock too. In a
/// large store it leaves the logs to the index, and goes by the folders that hold a file for each.
std::string stateOfFiles(const Settings& settings, bool small) {
  constexpr int kDeepestInALargeStore = 2;
  const Layout layout(settings.dir);
  Sha256 state;
  state.add(std::to_string(Timestamp::now().ms / 60'000));
  const auto addFile = [&state](const std::string& path) {
    if (struct stat status{}; ::stat(path.c_str(), &status) == 0)
      state.add(path + std::to_string(status.st_size) + ":" + std::to_string(changedNanoseconds(status)));
  };
  for (const std::string& path :
       {userConfigFile(), std::string(kManagedConfigFile), settings.policyFile, settings.pricesFile})
    addFile(path);
  for (const SettingProblem& problem : settings.problems) state.add(problem.message);
  std::error_code ignored;
  for (std::filesystem::recursive_directory_iterator entry(layout.root(), ignored); entry != end(entry);
       entry.increment(ignored)) {
    const std::string& path = entry->path().native();
    if (path == layout.cache() || path == layout.keys() || path == layout.runs()) {
      entry.disable_recursion_pending();
    } else {
      addFile(path);
      if (!small && (entry.depth() == kDeepestInALargeStore || path == layout.sessions() ||
                     path.ends_with("/acknowledged")))
        entry.disable_recursion_pending();
    }
  }
  return state.finish().text();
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
      guard_(options_.token, options_.holder, options_.traceOrigin),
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
  const std::string_view route = DashboardGuard::routeOf(request);
  if (auto refusal = guard_.refusal(request)) {
    if (refusal->status != 401 || pageAt(route) == nullptr) return refusal;
    return WebReply{401, lockedDocument().markup(), kHtml, refusal->headers};
  }
  if (request.method == "OPTIONS") return WebReply{204};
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
  if (route == "/style.css") return {200, std::string(kStyleSheet), "text/css; charset=utf-8"};
  if (route == "/live.js") return {200, std::string(kLiveScript), "text/javascript; charset=utf-8"};
  if (route == "/icon.svg") return {200, std::string(kIcon), "image/svg+xml"};
  const std::shared_lock working(children_);
  return options_.holder == TokenHolder::Proxy ? answerSignedIn(request) : read(request, nullptr);
}

WebReply Dashboard::answerSignedIn(const WebRequest& request) {
  const auto ask = [this, user = std::string(DashboardGuard::userOf(request))] {
    return signIn(settings_, user, options_.tenant);
  };
  const auto outcome = ask();
  if (const auto* refused = std::get_if<SignInRefused>(&outcome)) {
    if (pageAt(DashboardGuard::routeOf(request)) == nullptr)
      return WebReply::refusal(403, refused->code, refused->message);
    return {403,
            documentOf(failurePage(std::string(refused->message)), {request, guard_.base()}, "").markup(),
            kHtml};
  }
  const auto& visitor = std::get<SignedIn>(outcome);
  const ScopedReading reading(visitor.scope);
  WebReply reply = read(request, &visitor);
  if (LookupCall(settings_, {}).namesServersFiles(reply.body))
    throw Error("an answer was withheld, since it names one of the server's files; run `tacet verify`");
  if (reply.stream) {
    // It ends with the access under which it began.
    reply.stream = [ask, scope = visitor.scope,
                    stream = std::move(reply.stream)]() -> std::optional<std::string> {
      auto piece = stream();
      if (!piece || piece->empty()) return piece;
      const auto now = ask();
      const auto* still = std::get_if<SignedIn>(&now);
      return still != nullptr && still->scope == scope ? piece : std::nullopt;
    };
  }
  return reply;
}

WebReply Dashboard::read(const WebRequest& request, const SignedIn* visitor) {
  const std::string_view route = DashboardGuard::routeOf(request);
  if (const PageMaker make = pageAt(route)) return render(make, request, visitor);
  if (route == "/graphql") return answerGraphql(settings_, options_.content, request.body);
  if (route == "/runs") return traces_.list();
  if (const auto run = runIn(route)) return traces_.events(*run, request.header("last-event-id"));
  return WebReply::refusal(404, "not_found", "there is nothing at this address");
}

std::string Dashboard::revision(const Settings& settings) {
  try {
    if (index_) {
      index_->catchUp();
    } else {
      index_.emplace(Layout(settings.dir), Look::AtChanges);
    }
    const StoreStamps& stamps = index_->stamps();
    // A reader whose part of the store is small must not walk all the rest.
    const bool small = isSmall(stamps) && currentScope() == nullptr;
    return tagOf(sha256(stateOfFiles(settings, small) + " " + std::to_string(stamps.digest) + " " +
                        std::to_string(checker_.ended())));
  } catch (const Error&) {
    index_.reset();  // The page meets it again, and shows it.
    return tagOf(sha256(Timestamp::now().text()));
  }
}

WebPage Dashboard::pageFor(PageMaker make, const WebRequest& request, const Settings& settings,
                           unsigned& status) {
  if (std::vector<std::string> problems; !attempted(problems, [&settings] { trustworthy(settings); })) {
    status = 500;
    // The problem names one of the server's files.
    return failurePage(
        currentScope() == nullptr
            ? problems.front()
            : "One of this server's settings is wrong. `tacet doctor` names it to the operator.");
  }
  const Layout layout(settings.dir);
  try {
    if (!index_) index_.emplace(layout, Look::AtChanges);
    if (make != overviewPage && make != sessionsPage) index_->recheck({});
    bool again = false;
    return index_->consistently([&] {
      // That renews the index's stamps.
      if (std::exchange(again, true)) index_->catchUp();
      LocalNames names(knownLinkKeys(layout, settings), ".", &*index_);
      return make({settings, request, *index_, names, People::of(settings), figures_, checker_});
    });
  } catch (const Error& error) {
    status = error.kind() == Error::Kind::Usage ? 400 : make == sessionPage ? 404 : 500;
    WebPage page = failurePage(error.what());
    if (!PageAddress("", request).arguments().empty())
      page.content +=
          paragraph(link("." + std::string(DashboardGuard::routeOf(request)), "Take the filters away"));
    return page;
  }
}

WebReply Dashboard::render(PageMaker make, const WebRequest& request, const SignedIn* visitor) {
  const auto unchanged = [](const std::string& tag) { return WebReply{304, "", kHtml, {{"ETag", tag}}}; };
  const std::string_view shown = request.header("if-none-match");
  const Settings settings = presentSettings(settings_);
  const std::lock_guard lock(indexMutex_);
  // Taken first, so that a change during the work is not missed.
  const std::string state = revision(settings);
  std::string tag = state;
  if (visitor == nullptr && shown == tag) return unchanged(tag);

  if (tags_.size() >= kMostTags) tags_.clear();
  const std::string view = viewOf(request, visitor);
  if (const auto known = tags_.find(view);
      known != tags_.end() && known->second.revision == state && shown == known->second.tag)
    return unchanged(known->second.tag);

  unsigned status = 200;
  WebPage page = pageFor(make, request, settings, status);
  if (visitor != nullptr) {
    page.content += nothing(visitor->description);
    tag = tagOf(sha256(page.content.markup()));
    tags_[view] = {state, tag};
    if (shown == tag) return unchanged(tag);
  }
  return {status,
          documentOf(page, {request, guard_.base(), Layout(settings.dir).isServers()}, tag).markup(),
          kHtml,
          {{"ETag", tag}}};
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
