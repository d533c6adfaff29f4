// Joins two structs field by field, and fails to compile unless each field has
// exactly one rule:
//
//   joinFields(A, B, by<&S::Reads>(either), by<&S::Bytes>(larger));
#ifndef REGOPT_MODEL_JOINFIELDS_H
#define REGOPT_MODEL_JOINFIELDS_H

#include <cstddef>

namespace regopt {
namespace detail {

struct AnyField {
  template <class T> operator T() const;
};

/// A base counts as one.
template <class T, class... Given> constexpr size_t fieldCount() {
  if constexpr (requires { T{Given{}..., AnyField{}}; })
    return fieldCount<T, Given..., AnyField>();
  return sizeof...(Given);
}

template <auto Field> struct RuleFor {};
template <class... Tags> struct Distinct : Tags... {};

template <auto Field, class How> struct Rule {
  using Tag = RuleFor<Field>;
  How Join;

  template <class T> void operator()(T &Into, const T &Other) const {
    Join(Into.*Field, Other.*Field);
  }
};

template <class Base, class How> struct BaseRule {
  using Tag = Base;
  How Join;

  void operator()(Base &Into, const Base &Other) const { Join(Into, Other); }
};

} // namespace detail

template <auto Field, class How> detail::Rule<Field, How> by(How Join) {
  return {Join};
}
template <class Base, class How> detail::BaseRule<Base, How> by(How Join) {
  return {Join};
}

template <class T, class... Rules>
void joinFields(T &Into, const T &Other, Rules... Each) {
  static_assert(sizeof...(Rules) == detail::fieldCount<T>(),
                "each field needs a rule");
  static_assert(requires { detail::Distinct<typename Rules::Tag...>{}; });
  (Each(Into, Other), ...);
}

} // namespace regopt

#endif
