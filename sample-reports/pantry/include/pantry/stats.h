#pragma once

#include <cstdint>
#include <iosfwd>

namespace pantry {

// Counts what happened to a cache.
class Stats {
public:
    void looked_up(bool found) { ++(found ? hits_ : misses_); }
    void evicted() { ++evictions_; }
    std::uint64_t evictions() const { return evictions_; }
    double hit_rate() const;
    Stats& operator+=(const Stats& other);

private:
    std::uint64_t hits_ = 0;
    std::uint64_t misses_ = 0;
    std::uint64_t evictions_ = 0;
};

std::ostream& operator<<(std::ostream& out, const Stats& stats);

}  // namespace pantry
