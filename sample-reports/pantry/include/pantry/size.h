#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pantry {

// Reads a size such as "512", "64k" or "2G".
std::optional<std::uint64_t> parse_size(const std::string& text);

// Writes a size with the largest unit that divides it.
std::string format_size(std::uint64_t bytes);

}  // namespace pantry
