#pragma once

#include <reel/kernels/types.h>

#include <functional>
#include <string>
#include <string_view>

namespace reel {

struct HttpRequest {
  std::string url;
  std::string token;  ///< is not passed on to another host
  long patience;      ///< the seconds to wait for a connection, or for more bytes
  /// Gets the body of a good reply in pieces, with its whole size, or 0. Without it, only the
  /// headers are asked for.
  std::function<void(std::string_view, Index)> on_body;
};

struct HttpReply {
  long status = 0;
  std::string headers;  ///< of every reply on the way, as redirects are followed
};

/// Throws if no whole reply comes.
HttpReply send(const HttpRequest& request);

}  // namespace reel
