#include <cassert>
#include <string>

#include "pantry/cache.h"

int main() {
    pantry::Cache<std::string, int> stock(2, std::make_unique<pantry::FifoPolicy>());
    stock.put("rice", 1);
    stock.put("rice", 2);
    assert(stock.get("rice") == 2);
    assert(!stock.get("salt"));
    assert(stock.erase("rice"));
    assert(stock.stats().hit_rate() == 0.5);
}
