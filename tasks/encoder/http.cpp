// libcurl is loaded when it is first needed: linking it would slow the start of every command.

#include "encoder/http.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <reel/kernels/error.h>
#include <reel/tensor/atomic_file.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <memory>

namespace reel {
namespace {

template <class Function>
Function* curl_function(const char* name) {
  void* library = dlopen("libcurl.so.4", RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) throw Error("cannot load libcurl: {}", dlerror());
  return reinterpret_cast<Function*>(function);
}

struct Transfer {
  const HttpRequest& request;
  decltype(curl_easy_getinfo)* get =
      curl_function<decltype(curl_easy_getinfo)>("curl_easy_getinfo");
  std::unique_ptr<CURL, void (*)(CURL*)> handle{curl_function<CURL*()>("curl_easy_init")(),
                                                curl_function<void(CURL*)>("curl_easy_cleanup")};
  HttpReply reply;
  std::exception_ptr error;  // which cannot pass through libcurl
};

std::size_t take_header(char* bytes, std::size_t /*one*/, std::size_t count, void* transfer) {
  static_cast<Transfer*>(transfer)->reply.headers.append(bytes, count);
  return count;
}

void add_to_body(Transfer& transfer, std::string_view bytes, Index total) {
  const HttpRequest& request = transfer.request;
  std::string& body = transfer.reply.body;
  if (std::max(total, std::ssize(body) + std::ssize(bytes)) > request.most_bytes)
    throw Error("it has more than {} bytes", request.most_bytes);
  if (body.empty()) body.reserve(total);
  body += bytes;
  if (request.on_progress) request.on_progress(std::ssize(body), total);
}

std::size_t take_body(char* bytes, std::size_t /*one*/, std::size_t count, void* own) {
  Transfer& transfer = *static_cast<Transfer*>(own);
  curl_off_t total = 0;
  transfer.get(transfer.handle.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
  try {
    add_to_body(transfer, {bytes, count}, std::max<Index>(total, 0));
    return count;
  } catch (...) {
    transfer.error = std::current_exception();
    return CURL_WRITEFUNC_ERROR;
  }
}

/// While it lives, the signals that ask a program to end are not delivered to this thread.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

HttpReply send(const HttpRequest& request) {
  Transfer transfer{request};
  const auto check = [](CURLcode code) {
    if (code != CURLE_OK)
      throw Error("{}", curl_function<const char*(CURLcode)>("curl_easy_strerror")(code));
  };
  const auto set = [&](CURLoption option, auto value) {
    check(curl_function<decltype(curl_easy_setopt)>("curl_easy_setopt")(transfer.handle.get(),
                                                                        option, value));
  };
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_USERAGENT, "reel");
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_CONNECTTIMEOUT, request.patience);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, request.patience);
  set(CURLOPT_NOBODY, request.most_bytes > 0 ? 0L : 1L);
  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_HEADERDATA, &transfer);
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_WRITEDATA, &transfer);
  if (!request.token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, request.token.c_str());
  }
  const CURLcode result =
      curl_function<CURLcode(CURL*)>("curl_easy_perform")(transfer.handle.get());
  if (transfer.error) std::rethrow_exception(transfer.error);
  if (result != CURLE_HTTP_RETURNED_ERROR) check(result);
  transfer.get(transfer.handle.get(), CURLINFO_RESPONSE_CODE, &transfer.reply.status);
  return std::move(transfer.reply);
}

void keep_download(const std::filesystem::path& path, std::string_view content) {
  const HeldSignals held;
  std::filesystem::create_directories(path.parent_path());
  AtomicFile file(path);
  file.write(content);
  file.commit();
}

std::string environment_setting(const char* name, const std::string& usual) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : usual;
}

std::string server_setting(const char* name, const std::string& usual) {
  std::string server = environment_setting(name, usual);
  if (server.ends_with('/')) server.pop_back();
  return server;
}

}  // namespace reel
