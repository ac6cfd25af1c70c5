#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tests/e2e/watch/neighbour.h"

namespace pagewarm::support {

/// Runs the real program. The text is split at its spaces, but for each `{}`, which is the next of the paths.
void ffmpeg(std::string_view arguments, std::initializer_list<std::filesystem::path> paths);

/// Noise, which does not compress, in the container that its extension names. `muxing` is options for that.
void make_recording(const std::filesystem::path& file, int seconds, std::string_view muxing = "");

/// Whether ffmpeg plays a few seconds from that time with no read of the NAS, once all that can be evicted has been.
testing::AssertionResult starts_from_memory(SlowNas& nas, const std::string& file, int seconds,
                                            std::string_view options = "");

/// Puts a shell script there.
void write_script(const std::filesystem::path& file, const std::string& commands);

/// Waits until the deck is these places in any order, each as "CHAPTER page N" if it is held and otherwise as
/// "CHAPTER not held". Files that have only arrived are left out.
testing::AssertionResult deck_comes_to(const Daemon& daemon, std::vector<std::string> places);

}  // namespace pagewarm::support
