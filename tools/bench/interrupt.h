#pragma once

namespace pagewarm::bench {

/// From now on the first Ctrl-C or SIGTERM only makes `is_interrupted` true. The second ends the process.
void catch_interrupt();
/// For a program that has to clean up: no number of them ends it, nor does a closed terminal or pipe.
void catch_every_interrupt();
[[nodiscard]] bool is_interrupted();

}  // namespace pagewarm::bench
