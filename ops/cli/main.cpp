#include <csignal>
#include <cstdio>
#include <exception>

#include "ops/cli/commands.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/file.h"

int main(int argc, char** argv) {
  using namespace tacet;
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    occupyStandardDescriptors();
    const int status = dispatch(commandTable(), argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throwSystemError("write", "the output");
    return status;
  } catch (const Error& error) {
    printError(error.what());
    return error.kind() == Error::Kind::Usage ? 2 : 1;
  } catch (const std::bad_alloc&) {
    printError("out of memory");
    return 1;
  } catch (const std::exception& error) {
    printError(error.what());
    return 1;
  }
}
