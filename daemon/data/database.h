#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/result.h"

struct sqlite3;
struct sqlite3_stmt;

namespace pagewarm::data {

/// An SQLite connection. Every call blocks; one thread at a time. Damage is the fault `broken`.
class Database {
 public:
  /// Text is bound as a blob, since names may hold any bytes.
  using Value = std::variant<std::int64_t, std::string_view, std::optional<double>>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] std::optional<double> real(int column) const;
    [[nodiscard]] std::string bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  /// Neither reads nor changes a file that exists. A new one is empty, and for its owner's eyes only.
  static Result<Database> open(const std::string& file);

  /// Whether its file has been deleted, or another put in its place, since it was opened.
  [[nodiscard]] bool has_moved() const;

  /// Runs one statement, with `values` as ?1, ?2 and so on.
  Result<> run(std::string_view sql, std::initializer_list<Value> values = {},
               const std::function<void(const Row&)>& each_row = {});
  /// Runs several, which take no values.
  Result<> run_script(const char* sql);
  /// For a statement that answers with one number.
  Result<std::int64_t> integer(std::string_view sql);
  /// All of `steps` or none. After a failure, close the database: that undoes it.
  Result<> transaction(const std::function<Result<>()>& steps);

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
  };

  [[nodiscard]] tl::unexpected<Error> last_error() const;

  std::unique_ptr<sqlite3, Close> connection_;
};

}  // namespace pagewarm::data
