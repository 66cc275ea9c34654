#include "config/login_name.h"

#include <unistd.h>

#include <fstream>

#include "config/text.h"

namespace tacet {

std::string loginName(const Environment& environment) {
  for (const char* variable : {"LOGNAME", "USER"}) {
    if (auto name = environment(variable)) return *name;
  }
  // getpwuid loads shared libraries, which a static program cannot, and may wait on a directory server.
  const std::string uid = std::to_string(::getuid());
  std::ifstream accounts("/etc/passwd");
  for (std::string line; std::getline(accounts, line);) {
    const auto columns = split(line, ':');
    if (columns.size() > 2 && columns[2] == uid) return std::string(columns[0]);
  }
  return "uid" + uid;
}

}  // namespace tacet
