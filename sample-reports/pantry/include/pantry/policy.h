#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace pantry {

using Ticket = std::uint64_t;

// Decides which entry leaves when a cache is full.
class Policy {
public:
    virtual ~Policy() = default;
    virtual void added(Ticket ticket) = 0;
    virtual void used(Ticket) {}
    virtual void removed(Ticket ticket) = 0;
    virtual Ticket victim() = 0;
};

// Evicts the entry that was added first.
class FifoPolicy : public Policy {
public:
    void added(Ticket ticket) override;
    void removed(Ticket ticket) override;
    Ticket victim() override;

protected:
    std::list<Ticket> queue_;
    std::unordered_map<Ticket, std::list<Ticket>::iterator> places_;
};

// Evicts the entry that was used longest ago.
class LruPolicy : public FifoPolicy {
public:
    void used(Ticket ticket) override;
};

// Evicts any entry, which no pattern of use can defeat.
class RandomPolicy : public Policy {
public:
    explicit RandomPolicy(std::uint64_t seed);
    void added(Ticket ticket) override;
    void removed(Ticket ticket) override;
    Ticket victim() override;

private:
    std::uint64_t state_;
    std::vector<Ticket> tickets_;
};

// The policy that a settings file names: "fifo", "lru" or "random".
std::unique_ptr<Policy> make_policy(const std::string& name);

}  // namespace pantry
