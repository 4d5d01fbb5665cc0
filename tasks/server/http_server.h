#pragma once

#include <reel/kernels/device.h>

#include <filesystem>
#include <functional>
#include <string>

namespace reel::server {

struct ServeOptions {
  std::filesystem::path model;
  std::string host = "127.0.0.1";
  int port = 5005;  ///< 0 takes any that is free
  std::string token;
  int workers = 1;
  double timeout = 10;  ///< seconds, for a client to send a request or to take an answer
  std::function<void(const std::string&)> note;
};

/// Until SIGINT or SIGTERM, after which the requests that have arrived are still answered. Throws
/// if it cannot listen, or would listen beyond this machine without a token.
void serve(const ServeOptions& options, const Device& device);

}  // namespace reel::server
