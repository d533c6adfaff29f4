#include "Expressions.h"

#include <numeric>

namespace regopt {

/// nvcc 13.0 never finishes `bytes[bytes[1] * 6 % 3]` in shared memory, where
/// the index is 0 and yet needs the byte beside it.
static unsigned primeToLengths(unsigned Factor) {
  while (std::gcd(Factor, 2U * 3 * 5 * 7) != 1)
    ++Factor;
  return Factor;
}

std::string Expressions::expand(std::string_view Pattern,
                                const std::vector<std::string> &Arguments) {
  std::string Text;
  ++Depth;
  for (size_t I = 0; I < Pattern.size(); ++I) {
    if (Pattern[I] != '$') {
      Text += Pattern[I];
      continue;
    }
    switch (char Code = Pattern[++I]) {
    case 'u':
      Text += integer();
      break;
    case 'f':
      Text += floating();
      break;
    case 'c':
      Text += expand(Dice.pick({"($u & 4) != 0", "$u % 3 != 0", "$u < $u",
                                "$f < $f", "(hash ^ $u) >> 31 != 0"}));
      break;
    case 'r':
      Text += expand("(hash + $u) % 7 == 0");
      break;
    case 'k':
      Text += std::to_string(Dice.between(1, 999)) + "u";
      break;
    case 'p':
      Text += std::to_string(primeToLengths(Dice.between(1, 999))) + "u";
      break;
    default:
      Text += Arguments[Code - '0'];
    }
  }
  --Depth;
  return Text;
}

std::string Expressions::subscript(unsigned Length) {
  if (Depth > 3 || Dice.oneIn(2))
    return "[" + std::to_string(Dice.below(Length)) + "]";
  return expand("[$u % $0]", {std::to_string(Length)});
}

std::string Expressions::element(const Variable &Of, bool Stepping) {
  if (Of.Kind == Variable::Pointer && Of.Lengths.empty())
    return "(*" + Of.Name + ")";
  std::string Text = Of.Name;
  for (unsigned Length : Of.Lengths) {
    Text += Stepping ? "[step++ % " + std::to_string(Length) + "]"
                     : subscript(Length);
    Stepping = false;
  }
  return Text;
}

Place Expressions::place(const Variable &In, bool Stepping) {
  std::string Text = element(In, Stepping);
  if (In.Element->Fields.empty())
    return {Text, In.Element, false, In.IsFromOutput};
  const Field &Member = Dice.pick(In.Element->Fields);
  Text += Member.Path;
  if (Member.Length)
    Text += subscript(Member.Length);
  return {Text, Member.Scalar, Member.IsBitField};
}

Place Expressions::anyPlace() {
  auto HasValue = [](const Variable &V) { return V.Kind != Variable::Lambda; };
  return place(*Dice.pick(Names.visible(HasValue)));
}

std::string Expressions::integer() {
  if (Depth < 3 && Dice.oneIn(3))
    return expand(
        Dice.pick({"($u + $u)", "($u - $u)", "($u ^ $u)", "($u * $p)",
                   "($u * ($u | 1))", "($u >> ($u & 7))", "($c ? $u : $u)",
                   "in[$u & 255]", "fold($u, $f)"}));
  if (Dice.oneIn(12))
    return expand(Dice.pick({"$k", "unsigned(__LINE__)",
                             "unsigned(sizeof __func__ + __func__[1])"}));
  Place Source = anyPlace();
  if (Dice.oneIn(30) && !Source.IsBitField)
    return "unsigned(sizeof(" + Source.Text + "))";
  if (Source.IsInOutput)
    return "settled(" + Source.Text + ")";
  if (Source.Scalar->Name == "unsigned" && !Source.IsBitField)
    return Source.Text;
  return "bits(" + Source.Text + ")";
}

// A product always has a factor below one, which keeps infinities rare.
std::string Expressions::floating() {
  if (Depth < 3 && Dice.oneIn(3))
    return expand(Dice.pick({"($f + $f)", "($f - $f)", "($f * unit($u) + $f)",
                             "($f / 7)", "($c ? $f : -$f)"}));
  Place Source = anyPlace();
  if (Source.Scalar->Operations == Arithmetic::Floating)
    return "float(" + Source.Text + ")";
  return "unit(bits(" + Source.Text + "))";
}

} // namespace regopt
