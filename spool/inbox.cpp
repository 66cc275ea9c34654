#include "spool/inbox.h"

#include <fcntl.h>
#include <sys/select.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "config/text.h"
#include "config/version.h"
#include "store/clock.h"
#include "store/error.h"

namespace tacet {
namespace {

// A note is a line `+`, and a line `LOG FIRST LAST OFFSET PATH` for each slice, with the path from the
// store's root. It is overwritten with spaces, because ext4 answers a truncation with a write to the disk.
constexpr std::size_t kNoteBytes = 1024;
constexpr char kNoteMark = '+';
constexpr std::size_t kInboxDigits = 32;

/// A process that does not expect it ignores it.
constexpr int kWakeSignal = SIGURG;

/// The bytes of an inbox that are locked.
enum class InboxLock : std::uint8_t {
  Waiting,  ///< By the sender, for as long as it takes notes.
  Writing,  ///< By whoever changes the note, or starts or stops waiting.
};

std::string inboxFolder(const Layout& layout) {
  return layout.cache() + "/jobs/inboxes";
}

struct flock lockOn(InboxLock which, short type) {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(which);
  range.l_len = 1;
  return range;
}

bool setLock(const File& inbox, InboxLock which, short type, int command = F_SETLK) {
  struct flock range = lockOn(which, type);
  return ::fcntl(inbox.fd(), command, &range) == 0;
}

/// Nothing either for a process in another container, which has no id here.
std::optional<pid_t> senderWaitingAt(const File& inbox) {
  struct flock range = lockOn(InboxLock::Waiting, F_WRLCK);
  const bool held = ::fcntl(inbox.fd(), F_GETLK, &range) == 0 && range.l_type != F_UNLCK;
  return held && range.l_pid > 0 ? std::optional(range.l_pid) : std::nullopt;
}

bool holdsNote(const File& inbox) {
  char first = 0;
  return ::pread(inbox.fd(), &first, 1, 0) == 1 && first == kNoteMark;
}

bool putNote(const File& inbox, std::string note) {
  note.resize(kNoteBytes, ' ');
  return ::pwrite(inbox.fd(), note.data(), note.size(), 0) == std::ssize(note);
}

std::deque<LogSlice> slicesInNote(std::string_view note, const std::string& root) {
  std::deque<LogSlice> slices;
  for (std::string_view line : split(note, '\n')) {
    const auto log = Identifier::parse(takeUntil(line, ' '));
    const auto first = parseInteger(takeUntil(line, ' '));
    const auto last = parseInteger(takeUntil(line, ' '));
    const auto offset = parseInteger(takeUntil(line, ' '));
    if (log && first && last) slices.push_back({root + std::string(line), *log, *first, *last, offset});
  }
  return slices;
}

}  // namespace

std::vector<std::string> proxyVariables() {
  return {"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY"};
}

std::string senderIdentity(const Settings& settings) {
  std::string text;
  const auto add = [&text](std::string_view part) { text.append(part).push_back('\0'); };
  add(version());
  // Where machines share a store, another's process id means nothing here.
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  add(host.data());
  for (const SettingOrigin& given : settings.origins) add(given.key + "=" + given.value);
  for (const TargetSettings* target : settings.activeTargets()) {
    for (const std::string* part : {&target->name, &target->url, &target->key}) add(*part);
  }
  add(settings.witnessUrl);
  add(settings.sharedLinkKey);
  for (const std::string& name : proxyVariables()) add(processVariable(name).value_or(""));
  return text;
}

Inbox::Inbox(const Store& store) : root_(store.layout().root()) {
  const Digest name = store.linkKey().digest(Linkable::Name, senderIdentity(store.settings()));
  path_ = inboxFolder(store.layout()) + "/" + name.value.text().substr(0, kInboxDigits);
}

bool Inbox::hand(const std::deque<LogSlice>& slices) const {
  const File inbox(::open(path_.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK), path_);
  if (inbox.fd() < 0 || !setLock(inbox, InboxLock::Writing, F_WRLCK)) return false;
  const auto sender = senderWaitingAt(inbox);
  std::string note(kNoteBytes, ' ');
  if (!sender || ::pread(inbox.fd(), note.data(), note.size(), 0) != std::ssize(note)) return false;
  note = note.front() == kNoteMark ? note.substr(0, note.rfind('\n') + 1) : std::string{kNoteMark, '\n'};
  for (const LogSlice& slice : slices) {
    note += slice.log.text() + " " + std::to_string(slice.first) + " " + std::to_string(slice.last) + " " +
            (slice.offset ? std::to_string(*slice.offset) : "-") + " " + slice.path.substr(root_.size()) +
            "\n";
  }
  // The sender cannot look until the file is closed, and no note is left for one that cannot be woken.
  return note.size() <= kNoteBytes && ::kill(*sender, kWakeSignal) == 0 && putNote(inbox, std::move(note));
}

void Inbox::create() const {
  createMarker(path_);
}

std::optional<InboxReader> InboxReader::open(const Settings& settings) {
  if (listFolder(inboxFolder(Layout(settings.dir))).empty()) return std::nullopt;
  const Inbox inbox{Store(settings)};
  auto file = File::openToLock(inbox.path_);
  if (!file) return std::nullopt;
  sigset_t wake;
  sigemptyset(&wake);
  sigaddset(&wake, kWakeSignal);
  ::pthread_sigmask(SIG_BLOCK, &wake, nullptr);
  std::signal(kWakeSignal, [](int /*number*/) {});
  return InboxReader(inbox.root_, std::move(*file));
}

bool InboxReader::startWaiting() const {
  // A note that is here already was left for a sender that died. A backfill may have sent it since.
  const bool waiting = setLock(file_, InboxLock::Writing, F_WRLCK, F_SETLKW) &&
                       setLock(file_, InboxLock::Waiting, F_WRLCK) && putNote(file_, "");
  if (!waiting) setLock(file_, InboxLock::Waiting, F_UNLCK);
  setLock(file_, InboxLock::Writing, F_UNLCK);
  return waiting;
}

bool InboxReader::await(std::chrono::milliseconds limit) const {
  sigset_t none;
  sigemptyset(&none);
  const timespec span{limit.count() / 1000, limit.count() % 1000 * 1'000'000};
  // The hook is let finish first, since the two may share a processor.
  if (::pselect(0, nullptr, nullptr, nullptr, &span, &none) < 0)
    timeSource().sleep(std::chrono::milliseconds(2));
  setLock(file_, InboxLock::Writing, F_WRLCK, F_SETLKW);
  const bool noted = holdsNote(file_);
  setLock(file_, InboxLock::Writing, F_UNLCK);
  return noted;
}

bool InboxReader::stopWaiting(const std::function<void(const std::deque<LogSlice>&)>& queue) const {
  setLock(file_, InboxLock::Writing, F_WRLCK, F_SETLKW);
  const bool noted = holdsNote(file_);
  if (noted) {
    queue(slicesInNote(file_.read(0, kNoteBytes), root_));
    putNote(file_, "");
  }
  setLock(file_, InboxLock::Waiting, F_UNLCK);
  setLock(file_, InboxLock::Writing, F_UNLCK);
  return noted;
}

void InboxReader::remove() const {
  if (exists()) removeFile(file_.path());
}

void awaitHandedOver(const Layout& layout) {
  const std::string folder = inboxFolder(layout) + "/";
  if (!isReadable(folder)) return;
  const auto deadline = timeSource().steadyNow() + std::chrono::seconds(2);
  for (const std::string& name : listFolder(folder)) {
    const auto inbox = File::openToRead(folder + name);
    while (inbox && holdsNote(*inbox) && senderWaitingAt(*inbox) && timeSource().steadyNow() < deadline)
      timeSource().sleep(std::chrono::milliseconds(1));
  }
}

void dismissSenders(const Layout& layout) {
  const std::string folder = inboxFolder(layout) + "/";
  for (const std::string& name : listFolder(folder)) {
    const auto inbox = File::openToRead(folder + name);
    removeFile(folder + name);
    if (const auto sender = inbox ? senderWaitingAt(*inbox) : std::nullopt) ::kill(*sender, kWakeSignal);
  }
}

}  // namespace tacet
