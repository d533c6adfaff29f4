#include "Support/JsonText.h"

#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace regopt {

Expected<json::Value> parseJson(StringRef Text) {
  const ArrayRef<char> Bytes(Text.data(), Text.size());
  if (std::string Converted; hasUTF16ByteOrderMark(Bytes) &&
                             convertUTF16ToUTF8String(Bytes, Converted))
    return parseJson(Converted);
  Text.consume_front("\xEF\xBB\xBF");
  if (Text.trim().empty())
    return createStringError("it is empty");
  Expected<json::Value> Value = json::parse(Text);
  if (Value)
    return Value;

  // "[5:1, byte=63]: Invalid JSON value"
  const std::string Fault = toString(Value.takeError());
  auto [Place, Why] = StringRef(Fault).split("]: ");
  if (const size_t Marker = Text.find("\n<<<<<<<"); Marker != StringRef::npos)
    return createStringError("line " +
                             Twine(Text.take_front(Marker).count('\n') + 2) +
                             " starts a merge conflict");
  return createStringError("line " + Place.ltrim('[').split(':').first + ": " +
                           Why);
}

} // namespace regopt
