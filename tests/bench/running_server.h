#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "tests/bench/workbench.h"
#include "tests/support/run.h"

namespace tacet::bench {

/// `tacet serve --tls` on a workbench's store.
class RunningServer {
 public:
  explicit RunningServer(const Workbench& bench) : process_(command(bench), bench.variables, bench.project) {
    std::string line;
    std::getline(std::ifstream(bench.root + "/announcement"), line);
    if (line.empty()) require(false, "a server, not " + process_.wait().err);
    url = JsonDocument(line)["url"].text();
  }

  double peakMegabytes() const {
    std::ifstream status(about("status"));
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes * 1024 / 1e6;
  }

  double processorSeconds() const {
    std::ifstream status(about("stat"));
    std::string word;
    for (int field = 1; field < 14; ++field) status >> word;
    double user = 0;
    double system = 0;
    status >> user >> system;
    return (user + system) / static_cast<double>(::sysconf(_SC_CLK_TCK));
  }

  std::string url;

 private:
  static std::vector<std::string> command(const Workbench& bench) {
    const std::string pipe = bench.root + "/announcement";
    ::mkfifo(pipe.c_str(), 0600);
    return {"sh",     "-c",    R"(exec "$@" >"$0")", pipe, programPath("tacet"), "serve",
            "--json", "--tls", "--listen",           "0",  "--max-rate",         "1000000"};
  }

  std::string about(const std::string& name) const {
    return "/proc/" + std::to_string(process_.pid()) + "/" + name;
  }

  test::Process process_;
};

/// The seconds that as many synced appends of that size take, with no HTTP and no checks.
inline double syncedAppendSeconds(const Workbench& bench, std::int64_t appends, std::size_t bytesEach) {
  const File file = File::openToAppend(bench.root + "/floor.log");
  const std::string text(bytesEach, 'x');
  const auto started = std::chrono::steady_clock::now();
  for (std::int64_t done = 0; done < appends; ++done) {
    file.write(text);
    file.sync();
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

}  // namespace tacet::bench
