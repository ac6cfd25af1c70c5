#include "tests/support/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <gtest/gtest.h>
#include <pty.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "base/text.h"
#include "tests/support/sanitized.h"
#include "tests/support/scratch.h"

namespace pagewarm::support {
namespace {

void check_call(bool worked, const char* call) {
  if (!worked) throw std::system_error(errno, std::generic_category(), call);
}

// Output goes to memory files, not pipes, so that a program never blocks on a test that is not reading.
Descriptor memory_file(std::string_view content = "") {
  Descriptor file(memfd_create("stream", MFD_CLOEXEC));
  check_call(file && pwrite(file.get(), content.data(), content.size(), 0) == std::ssize(content), "memfd_create");
  fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string content_of(const Descriptor& file) { return read_file(fmt::format("/proc/self/fd/{}", file.get())); }

/// Returns the program's side.
Descriptor open_terminal(Descriptor& ours) {
  ours.reset(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  const winsize size{.ws_row = 30, .ws_col = 100};
  check_call(ours && unlockpt(ours.get()) == 0 && ioctl(ours.get(), TIOCSWINSZ, &size) == 0, "posix_openpt");
  return Descriptor(open(ptsname(ours.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
}

Arguments environment_for(const Launch& launch) {
  Variables variables = launch.variables;
  if (launch.terminal) variables.emplace("TERM", "xterm");
  for (const char* name : {"PATH", "TMPDIR", "LD_LIBRARY_PATH", "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (const char* value = std::getenv(name)) variables.emplace(name, value);
  }
  Arguments environment;
  for (const auto& [name, value] : variables) environment.push_back(fmt::format("{}={}", name, value));
  return environment;
}

std::vector<char*> pointers_to(const Arguments& strings) {
  std::vector<char*> pointers;
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec, where nothing may allocate.
[[noreturn]] void become(char** arguments, char** environment, std::array<int, 3> streams, const Launch& launch) {
  for (int stream = 0; stream < 3; ++stream) dup2(streams[stream], stream);
  if (launch.terminal && (setsid() < 0 || ioctl(STDIN_FILENO, TIOCSCTTY, 0) != 0)) _exit(126);
  if (!launch.folder.empty() && chdir(launch.folder.c_str()) != 0) _exit(126);
  const rlimit descriptors{launch.descriptor_limit, launch.descriptor_limit};
  if (launch.descriptor_limit > 0 && setrlimit(RLIMIT_NOFILE, &descriptors) != 0) _exit(126);
  // Opened first, since another user may have no way into the build folder.
  const int file = launch.user ? open(arguments[0], O_PATH) : -1;
  if (launch.user && (setgroups(0, nullptr) != 0 || setgid(*launch.user) != 0 || setuid(*launch.user) != 0)) _exit(126);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int number : {SIGINT, SIGPIPE}) std::signal(number, SIG_DFL);
  if (file >= 0) fexecve(file, arguments, environment);
  execvpe(arguments[0], arguments, environment);
  _exit(127);
}

int shell_status(int raw) { return WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw); }

// waitpid says nothing until the last thread is gone, but /proc has the status once the first one is a zombie.
std::optional<int> zombie_status(pid_t pid) {
  const std::string stat = read_file(fmt::format("/proc/{}/stat", pid));
  const auto fields = split(trimmed(std::string_view(stat).substr(stat.rfind(')') + 1)), ' ');
  constexpr std::size_t exit_code_field = 49;
  if (fields.size() <= exit_code_field || fields[0] != "Z") return std::nullopt;
  return shell_status(parse_number<int>(fields[exit_code_field]).value_or(0));
}

}  // namespace

std::string program(std::string_view name) {
  if (const char* folder = sanitized_programs()) return std::filesystem::path(folder) / name;
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "bin" / name;
}

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  std::error_code ignored;
  for (const auto& process : std::filesystem::directory_iterator("/proc", ignored)) {
    if (read_file(process.path() / "status").find(fmt::format("\nPPid:\t{}\n", parent)) != std::string::npos) {
      children.push_back(std::stoi(process.path().filename()));
    }
  }
  return children;
}

Process::Process(const Arguments& arguments, const Launch& launch) : out_(memory_file()), err_(memory_file()) {
  const Descriptor input = launch.terminal ? open_terminal(terminal_) : memory_file(launch.input);
  std::array streams{launch.input_descriptor >= 0 ? launch.input_descriptor : input.get(), out_.get(), err_.get()};
  if (launch.terminal) streams.fill(input.get());
  const Arguments environment = environment_for(launch);
  std::vector<char*> argv = pointers_to(arguments);
  std::vector<char*> envp = pointers_to(environment);
  pid_ = fork();
  if (pid_ == 0) become(argv.data(), envp.data(), streams, launch);
  check_call(pid_ > 0, "fork");
  if (launch.terminal) type(launch.input);
}

Process::~Process() {
  signal(SIGKILL);
  wait();
  const std::string said = terminal_ ? out() : err();
  if (said.find("Sanitizer") != std::string::npos || said.find("runtime error:") != std::string::npos) {
    ADD_FAILURE() << "a sanitizer reported:\n" << said;
  }
}

void Process::signal(int number) {
  if (!reaped_) kill(pid_, number);
}

void Process::type(std::string_view keys) {
  check_call(write(terminal_.get(), keys.data(), keys.size()) == std::ssize(keys), "write");
}

void Process::drain_terminal() {
  std::array<char, 4096> chunk{};
  for (ssize_t size = 0; terminal_ && (size = read(terminal_.get(), chunk.data(), chunk.size())) > 0;) {
    if (write(out_.get(), chunk.data(), size) != size) return;
  }
}

std::string Process::out() {
  drain_terminal();
  return content_of(out_);
}

std::string Process::err() const { return content_of(err_); }

std::optional<int> Process::status() {
  drain_terminal();
  if (int raw = 0; !reaped_ && waitpid(pid_, &raw, WNOHANG) == pid_) {
    reaped_ = true;
    status_ = shell_status(raw);
  }
  return status_;
}

std::optional<int> Process::wait(Duration limit) {
  // A zombie is usually about to be reaped, so /proc is believed only once it has stayed one for a few looks.
  int looks = 0;
  const auto ended = [&] {
    if (!status() && zombie_status(pid_) && ++looks > 8) status_ = zombie_status(pid_);
    return status_.has_value();
  };
  return eventually(ended, limit) ? status_ : std::nullopt;
}

Outcome run(const Arguments& arguments, const Launch& launch) {
  Process process(arguments, launch);
  const std::optional<int> status = process.wait(4 * patience);
  if (!status) ADD_FAILURE() << arguments.front() << " did not end:\n" << process.err();
  return {status.value_or(-1), process.out(), process.err()};
}

}  // namespace pagewarm::support
