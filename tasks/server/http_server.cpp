// One thread waits on all the sockets, so a slow client holds no worker, and workers predict.

#include "server/http_server.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <condition_variable>
#include <set>
#include <thread>

#include "server/service.h"

namespace reel::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t kMostBodyBytes = 1 << 20, kMostHeadBytes = 16 << 10, kMostConnections = 1000;
constexpr std::size_t kMostJobs = 512, kMostJobBytes = 32 << 20;  // that wait for a worker
constexpr std::size_t kReadBytes = 4096;
constexpr auto kLongestIdle = 75s;  // longer than the minute for which proxies keep a connection

Response too_busy() { return failure(503, "the server is too busy; try again later"); }

class Connection;

/// Only the sockets' thread touches it.
struct Hub {
  const Service& service;
  std::chrono::milliseconds timeout;
  asio::thread_pool* workers = nullptr;
  std::set<Connection*> connections;
  std::size_t jobs = 0, job_bytes = 0;
  bool is_closing = false;
};

/// Each step starts the next. It lives while one of them is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, Hub& hub)
      : socket_(std::move(socket)), deadline_(socket_.get_executor()), hub_(hub) {
    hub_.connections.insert(this);
    error_code ignored;
    std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { hub_.connections.erase(this); }

  void await_request(bool is_first) {
    while (buffer_.size() > 0 &&
           std::isspace(*static_cast<const unsigned char*>(buffer_.data().data())) != 0)
      buffer_.consume(1);  // some clients end a body with a line end
    if (buffer_.size() > 0) return read_head();
    if (hub_.is_closing) return hang_up(1s);
    if (!is_first) idle_since_ = Clock::now();
    is_waiting_ = true;
    allow(is_first ? hub_.timeout : kLongestIdle);
    socket_.async_read_some(buffer_.prepare(kReadBytes), [self = shared_from_this(), is_first](
                                                             error_code error, std::size_t bytes) {
      self->is_waiting_ = false;
      self->idle_since_ = Clock::time_point::max();
      self->buffer_.commit(bytes);
      if (!error) self->await_request(is_first);
    });
  }

  /// The latest time, unless it is between requests.
  Clock::time_point idle_since() const { return idle_since_; }

  /// Ends it soon, unless it is in the middle of a request.
  void dismiss() {
    error_code ignored;
    if (is_waiting_ && socket_.available(ignored) == 0) std::ignore = socket_.close(ignored);
    if (is_hung_up_) allow(1s);
  }

 private:
  struct Continuation {
    std::shared_ptr<Connection> self;
    void (Connection::*step)(error_code);

    void operator()(error_code error, std::size_t /*bytes*/ = 0) const { ((*self).*step)(error); }
  };
  Continuation then(void (Connection::*step)(error_code)) { return {shared_from_this(), step}; }

  /// For all the steps up to the next call, so a byte now and then does not prolong it.
  void allow(std::chrono::milliseconds time) {
    deadline_.expires_after(time);
    deadline_.async_wait([weak = weak_from_this()](error_code error) {
      const auto self = weak.lock();
      if (self && self->deadline_.expiry() <= Clock::now())
        std::ignore = self->socket_.close(error);
    });
  }

  Head head() const {
    const auto& request = parser_->get();
    const auto view = [](auto text) { return std::string_view(text.data(), text.size()); };
    return {view(request.method_string()), view(request.target()), view(request[http::field::host]),
            view(request[http::field::authorization])};
  }

  void read_head() {
    allow(hub_.timeout);
    parser_.emplace();
    parser_->header_limit(kMostHeadBytes);
    parser_->body_limit(kMostBodyBytes);
    http::async_read_header(socket_, buffer_, *parser_, then(&Connection::check_head));
  }

  void check_head(error_code error) {
    if (error) return refuse_unreadable(error);
    if (std::optional<Response> refusal = hub_.service.refusal(head()))
      return send(std::move(*refusal));
    if (parser_->get().version() < 11 ||
        !boost::beast::iequals(parser_->get()[http::field::expect], "100-continue"))
      return read_body({});
    constexpr std::string_view kGoOn = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(socket_, asio::buffer(kGoOn.data(), kGoOn.size()),
                      then(&Connection::read_body));
  }

  void read_body(error_code error) {
    if (error) return;
    if (parser_->is_done()) return answer({});
    http::async_read(socket_, buffer_, *parser_, then(&Connection::answer));
  }

  void answer(error_code error) {
    if (error) return refuse_unreadable(error);
    // So that /health is answered however busy the workers are.
    if (parser_->get().method() != http::verb::post) return send(hub_.service.answer(head(), ""));
    const std::size_t bytes = parser_->get().body().size();
    if (hub_.jobs >= kMostJobs || hub_.job_bytes + bytes > kMostJobBytes) return send(too_busy());
    ++hub_.jobs;
    hub_.job_bytes += bytes;
    allow(24h);
    // The sockets' thread must not run out of work meanwhile, and must be the one to let go of
    // this.
    auto back = asio::prefer(socket_.get_executor(), asio::execution::outstanding_work.tracked);
    asio::post(*hub_.workers, [self = shared_from_this(), back, bytes,
                               stale = Clock::now() + hub_.timeout]() mutable {
      // By then its client has likely given up, and asked again.
      Response response = Clock::now() > stale ? too_busy()
                                               : self->hub_.service.answer(
                                                     self->head(), self->parser_->get().body());
      asio::post(back, [self = std::move(self), response = std::move(response), bytes]() mutable {
        --self->hub_.jobs;
        self->hub_.job_bytes -= bytes;
        self->send(std::move(response));
      });
    });
  }

  void refuse_unreadable(error_code error) {
    if (error == http::error::body_limit)
      return send(failure(413, "the body is over the limit of 1 MiB"));
    if (error == http::error::header_limit)
      return send(failure(431, "the headers are over the limit of 16 KiB"));
    const bool is_malformed =
        error.category() == make_error_code(http::error::bad_method).category();
    if (is_malformed && error != http::error::end_of_stream)
      send(failure(400, "the request is not HTTP/1: " + error.message()));
  }

  void send(Response response) {
    response_ = {};
    response_.result(response.status);
    response_.set(http::field::content_type, std::string(response.type));
    response_.set("X-Content-Type-Options", "nosniff");
    if (!response.allow.empty()) response_.set(http::field::allow, std::string(response.allow));
    if (response.status == 401) response_.set(http::field::www_authenticate, "Bearer");
    response_.version(parser_->is_header_done() ? parser_->get().version() : 11);
    response_.keep_alive(parser_->is_done() && parser_->keep_alive() && !hub_.is_closing);
    response_.content_length(response.body.size());
    if (parser_->get().method() != http::verb::head) response_.body() = std::move(response.body);
    allow(hub_.timeout);
    http::async_write(socket_, response_, then(&Connection::finish));
  }

  void finish(error_code error) {
    if (error) return;
    const bool goes_on = response_.keep_alive();
    const bool is_all_read = parser_->is_done();
    std::string().swap(response_.body());  // an idle connection keeps no large buffers
    parser_.reset();
    if (goes_on) return await_request(false);
    hang_up(is_all_read || hub_.is_closing ? 1s : hub_.timeout);
  }

  /// Closing on unread bytes resets the connection, and the client would lose its answer.
  void hang_up(std::chrono::milliseconds patience) {
    is_hung_up_ = true;
    allow(patience);
    error_code ignored;
    discard_the_rest(socket_.shutdown(tcp::socket::shutdown_send, ignored));
  }

  void discard_the_rest(error_code error) {
    buffer_.clear();
    if (!error)
      socket_.async_read_some(buffer_.prepare(kReadBytes), then(&Connection::discard_the_rest));
  }

  tcp::socket socket_;
  asio::steady_timer deadline_;
  Hub& hub_;
  boost::beast::flat_buffer buffer_{4 * kMostHeadBytes};
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
  Clock::time_point idle_since_ = Clock::time_point::max();
  bool is_waiting_ = false, is_hung_up_ = false;
};

class Listener {
 public:
  Listener(asio::io_context& io, const tcp::endpoint& endpoint, Hub& hub)
      : acceptor_(io, endpoint), pause_(io), signals_(io, SIGINT, SIGTERM), hub_(hub) {
    signals_.async_wait([this](error_code /*error*/, int /*signal*/) { close(); });
    accept();
  }

  int port() const { return acceptor_.local_endpoint().port(); }

 private:
  void accept() {
    if (hub_.is_closing) return;
    if (hub_.connections.size() >= kMostConnections) return accept_later();
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (error) return accept_later();  // such as for want of file descriptors
      std::make_shared<Connection>(std::move(socket), hub_)->await_request(true);
      accept();
    });
  }

  /// The one that has been idle longest makes room.
  void accept_later() {
    const auto oldest = std::ranges::min_element(hub_.connections, {}, &Connection::idle_since);
    if (oldest != hub_.connections.end() && (*oldest)->idle_since() != Clock::time_point::max())
      (*oldest)->dismiss();
    pause_.expires_after(20ms);
    pause_.async_wait([this](error_code /*error*/) { accept(); });
  }

  void close() {
    hub_.is_closing = true;
    signals_.clear();  // so a second signal ends the process at once
    acceptor_.close();
    for (Connection* own : hub_.connections) own->dismiss();
  }

  tcp::acceptor acceptor_;
  asio::steady_timer pause_;
  asio::signal_set signals_;
  Hub& hub_;
};

tcp::endpoint endpoint_of(const ServeOptions& options) {
  error_code error;
  const auto address =
      asio::ip::make_address(options.host == "localhost" ? "127.0.0.1" : options.host, error);
  if (error) throw Error("--host must be an IP address or localhost, not {}", options.host);
  if (!address.is_loopback() && options.token.empty())
    throw Error("other machines can reach {}, so it needs --token or REEL_TOKEN", options.host);
  return {address, static_cast<unsigned short>(options.port)};
}

void follow_file(const std::stop_token& stop, LiveModel& model, const ServeOptions& options) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopping;
  while (!stopping.wait_for(lock, stop, 500ms, [&] { return stop.stop_requested(); })) {
    if (!model.reload_if_changed()) continue;
    const std::string error = model.status().error;
    options.note(error.empty() ? "reloaded " + options.model.string()
                               : "keeping the model in use: " + error);
  }
}

}  // namespace

void serve(const ServeOptions& options, const Device& device) {
  const tcp::endpoint endpoint = endpoint_of(options);
  LiveModel model(options.model, device);
  const Service service(model, options.token);
  const std::chrono::milliseconds timeout(std::llround(1000 * options.timeout));
  Hub hub{service, timeout};
  asio::io_context io(1);
  asio::thread_pool workers(options.workers);
  hub.workers = &workers;

  const std::string host = endpoint.address().is_v6() ? '[' + options.host + ']' : options.host;
  std::optional<Listener> listener;
  try {
    listener.emplace(io, endpoint, hub);
  } catch (const boost::system::system_error& error) {
    throw Error("cannot listen on {}:{}: {}", host, options.port, error.code().message());
  }
  options.note(
      fmt::format("serving {} at http://{}:{}", options.model.string(), host, listener->port()));
  const std::jthread follower(follow_file, std::ref(model), std::cref(options));
  io.run();
  workers.join();
}

}  // namespace reel::server
