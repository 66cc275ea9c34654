#include "store/jobs.h"

#include "store/clock.h"

namespace tacet {
namespace {

std::string jobsFolder(const Layout& layout) {
  return layout.cache() + "/jobs";
}

}  // namespace

Job::Job(const Layout& layout, JobName name)
    : marker_(jobsFolder(layout) + "/" + std::string(nameOf(name)) + ".due"),
      lock_(jobsFolder(layout) + "/" + std::string(nameOf(name)) + ".lock") {}

void Job::request() const {
  createMarker(marker_);
}

std::optional<File> Job::claim(std::chrono::milliseconds wait) const {
  File lock = File::openToAppend(lock_);
  if (!lock.tryLock(wait)) return std::nullopt;
  return lock;
}

void Job::serve(std::optional<File> claimed, const std::function<void()>& work,
                std::chrono::milliseconds linger) const {
  constexpr std::chrono::milliseconds kGlance{25};
  while (claimed) {
    for (std::chrono::milliseconds idle{};; idle += kGlance) {
      if (removeFile(marker_)) {
        work();
        idle = {};
      }
      if (idle >= linger) break;
      timeSource().sleep(kGlance);
    }
    claimed->unlock();
    claimed = pathExists(marker_) ? claim() : std::nullopt;
  }
}

void markUnsettled(const Layout& layout, const Identifier& session) {
  createMarker(jobsFolder(layout) + "/unsettled/" + session.text());
}

void unmarkUnsettled(const Layout& layout, const Identifier& session) {
  for (const char* folder : {"/unsettled/", "/settling/"})
    removeFile(jobsFolder(layout) + folder + session.text());
}

void forEachUnsettled(const Layout& layout, const std::function<bool(const Identifier&)>& settle) {
  // A mark moves to `settling` rather than away, so that the work of a killed worker is taken up again.
  const std::string marked = jobsFolder(layout) + "/unsettled/";
  const std::string taken = jobsFolder(layout) + "/settling/";
  const std::string complete = jobsFolder(layout) + "/marks-complete";
  if (!pathExists(complete)) {
    for (const SessionFile& file : layout.listSessions()) createMarker(taken + file.id.text());
    createMarker(complete);
  }
  for (const std::string& name : listFolder(marked)) {
    createMarker(taken + name);
    removeFile(marked + name);
  }
  for (const std::string& name : listFolder(taken)) {
    const auto session = Identifier::parse(name);
    if (!session || !pathExists(layout.sessionLog(*session)) || settle(*session)) removeFile(taken + name);
  }
}

}  // namespace tacet
