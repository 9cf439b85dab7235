#include "pantry/policy.h"

#include <algorithm>
#include <stdexcept>

namespace pantry {

void FifoPolicy::added(Ticket ticket) {
    places_[ticket] = queue_.insert(queue_.end(), ticket);
}

void FifoPolicy::removed(Ticket ticket) {
    queue_.erase(places_.at(ticket));
    places_.erase(ticket);
}

Ticket FifoPolicy::victim() {
    if (queue_.empty()) {
        throw std::logic_error("nothing to evict");
    }
    return queue_.front();
}

void LruPolicy::used(Ticket ticket) {
    queue_.splice(queue_.end(), queue_, places_.at(ticket));
}

RandomPolicy::RandomPolicy(std::uint64_t seed) : state_(seed | 1) {}

void RandomPolicy::added(Ticket ticket) {
    tickets_.push_back(ticket);
}

void RandomPolicy::removed(Ticket ticket) {
    auto is_gone = [ticket](Ticket other) { return other == ticket; };
    tickets_.erase(std::remove_if(tickets_.begin(), tickets_.end(), is_gone), tickets_.end());
}

Ticket RandomPolicy::victim() {
    if (tickets_.empty()) {
        throw std::logic_error("nothing to evict");
    }
    // A xorshift step is random enough to choose a victim.
    state_ ^= state_ << 13;
    state_ ^= state_ >> 7;
    state_ ^= state_ << 17;
    return tickets_[state_ % tickets_.size()];
}

std::unique_ptr<Policy> make_policy(const std::string& name) {
    if (name == "random") {
        return std::make_unique<RandomPolicy>(2463534242);
    }
    if (name == "lru") {
        return std::make_unique<LruPolicy>();
    }
    return std::make_unique<FifoPolicy>();
}

}  // namespace pantry
