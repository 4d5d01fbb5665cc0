#include "server/service.h"

#include <reel/tasks/json.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

namespace reel::server {
namespace {

using nlohmann::json;

constexpr std::size_t kMostTexts = 10'000;

json object_in(std::string_view body) {
  if (body.contains('\0')) throw Error("the body is not JSON in UTF-8: it has a NUL byte");
  json request;
  try {
    request = json::parse(body);
  } catch (const json::parse_error& error) {
    throw Error("the body is not JSON in UTF-8, from byte {}", error.byte);
  } catch (const json::out_of_range&) {
    throw Error("the body has a number that is too large");
  }
  if (!request.is_object())
    throw Error(R"(the body must be an object, such as {{"text": "hello"}})");
  return request;
}

std::optional<Moment> now_in(const json& request) {
  const auto given = request.find("now");
  if (given == request.end() || given->is_null()) return std::nullopt;
  const auto now = given->is_string() ? parse_moment(given->get<std::string>()) : std::nullopt;
  if (!now) throw Error(R"("now" must be a date and time such as 2022-03-15T09:00)");
  return now;
}

Response parse_one(LiveModel& model, std::string_view body) {
  json request = object_in(body);
  if (!request["text"].is_string()) throw Error(R"("text" must be a string)");
  const std::string_view text = request["text"].get_ref<const std::string&>();
  return {.body = to_json(model.predict({&text, 1}, now_in(request)).front())};
}

Response parse_many(LiveModel& model, std::string_view body) {
  json request = object_in(body);
  const json& given = request["texts"];
  if (!given.is_array() || !std::ranges::all_of(given, &json::is_string))
    throw Error(R"("texts" must be a list of strings)");
  if (given.size() > kMostTexts)
    return failure(
        413, fmt::format("a batch may have {} texts, and this has {}", kMostTexts, given.size()));
  std::vector<std::string_view> texts;
  for (const json& text : given) texts.emplace_back(text.get_ref<const std::string&>());
  std::string all = "[";
  for (const Prediction& prediction : model.predict(texts, now_in(request)))
    all.append(all.size() > 1 ? "," : "").append(to_json(prediction));
  return {.body = std::move(all) + ']'};
}

Response status(LiveModel& model, std::string_view /*body*/) {
  const auto [file, labels, loads, error] = model.status();
  const json fields = {{"model_file", file},
                       {"intents", labels.intents},
                       {"slot_types", labels.slot_types},
                       {"loads", loads},
                       {"reload_error", error.empty() ? json() : json(error)}};
  return {.body = fields.dump(-1, ' ', false, json::error_handler_t::replace)};
}

struct Route {
  std::string_view method, path;
  bool is_open;  // it tells nothing of the model, so it needs no token
  Response (*answer)(LiveModel&, std::string_view body);
};

constexpr auto kRoutes = std::to_array<Route>(
    {{"POST", "/model/parse", false, parse_one},
     {"POST", "/model/parse/batch", false, parse_many},
     {"GET", "/status", false, status},
     {"GET", "/health", true,
      [](LiveModel&, std::string_view) { return Response{.body = R"({"status":"ok"})"}; }},
     {"GET", "/", true, [](LiveModel&, std::string_view) {
        return Response{.body = std::string(page()), .type = "text/html; charset=utf-8"};
      }}});

const Route* route_of(const Head& head) {
  const auto* found =
      std::ranges::find(kRoutes, head.target.substr(0, head.target.find('?')), &Route::path);
  return found != kRoutes.end() ? found : nullptr;
}

std::string in_lower_case(std::string_view header) {
  std::string text(header);
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// Takes as long wherever they differ.
bool is_secret(std::string_view given, std::string_view secret) {
  unsigned difference = given.size() == secret.size() ? 0 : 1;
  for (const auto [a, b] : std::views::zip(given, secret))
    difference |= static_cast<unsigned char>(a ^ b);
  return difference == 0;
}

/// A web page can make its own name lead to 127.0.0.1, but its requests then carry that name.
bool names_this_machine(std::string_view host) {
  if (host.starts_with('[')) return true;  // an IPv6 address
  const std::string name = in_lower_case(host.substr(0, host.find(':')));
  return name == "localhost" || name == "localhost." ||
         name.find_first_not_of("0123456789.") == name.npos;
}

}  // namespace

Response failure(int status, std::string_view message) { return {status, error_json(message)}; }

bool Service::has_token(const Head& head) const {
  constexpr std::string_view kScheme = "bearer ", kKey = "token=";
  if (in_lower_case(head.authorization).starts_with(kScheme) &&
      is_secret(head.authorization.substr(kScheme.size()), token_))
    return true;
  const std::string_view query = head.target.substr(head.target.find('?') + 1);
  return std::ranges::any_of(query | std::views::split('&'), [&](auto part) {
    const std::string_view pair(part);
    return pair.starts_with(kKey) && is_secret(pair.substr(kKey.size()), token_);
  });
}

std::optional<Response> Service::refusal(const Head& head) const {
  const Route* route = route_of(head);
  if (route == nullptr) return failure(404, "there is no such path; try POST /model/parse");
  if (head.method != route->method && (head.method != "HEAD" || route->method != "GET")) {
    Response wrong = failure(405, fmt::format("{} takes {}", route->path, route->method));
    wrong.allow = route->method;
    return wrong;
  }
  if (route->is_open) return std::nullopt;
  if (token_.empty() && !names_this_machine(head.host))
    return failure(403, "without --token, the Host must be localhost or an address");
  if (!token_.empty() && !has_token(head))
    return failure(
        401, "the token is wrong or missing; send Authorization: Bearer TOKEN, or ?token=TOKEN");
  return std::nullopt;
}

Response Service::answer(const Head& head, std::string_view body) const {
  try {
    return route_of(head)->answer(model_, body);
  } catch (const DeviceError& error) {
    return failure(500, error.what());
  } catch (const Error& error) {
    return failure(400, error.what());
  } catch (const std::exception& error) {
    return failure(500, error.what());
  }
}

}  // namespace reel::server
