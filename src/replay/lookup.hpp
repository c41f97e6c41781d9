#pragma once

namespace orrery::replay {

// The value under that key, or null. A trace may name things that it never introduced.
template <class Map, class Key>
auto* lookup(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace orrery::replay
