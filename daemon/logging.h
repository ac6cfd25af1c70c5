#pragma once

namespace pagewarm::daemon {

/// Sends spdlog's default logger to stderr, by way of a thread: a log that nobody drains must not stop the loop.
/// Under systemd, lines carry their priority in place of a time.
void start_logging(bool verbose);

/// Blocks until what has been logged is written.
void finish_logging();

}  // namespace pagewarm::daemon
