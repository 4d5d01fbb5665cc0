#pragma once

// What the server answers, apart from how requests reach it.

#include "server/live_model.h"

namespace reel::server {

struct Head {
  std::string_view method, target, host, authorization;
};

struct Response {
  int status = 200;
  std::string body;
  std::string_view type = "application/json";
  std::string_view allow;  ///< the method that a path takes, if another was tried
};

Response failure(int status, std::string_view message);

class Service {
 public:
  /// Without a token, it answers only requests that are addressed to this machine.
  Service(LiveModel& model, std::string token) : model_(model), token_(std::move(token)) {}

  /// What can be told before the body is read.
  std::optional<Response> refusal(const Head& head) const;
  /// For a request that was not refused. Any number of threads may call it.
  Response answer(const Head& head, std::string_view body) const;

 private:
  bool has_token(const Head& head) const;

  LiveModel& model_;
  std::string token_;
};

/// To try sentences in a browser.
std::string_view page();

}  // namespace reel::server
