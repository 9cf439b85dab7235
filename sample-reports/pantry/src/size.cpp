#include "pantry/size.h"

#include <limits>

namespace pantry {
namespace {

constexpr std::uint64_t kLargest = std::numeric_limits<std::uint64_t>::max();

// How far a unit shifts a number; -1 if the letter is no unit.
int shift_of(char unit) {
    switch (unit) {
    case 'k':
    case 'K':
        return 10;
    case 'M':
        return 20;
    case 'G':
        return 30;
    default:
        return -1;
    }
}

}  // namespace

std::optional<std::uint64_t> parse_size(const std::string& text) {
    auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    std::uint64_t size = 0;
    std::size_t at = 0;
    for (; at < text.size() && is_digit(text[at]); ++at) {
        if (size > (kLargest - 9) / 10) {
            return std::nullopt;
        }
        size = size * 10 + (text[at] - '0');
    }
    if (at == 0 || at + 1 < text.size()) {
        return std::nullopt;
    }
    const int shift = at < text.size() ? shift_of(text[at]) : 0;
    if (shift < 0 || size > kLargest >> shift) {
        return std::nullopt;
    }
    return size << shift;
}

std::string format_size(std::uint64_t bytes) {
    for (char unit : {'G', 'M', 'k'}) {
        const std::uint64_t step = std::uint64_t{1} << shift_of(unit);
        if (bytes >= step && bytes % step == 0) {
            return std::to_string(bytes / step) + unit;
        }
    }
    return std::to_string(bytes);
}

}  // namespace pantry
