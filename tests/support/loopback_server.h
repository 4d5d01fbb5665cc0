#pragma once

#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include <functional>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace reel {

/// An HTTP server on a free port of the loopback address. It answers one call at a time, on a
/// thread of its own.
class LoopbackServer {
 public:
  struct Call {
    int client;
    std::string request, method, path;

    /// The text of a whole reply. Each of `headers` ends in CRLF.
    std::string reply(int status, const std::string& body = "",
                      const std::string& headers = "") const {
      return fmt::format("HTTP/1.1 {} -\r\n{}Connection: close\r\nContent-Length: {}\r\n\r\n{}",
                         status, headers, body.size(), method == "GET" ? body : "");
    }

    /// False once the client has gone.
    bool send(std::string_view bytes) const {
      return ::send(client, bytes.data(), bytes.size(), MSG_NOSIGNAL) >= 0;
    }
  };

  explicit LoopbackServer(std::function<void(const Call&)> answer) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* any = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, any, size) != 0 || listen(socket_, 8) != 0 ||
        getsockname(socket_, any, &size) != 0)
      throw std::runtime_error("cannot listen");
    port_ = ntohs(address.sin_port);
    thread_ = std::jthread([this, answer = std::move(answer)] {
      for (int client = 0; (client = accept(socket_, nullptr, nullptr)) >= 0; close(client))
        answer(call_from(client));
    });
  }

  ~LoopbackServer() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }

  int port() const { return port_; }

 private:
  static Call call_from(int client) {
    Call call{client};
    for (char c = 0; !call.request.ends_with("\r\n\r\n") && read(client, &c, 1) == 1;)
      call.request += c;
    std::istringstream(call.request) >> call.method >> call.path;
    return call;
  }

  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace reel
