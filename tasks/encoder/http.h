#pragma once

// What the hub and `reel data get` share: asking a server, and keeping what comes.

#include <reel/kernels/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace reel {

struct HttpRequest {
  std::string url;
  std::string token;  ///< is not passed on to another host
  long patience;      ///< the seconds to wait for a connection, or for more bytes
  /// A longer body is cut off, as an error. With 0, only the headers are asked for.
  Index most_bytes = 0;
  /// Hears how many bytes have come, and how many the server announced, or 0.
  std::function<void(Index, Index)> on_progress;
};

struct HttpReply {
  long status = 0;
  std::string headers;  ///< of every reply on the way, as redirects are followed
  std::string body;     ///< stays in memory, so that a killed download leaves no part of a file
};

/// Throws if no whole reply comes.
HttpReply send(const HttpRequest& request);

/// Makes the file's folder too. A signal such as Ctrl-C waits until the file is whole.
void keep_download(const std::filesystem::path& path, std::string_view content);

/// An environment variable, or `usual` if it is unset or empty.
std::string environment_setting(const char* name, const std::string& usual = {});

/// The same for a server's address, which loses a last slash.
std::string server_setting(const char* name, const std::string& usual);

}  // namespace reel
