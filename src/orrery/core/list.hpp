// A doubly linked list whose links live inside its elements.
//
// Joining a list never allocates, and an element leaves from the middle in constant time. The `Tag`
// tells the links apart when one thing is on several lists.
#pragma once

#include <cstddef>

namespace orrery::detail {

template <class Tag>
class list_link {
 public:
  list_link() = default;
  list_link(const list_link&) = delete;
  list_link& operator=(const list_link&) = delete;

  [[nodiscard]] bool is_linked() const noexcept { return next_ != nullptr; }

  void unlink() noexcept {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    next_ = nullptr;
  }

 protected:
  ~list_link() = default;

 private:
  template <class, class>
  friend class list;

  list_link* next_ = nullptr;
  list_link* previous_ = nullptr;
};

template <class Element, class Tag = Element>
class list {
  using link = list_link<Tag>;

 public:
  class iterator {
   public:
    explicit iterator(link* at) noexcept : at_(at) {}
    Element& operator*() const noexcept { return static_cast<Element&>(*at_); }
    void operator++() noexcept { at_ = at_->next_; }
    bool operator==(const iterator&) const = default;

   private:
    link* at_;
  };

  list() noexcept { clear(); }

  [[nodiscard]] bool empty() const noexcept { return ends_.next_ == &ends_; }
  [[nodiscard]] Element& front() const noexcept { return static_cast<Element&>(*ends_.next_); }
  iterator begin() noexcept { return iterator(ends_.next_); }
  iterator end() noexcept { return iterator(&ends_); }

  void push_back(link& element) noexcept {
    element.next_ = &ends_;
    element.previous_ = ends_.previous_;
    ends_.previous_->next_ = &element;
    ends_.previous_ = &element;
  }

  Element& pop_front() noexcept {
    Element& first = front();
    ends_.next_->unlink();
    return first;
  }

  // Moves all of `other` to the back of this list.
  void splice(list& other) noexcept {
    if (other.empty()) return;
    other.ends_.next_->previous_ = ends_.previous_;
    other.ends_.previous_->next_ = &ends_;
    ends_.previous_->next_ = other.ends_.next_;
    ends_.previous_ = other.ends_.previous_;
    other.clear();
  }

 private:
  struct sentinel final : link {};

  void clear() noexcept { ends_.next_ = ends_.previous_ = &ends_; }

  sentinel ends_;  // the list is a ring, and this is where it closes
};

}  // namespace orrery::detail
