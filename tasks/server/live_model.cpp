#include "server/live_model.h"

#include <sys/stat.h>

#include "model_file.h"

namespace reel::server {

LiveModel::LiveModel(std::filesystem::path path, Device device)
    : path_(std::move(path)), device_(std::move(device)), seen_(stamp()) {
  load();
}

LiveModel::Stamp LiveModel::stamp() const {
  struct stat file{};
  if (stat(path_.c_str(), &file) != 0) return {};
  return {static_cast<std::int64_t>(file.st_dev), static_cast<std::int64_t>(file.st_ino),
          file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

void LiveModel::load() {
  auto fresh = std::make_shared<Loaded>(predictor_factory(ModelFile(path_, device_)));
  const Labels labels = fresh->idle.emplace_back(fresh->make())->labels();
  const std::scoped_lock lock(mutex_);
  loaded_.swap(fresh);
  status_ = {path_.filename().string(), labels, status_.loads + 1};
}

bool LiveModel::reload_if_changed() {
  constexpr int kLooksBetweenTries = 20;  // as a failure may have been for want of memory
  const Stamp now = stamp();
  const std::string earlier = status().error;
  const bool is_due = !earlier.empty() && ++looks_ % kLooksBetweenTries == 0;
  if (std::exchange(seen_, now) == now && !is_due) return false;
  try {
    load();
    return true;
  } catch (const std::exception& error) {
    const std::scoped_lock lock(mutex_);
    status_.error = error.what();
    return status_.error != earlier;
  }
}

LiveModel::Status LiveModel::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

std::vector<Prediction> LiveModel::predict(std::span<const std::string_view> texts,
                                           std::optional<Moment> now) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Loaded> own = loaded_;
  std::unique_ptr<TextPredictor> predictor;
  if (!own->idle.empty()) {
    predictor = std::move(own->idle.back());
    own->idle.pop_back();
  }
  lock.unlock();

  if (!predictor) predictor = own->make();
  predictor->set_now(now);
  std::vector<Prediction> predictions = predictor->predict(texts);

  const std::scoped_lock again(mutex_);
  own->idle.push_back(std::move(predictor));
  return predictions;
}

}  // namespace reel::server
