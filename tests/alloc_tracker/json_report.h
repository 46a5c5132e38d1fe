// Reads reports back.
#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

namespace stillframe::test {

using Json = nlohmann::json;

inline std::string ReadFile(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

inline bool Has(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

inline std::uint64_t Number(const Json& json, const char* key) {
  return json.at(key).get<std::uint64_t>();
}
inline std::string Text(const Json& json, const char* key) {
  return json.at(key).get<std::string>();
}
inline const Json& OwnFrame(const Json& site) { return site.at("stack").at(Number(site, "own")); }

inline std::uint64_t Sum(const Json& rows, const char* key) {
  std::uint64_t sum = 0;
  for (const Json& row : rows) sum += Number(row, key);
  return sum;
}

/// A folder for one test's files.
struct Scratch {
  Scratch() { std::filesystem::create_directories(folder); }
  ~Scratch() { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("stillframe-test-" + std::to_string(getpid()));
  const std::filesystem::path json = folder / "report.json";
};

}  // namespace stillframe::test
