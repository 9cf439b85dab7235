#include <cassert>
#include <string>

#include "pantry/cache.h"

int main() {
    pantry::Cache<int, std::string> names(100, std::make_unique<pantry::LruPolicy>());
    for (int id = 0; id < 25000; ++id) {
        names.put(id, std::to_string(id));
        // The first entry stays, because it is always the last one used.
        assert(names.get(0) == "0");
    }
    assert(names.stats().evictions() == 24900);
}
