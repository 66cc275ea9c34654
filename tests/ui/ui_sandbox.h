#pragma once

#include <gmock/gmock.h>

#include "tests/support/driver.h"

namespace tacet::test {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// Markup, a C1 terminal escape and a mark that reverses the line. A reason cannot hold a C0 control.
inline const std::string kOddReason = "<img src=x><marquee>\u009b31m\u202e'&amp;";
inline const std::string kOddReasonShown = R"(<img src=x><marquee>\u009b31m\u202e'&amp;)";

class UiSandbox : public DriverSandbox {
 protected:
  /// Runs a `tacet` command that listens, on any free port. Returns what it announces.
  JsonDocument startListening(std::optional<Process>& process, const std::string& command,
                              const Strings& options = {});
  void startUi(const Strings& options = {});
  /// Expects success.
  void operate(const Strings& arguments) const;
  /// The page, from a run that must end with `status`.
  std::string report(Strings options = {}, int status = 0) const;

  std::optional<Process> ui;
  std::string url;  ///< As it is printed.
  std::string origin;
  std::string token;
};

}  // namespace tacet::test
