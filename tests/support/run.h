#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "store/file.h"
#include "store/json.h"

namespace tacet::test {

using Variables = std::map<std::string, std::string>;

struct RunResult {
  int status = 0;  ///< 128 and the signal's number if it was killed.
  std::string out;
  std::string err;

  /// Throws if stdout is not JSON.
  JsonDocument json() const;
};

/// A child process with exactly the given variables. Its stdin is a socket, as the real client's is.
/// It is killed if it was not waited for.
class Process {
 public:
  Process(const std::vector<std::string>& arguments, const Variables& variables, const std::string& folder);
  Process(Process&& other) noexcept;
  ~Process();

  pid_t pid() const { return pid_; }
  /// Stops early if the child stops reading.
  void send(std::string_view input);
  void closeInput();
  /// Does not close its input.
  RunResult wait();

 private:
  pid_t pid_ = 0;
  File input_;
  File out_;
  File err_;
};

}  // namespace tacet::test
