#pragma once

namespace pagewarm::bench {

/// From now on the first Ctrl-C or SIGTERM only makes `is_interrupted` true. The second ends the process.
void catch_interrupt();
[[nodiscard]] bool is_interrupted();

}  // namespace pagewarm::bench
