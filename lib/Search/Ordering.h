// Sorting by a key, with ties left in their order so that a search repeats.
#ifndef REGOPT_SEARCH_ORDERING_H
#define REGOPT_SEARCH_ORDERING_H

#include <functional>
#include <map>
#include <vector>

namespace regopt::search {

/// std::stable_sort would do, but libstdc++ 12's draws a warning from Clang.
template <typename Order = std::less<>, typename T, typename KeyOf>
void sortBy(std::vector<T> &Items, KeyOf Key) {
  std::multimap<std::decay_t<decltype(Key(Items.front()))>, T, Order> Sorted;
  for (T &Each : Items) {
    auto Rank = Key(Each);
    Sorted.emplace(std::move(Rank), std::move(Each));
  }
  Items.clear();
  for (auto &Entry : Sorted)
    Items.push_back(std::move(Entry.second));
}

template <typename T, typename KeyOf>
void sortByFalling(std::vector<T> &Items, KeyOf Key) {
  sortBy<std::greater<>>(Items, Key);
}

} // namespace regopt::search

#endif
