// What regopt and the replay library inside the user's program say to each
// other. Both include this file, so it uses nothing of LLVM's.
//
// A message is one line of tab-separated fields on a Unix socket. The library
// opens a connection for each thing that it has to say:
//
//   started                 the driver has loaded the library
//   refused REASON          the library cannot work; the program exits
//   kernel SYMBOL           answered with `ignore` (never ask about this symbol
//                           again) or `identify`
//
// After `identify` it says which code the launch runs, with a pair of
// CodeHashes for each that it may be:
//
//   code ARCH [WHOLE UNLINKED]...
//
// That is answered with `ignore` (never ask about this function again), `pass`
// (let this launch run) or `stop`.
//
// After `stop` it answers `refused REASON`, or
//
//   stopped GPU ARCH GEOMETRY ARGUMENTS WAS_QUERIED WRITTEN_BYTES
//
// and serves requests until the connection closes, which ends the program.
// Kernel 0 is the program's own.
//
//   load FILE SYMBOL GEOMETRY  ->  ok ID
//   check ID TOLERANCE         ->  ok LESSONS ALLOWANCES
//                                  | differs REASON | unsure
//   time ID                    ->  ok NANOSECONDS
//   survey ID                  ->  ok STORES_ANYTHING
//   no-survey 0                ->  ok
//
// With a stand-in, it runs nothing at the launch and serves no request.
//
// A check of kernel 0 teaches the Comparer. A check is `unsure` when the bits
// differ and there has been neither a survey, which runs the probe, nor word
// that there will be none.
//
// Any request may be answered with `failed REASON`, or with `faulted REASON`,
// after which the program is gone.
#ifndef REGOPT_REPLAY_PROTOCOL_H
#define REGOPT_REPLAY_PROTOCOL_H

#include <cerrno>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace regopt::replay {

/// The socket's path.
constexpr const char *SocketVariable = "REGOPT_REPLAY_SOCKET";
/// The CUPTI library to load.
constexpr const char *CuptiVariable = "REGOPT_CUPTI";
/// A cubin and its kernel, which stand in for the program's kernel of the third
/// symbol whenever the program asks the driver about that.
constexpr const char *StandInFileVariable = "REGOPT_STAND_IN_FILE";
constexpr const char *StandInSymbolVariable = "REGOPT_STAND_IN_SYMBOL";
constexpr const char *StandInForVariable = "REGOPT_STAND_IN_FOR";
/// How many nanoseconds the launch takes in the program, where that is known.
constexpr const char *TypicalTimeVariable = "REGOPT_TYPICAL_TIME";

/// Never empty.
using Message = std::vector<std::string>;

inline std::optional<sockaddr_un> socketAddress(const std::string &Path) {
  sockaddr_un Address = {AF_UNIX};
  if (Path.size() >= sizeof(Address.sun_path))
    return std::nullopt;
  std::memcpy(Address.sun_path, Path.c_str(), Path.size() + 1);
  return Address;
}

/// Owns one end of a connection.
class Channel {
public:
  explicit Channel(int Socket = -1) : Socket(Socket) {}
  Channel(Channel &&Other) noexcept : Socket(std::exchange(Other.Socket, -1)) {}
  Channel &operator=(Channel &&Other) noexcept {
    std::swap(Socket, Other.Socket);
    return *this;
  }
  ~Channel() {
    if (Socket >= 0)
      close(Socket);
  }

  /// When nobody listens, every send and receive on the result fails.
  static Channel connectTo(const std::string &Path) {
    Channel Link(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    std::optional<sockaddr_un> Address = socketAddress(Path);
    while (Address) {
      if (connect(Link.Socket, reinterpret_cast<sockaddr *>(&*Address),
                  sizeof(*Address)) == 0)
        return Link;
      if (errno != EINTR)
        break;
    }
    return Channel();
  }

  int descriptor() const { return Socket; }

  bool send(const Message &Fields) const {
    std::string Line;
    for (const std::string &Field : Fields)
      Line += Field + '\t';
    Line.back() = '\n';
    for (size_t Sent = 0; Sent < Line.size();) {
      ssize_t Count =
          ::send(Socket, &Line[Sent], Line.size() - Sent, MSG_NOSIGNAL);
      if (Count < 0 && errno != EINTR)
        return false;
      Sent += Count < 0 ? 0 : Count;
    }
    return true;
  }

  /// Waits for a message. None when the other end has closed. The two ends
  /// take turns, so nothing ever follows the line.
  std::optional<Message> receive() const {
    Message Fields(1);
    for (char Buffer[4096];;) {
      ssize_t Count = recv(Socket, Buffer, sizeof(Buffer), 0);
      if (Count == 0 || (Count < 0 && errno != EINTR))
        return std::nullopt;
      for (ssize_t I = 0; I < Count; ++I) {
        if (Buffer[I] == '\n')
          return Fields;
        if (Buffer[I] == '\t')
          Fields.emplace_back();
        else
          Fields.back() += Buffer[I];
      }
    }
  }

private:
  int Socket;
};

} // namespace regopt::replay

#endif
