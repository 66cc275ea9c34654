// The least that any durable hook does: read the event, lock a log, append and sync.
// usage: bench-floor LOG

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

int main(int argc, char** argv) {
  static char event[65536];
  size_t size = 0;
  for (ssize_t got; (got = read(STDIN_FILENO, event + size, sizeof event - size)) > 0;) size += (size_t)got;
  if (argc != 2) return 2;
  const int log = open(argv[1], O_WRONLY | O_CREAT | O_APPEND, 0600);
  return log < 0 || flock(log, LOCK_EX) != 0 || write(log, event, size) != (ssize_t)size ||
         fdatasync(log) != 0;
}
