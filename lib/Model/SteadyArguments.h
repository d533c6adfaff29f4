// The bytes of a kernel's arguments that are the same in all its launches. The
// profile library includes this file, so it uses nothing of LLVM's.
#ifndef REGOPT_MODEL_STEADYARGUMENTS_H
#define REGOPT_MODEL_STEADYARGUMENTS_H

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace regopt {

class SteadyArguments {
public:
  /// Of no launch.
  SteadyArguments() = default;
  /// Text is what text() gave.
  explicit SteadyArguments(std::string Text) : Text(std::move(Text)) {}

  /// Those of one launch.
  static SteadyArguments of(std::span<const std::string_view> Arguments) {
    std::string Text;
    for (std::string_view Argument : Arguments) {
      for (unsigned char Byte : Argument)
        (Text += Digits[Byte >> 4]) += Digits[Byte & 15];
      Text += ',';
    }
    return SteadyArguments(std::move(Text));
  }

  void add(const SteadyArguments &Other) {
    if (Text.empty())
      Text = Other.Text;
    else if (!Other.Text.empty())
      for (size_t At = 0; At < Text.size(); ++At)
        if (Text.size() != Other.Text.size() || Text[At] != Other.Text[At])
          Text[At] = '?';
  }

  /// The unsigned integer at that place of a parameter, if it is steady.
  std::optional<uint64_t> integerAt(unsigned Parameter, unsigned Offset,
                                    unsigned Bytes) const {
    std::string_view Own = Text;
    for (; Parameter && !Own.empty(); --Parameter)
      Own.remove_prefix(std::min(Own.find(','), Own.size() - 1) + 1);
    Own = Own.substr(0, Own.find(','));
    uint64_t Value = 0;
    for (size_t Byte = size_t(Offset) + Bytes; Byte-- > Offset;)
      for (size_t At : {2 * Byte, 2 * Byte + 1}) {
        if (At >= Own.size() || Digits.find(Own[At]) >= Digits.size())
          return std::nullopt;
        Value = Value << 4 | Digits.find(Own[At]);
      }
    return Value;
  }

  /// Two hex digits for a byte, '?' for one that varies, and a comma after each
  /// argument.
  const std::string &text() const { return Text; }

private:
  static constexpr std::string_view Digits = "0123456789abcdef";

  std::string Text;
};

} // namespace regopt

#endif
