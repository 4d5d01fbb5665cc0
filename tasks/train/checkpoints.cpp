// Checkpoints' files, and when to write them. A folder has a safetensors file for each call of the
// trainer. Its tensors are numbered, and one more, "record", is CBOR that describes the run.

#include <fcntl.h>
#include <libdeflate.h>
#include <reel/tasks/train/checkpoints.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>

namespace reel {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::string_view kPrefix = "stage-", kEnding = ".safetensors";
constexpr double kShareOfTime = 0.01;
constexpr double kBytesPerSecond = 2e9;  // a guess, until one has been written

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

struct Crc {
  std::uint32_t value = 0;

  void operator()(std::string_view bytes) {
    value = libdeflate_crc32(value, bytes.data(), bytes.size());
  }
};

std::string checksum_of(const std::vector<std::int8_t>& bytes) {
  return std::to_string(libdeflate_crc32(0, bytes.data(), bytes.size()));
}

bool is_stage(const fs::path& file) {
  return file.filename().string().starts_with(kPrefix) && file.extension() == kEnding;
}

/// With what a killed write left. Anything else in the folder is the user's.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder, missing)) {
    if (is_stage(file) ||
        (file.filename().string().starts_with(".reel-") && file.extension() == ".part"))
      files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

/// Gives what `use` makes of the file and its record. Errors name the file.
auto with_record(const fs::path& path, const auto& use) {
  const auto refuse = [&](std::string_view cause) {
    return Error("cannot resume {}: {}; to start afresh, delete it", path.parent_path().string(),
                 cause);
  };
  try {
    SafetensorsReader file(path);
    const auto bytes =
        file.values<std::int8_t>(file.contents().at("record"), [](auto /*piece*/) {});
    if (checksum_of(bytes) != file.metadata().at("checksum")) throw Error("it is damaged");
    return use(file, json::from_cbor(std::vector<std::uint8_t>(std::from_range, bytes)));
  } catch (const Error& error) {
    throw refuse(error.what());
  } catch (const std::out_of_range&) {
    throw refuse("it is damaged");
  }
}

}  // namespace

fs::path checkpoint_folder(fs::path model) { return model += ".checkpoint"; }

Checkpoints::Checkpoints(CheckpointOptions options) : options_(std::move(options)) {
  if (!options_.note) options_.note = [](const std::string& /*line*/) {};
  if (options_.folder.empty()) return;
  if (fs::exists(options_.folder) && !fs::is_directory(options_.folder))
    throw Error("cannot keep checkpoints in {}: it is no folder", options_.folder.string());
  if (!claim_folder()) {
    const std::string cause = fmt::format("another run is using {}", options_.folder.string());
    if (options_.resume) throw Error("cannot resume: {}", cause);
    options_.note(fmt::format("warning: {}, so this one keeps no checkpoints", cause));
    options_.folder.clear();
    is_locked_out_ = true;
    return;
  }
  std::vector<fs::path> files = files_in(options_.folder);
  std::erase_if(files, std::not_fn(is_stage));
  if (!files.empty()) {
    take_over(files);
  } else if (options_.resume) {
    options_.note(fmt::format("{} has nothing to resume, so training starts from the beginning",
                              options_.folder.string()));
  }
}

Checkpoints::~Checkpoints() {
  committing_ = {};                                             // waits
  if (lock_.use_count() > 0) ::rmdir(options_.folder.c_str());  // if it is empty
}

bool Checkpoints::claim_folder() {
  ::mkdir(options_.folder.c_str(), 0777);  // if this fails, so will the first write
  const int folder = ::open(options_.folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return true;
  if (::flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(folder);
    return false;
  }
  lock_ = {nullptr, [folder](const void* /*nothing*/) {
             ::flock(folder, LOCK_UN);  // or a forked child would keep it
             ::close(folder);
           }};
  return true;
}

void Checkpoints::take_over(const std::vector<fs::path>& files) {
  std::string change, device;
  for (const fs::path& path : files) {
    with_record(path, [&](SafetensorsReader& /*file*/, const json& record) {
      change = options_.identity.change_from({record.at("identity")});
      if (options_.resume && !change.empty()) throw Error("{} (change it back to go on)", change);
      device = record.at("device");
      earlier_seconds_ = std::max<double>(earlier_seconds_, record.at("seconds"));
    });
  }
  const std::string folder = options_.folder.string();
  if (options_.resume) {
    options_.note(fmt::format("resuming {}, after {:.0f} s of work", folder, earlier_seconds_));
    if (device != options_.device) {
      options_.note(fmt::format("warning: it is from {}, and {} will round differently", device,
                                options_.device));
    }
    hold_work_ = true;
    return;
  }
  if (earlier_seconds_ >= options_.seconds_worth_keeping) {
    throw Error("{} holds {:.1f} minutes of an unfinished run{}", folder, earlier_seconds_ / 60,
                change.empty() ? "; add --resume, or delete it"
                               : fmt::format(" ({}); delete it, or name another output", change));
  }
  options_.note(fmt::format("starting afresh, over a checkpoint with {:.0f} s of work",
                            std::exchange(earlier_seconds_, 0)));
  remove();
}

bool Checkpoints::ask_to_stop() {
  Activity expected = Activity::training;
  return !is_locked_out_ && activity_.compare_exchange_strong(expected, Activity::stopping);
}

int Checkpoints::begin_stage() {
  activity_ = Activity::training;
  return ++stages_;
}

void Checkpoints::forgiving(FunctionRef<> action) {
  try {
    action();
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& error) {
    options_.note(fmt::format("warning: no checkpoint for now: {}", error.what()));
    cost_ = options_.most_seconds;  // so that the next waits longest
  }
}

void Checkpoints::remove() {
  committing_ = {};  // waits
  std::error_code ignored;
  for (const fs::path& file : files_in(options_.folder)) fs::remove(file, ignored);
  hold_work_ = false;
}

fs::path Checkpoints::file_of(int stage) const {
  return options_.folder / fmt::format("{}{}{}", kPrefix, stage, kEnding);
}

double Checkpoints::seconds_of_work() const { return earlier_seconds_ + seconds_since(start_); }

bool Checkpoints::is_due(Index bytes) {
  if (options_.folder.empty()) return false;
  const double waited = seconds_since(last_write_);
  if (waited < options_.least_seconds) return false;
  if (committing_.valid()) {
    if (committing_.wait_for(Clock::duration()) != std::future_status::ready) return false;
    forgiving([this] { wait(); });
  }
  const double cost = cost_.value_or(static_cast<double>(bytes) / kBytesPerSecond);
  return waited >= std::min(cost / kShareOfTime, options_.most_seconds);
}

void Checkpoints::write(int stage, const Bytes& bookmark, std::span<const Tensor> tensors) {
  if (options_.folder.empty()) return;
  wait();
  const Clock::time_point start = last_write_ = Clock::now();
  json record = {{"identity", options_.identity.values},
                 {"device", options_.device},
                 {"seconds", seconds_of_work()},
                 {"bookmark", json::binary(bookmark)}};
  TensorFile file;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    Crc crc;
    visit_bytes(file.tensors[std::to_string(i)] = tensors[i], [&](auto piece) { crc(piece); });
    record["checksums"].push_back(crc.value);
  }
  ByteTensor& bytes = file.bytes["record"];
  bytes.values.append_range(json::to_cbor(record));
  bytes.shape = {std::ssize(bytes.values)};
  file.metadata["checksum"] = checksum_of(bytes.values);

  auto out = std::make_unique<AtomicFile>(file_of(stage));
  write_safetensors(*out, file);
  committing_ = std::async(std::launch::async, [this, out = std::move(out)] {
    out->commit();
    hold_work_ = true;
    return thread_seconds();
  });
  cost_ = seconds_since(start);
}

void Checkpoints::wait() {
  if (committing_.valid()) cost_ = cost_.value_or(0) + committing_.get();
}

Checkpoints::Bytes Checkpoints::read_bookmark(int stage) const {
  if (!options_.resume || options_.folder.empty() || !fs::exists(file_of(stage))) return {};
  return with_record(file_of(stage), [](SafetensorsReader& /*file*/, const json& record) {
    return Bytes(record.at("bookmark").get_binary());
  });
}

void Checkpoints::read_tensors(int stage, std::span<const Tensor> tensors) const {
  with_record(file_of(stage), [&](SafetensorsReader& file, const json& record) {
    const json& checksums = record.at("checksums");
    if (checksums.size() != tensors.size()) throw Error("it is of another model");
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      const SafetensorsReader::Stored& stored = file.contents().at(std::to_string(i));
      if (stored.shape != tensors[i].shape() || stored.type != tensors[i].type())
        throw Error("it is of another model");
      Crc crc;
      const Tensor saved =
          file.tensor(tensors[i].context(), stored, [&](auto piece) { crc(piece); });
      if (crc.value != checksums[i]) throw Error("it is damaged");
      tensors[i].assign(saved);
    }
  });
}

}  // namespace reel
