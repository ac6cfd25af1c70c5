#include "tests/support/slow_nas.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <stdexcept>

#include "tests/support/process.h"

namespace pagewarm::support {
namespace {

Operation parse_operation(std::string_view record) {
  Operation operation;
  std::istringstream in{std::string(record)};
  in >> operation.name >> operation.thread >> operation.offset >> operation.bytes;
  in.ignore();
  std::getline(in, operation.path, '\0');
  return operation;
}

bool at_or_below(std::string_view path, std::string_view top) {
  return top.empty() || path == top || (path.starts_with(top) && path[top.size()] == '/');
}

}  // namespace

SlowNas::SlowNas(const Knobs& knobs, const std::filesystem::path& mountpoint)
    : path_(mountpoint.empty() ? scratch_ / "nas" : mountpoint) {
  std::filesystem::create_directory(source());
  std::filesystem::create_directories(path_);
  mount(knobs);
}

void SlowNas::mount(const Knobs& knobs) {
  unmount();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw std::runtime_error("no socket pair");
  server_.emplace(Descriptor(ends[0]));
  Descriptor theirs(ends[1]);
  const auto server = std::filesystem::read_symlink("/proc/self/exe").replace_filename("slownas");
  Process starter({server, source(), path_, scratch_ / "log"}, {.input_descriptor = theirs.get()});
  theirs.reset();
  if (!send(knobs)) throw std::runtime_error("cannot mount the slow NAS: " + starter.err());
}

void SlowNas::unmount() {
  if (!server_) return;
  server_->finish_sending();
  server_->receive_all();
  server_.reset();
}

bool SlowNas::send(const Knobs& knobs) {
  return server_ && server_->send({reinterpret_cast<const char*>(&knobs), sizeof knobs}) && !server_->receive().empty();
}

void SlowNas::set(const Knobs& knobs) {
  if (!send(knobs)) throw std::runtime_error("the slow NAS is not mounted");
}

std::vector<Operation> SlowNas::operations(std::string_view name) const {
  const std::string log = read_file(scratch_ / "log").substr(forgotten_bytes_);
  std::vector<Operation> found;
  for (std::size_t start = 0, end = 0; (end = log.find('\0', start)) != std::string::npos; start = end + 1) {
    Operation operation = parse_operation(std::string_view(log).substr(start, end - start));
    if (name.empty() || operation.name == name) found.push_back(std::move(operation));
  }
  return found;
}

std::uint64_t SlowNas::bytes_read(std::string_view path) const {
  std::uint64_t total = 0;
  for (const Operation& read : operations("read")) total += at_or_below(read.path, path) ? read.bytes : 0;
  return total;
}

bool SlowNas::fully_read(std::string_view path) const {
  std::vector<Operation> reads = operations("read");
  std::ranges::sort(reads, {}, &Operation::offset);
  std::map<std::filesystem::path, std::uint64_t> read_up_to;
  for (const Operation& read : reads) {
    std::uint64_t& end = read_up_to[source() / read.path];
    if (read.offset <= end) end = std::max(end, read.offset + read.bytes);
  }
  const auto whole = [&](const std::filesystem::directory_entry& entry) {
    return entry.is_directory() || read_up_to[entry.path()] >= entry.file_size();
  };
  const std::filesystem::directory_entry top(source() / path);
  if (!top.is_directory()) return whole(top);
  return std::ranges::all_of(std::filesystem::recursive_directory_iterator(top), whole);
}

void SlowNas::forget_operations() { forgotten_bytes_ = read_file(scratch_ / "log").rfind('\0') + 1; }

}  // namespace pagewarm::support
