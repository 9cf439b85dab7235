#include "pantry/stats.h"

#include <ostream>

namespace pantry {

double Stats::hit_rate() const {
    const std::uint64_t lookups = hits_ + misses_;
    if (lookups == 0) {
        return 0.0;
    }
    return static_cast<double>(hits_) / lookups;
}

Stats& Stats::operator+=(const Stats& other) {
    hits_ += other.hits_;
    misses_ += other.misses_;
    evictions_ += other.evictions_;
    return *this;
}

std::ostream& operator<<(std::ostream& out, const Stats& stats) {
    return out << 100 * stats.hit_rate() << "% hits, " << stats.evictions() << " evicted";
}

}  // namespace pantry
