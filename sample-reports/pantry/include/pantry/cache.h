#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>

#include "pantry/policy.h"
#include "pantry/stats.h"

namespace pantry {

// A map that holds at most `capacity` entries.
template <typename Key, typename Value>
class Cache {
public:
    Cache(std::size_t capacity, std::unique_ptr<Policy> policy)
        : capacity_(capacity), policy_(std::move(policy)) {
        if (capacity == 0) {
            throw std::invalid_argument("a cache needs room for one entry");
        }
    }

    void put(const Key& key, Value value) {
        if (auto found = entries_.find(key); found != entries_.end()) {
            found->second.value = std::move(value);
            policy_->used(found->second.ticket);
            return;
        }
        if (entries_.size() == capacity_) {
            drop(policy_->victim());
            stats_.evicted();
        }
        const Ticket ticket = next_ticket_++;
        entries_.emplace(key, Entry{std::move(value), ticket});
        keys_.emplace(ticket, key);
        policy_->added(ticket);
    }

    std::optional<Value> get(const Key& key) {
        auto found = entries_.find(key);
        stats_.looked_up(found != entries_.end());
        if (found == entries_.end()) {
            return std::nullopt;
        }
        policy_->used(found->second.ticket);
        return found->second.value;
    }

    bool erase(const Key& key) {
        auto found = entries_.find(key);
        if (found == entries_.end()) {
            return false;
        }
        drop(found->second.ticket);
        return true;
    }

    // Makes the value if the cache does not have it.
    template <typename Make>
    Value get_or_make(const Key& key, Make make) {
        if (auto known = get(key)) {
            return *known;
        }
        Value value = make(key);
        put(key, value);
        return value;
    }

    const Stats& stats() const { return stats_; }

private:
    struct Entry {
        Value value;
        Ticket ticket;
    };

    void drop(Ticket ticket) {
        entries_.erase(keys_.at(ticket));
        keys_.erase(ticket);
        policy_->removed(ticket);
    }

    std::size_t capacity_;
    std::unique_ptr<Policy> policy_;
    std::map<Key, Entry> entries_;
    std::map<Ticket, Key> keys_;
    Ticket next_ticket_ = 0;
    Stats stats_;
};

}  // namespace pantry
