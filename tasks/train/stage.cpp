#include "train/stage.h"

#include <nlohmann/json.hpp>

#include "train/broadcast.h"

namespace nlohmann {

template <class T>
struct adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    if (value) out = *value;
  }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

}  // namespace nlohmann

namespace reel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, name, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Evaluation, loss, scores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EpochReport, epoch, epochs, seconds, train, dev, best)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bookmark, reports, batch, seconds, steps, first_loss, finished)

using nlohmann::json;

Stage::Stage(Context& context, const TrainListener& listener, Tensors tensors)
    : context_(context),
      checkpoints_(listener.checkpoints),
      ranks_(listener.ranks),
      rank_(ranks_ != nullptr ? ranks_->rank() : 0),
      count_(listener.processes()),
      number_(checkpoints_ != nullptr ? checkpoints_->begin_stage() : 0),
      tensors_(std::move(tensors)) {}

Stage::~Stage() {
  if (checkpoints_ != nullptr) checkpoints_->end_stage();
}

Bookmark Stage::resume() {
  if (checkpoints_ == nullptr) return {};
  Checkpoints::Bytes bytes = checkpoints_->read_bookmark(number_);
  if (ranks_ != nullptr) broadcast(*ranks_, bytes);
  if (bytes.empty()) return {};
  const json saved = json::from_cbor(bytes);
  step_to_restore_ = saved.at("random_step").get<int>();
  return saved;
}

void Stage::restore() {
  if (!step_to_restore_) return;
  context_.set_step(*step_to_restore_);
  step_to_restore_.reset();
  const TrainerTensors tensors = tensors_();
  const std::vector<Tensor> all = stored(tensors);
  if (rank_ == 0) checkpoints_->read_tensors(number_, all);
  if (ranks_ == nullptr) return;
  for (const Tensor& tensor : all) broadcast(*ranks_, tensor);
  for (std::size_t i = 0; i < tensors.own.size(); ++i)
    tensors.own[i].assign(all[tensors.common.size() + i].select(0, rank_));
}

void Stage::offer(const Bookmark& bookmark) {
  if (checkpoints_ == nullptr) return;
  if (!bytes_) {
    bytes_ = 0;
    for (const Tensor& own : tensors_().common) *bytes_ += own.count() * size_of(own.type());
  }
  act(bookmark, checkpoints_->is_due(*bytes_), checkpoints_->must_stop());
}

void Stage::finish(const Bookmark& bookmark) {
  context_.set_step(context_.step());  // as `restore` leaves it, for the next network's weights
  if (checkpoints_ == nullptr) return;
  act(bookmark, checkpoints_->has_work_to_keep(), checkpoints_->end_stage());
}

void Stage::act(const Bookmark& bookmark, bool save, bool stop) {
  constexpr std::uint64_t kSave = 1, kStop = 2;
  std::uint64_t wishes = (save ? kSave : 0) | (stop ? kStop : 0);
  if (ranks_ != nullptr) ranks_->unite({&wishes, 1});
  if (wishes == kSave) checkpoints_->forgiving([&] { this->save(bookmark); });
  if (wishes < kStop) return;
  this->save(bookmark);
  checkpoints_->wait();
  // A launcher kills the other ranks as soon as one has gone.
  if (ranks_ != nullptr) ranks_->unite({&wishes, 1});
  throw Stopped("stopped and saved; to go on, add --resume");
}

void Stage::save(const Bookmark& bookmark) {
  const TrainerTensors tensors = tensors_();
  const std::vector<Tensor> all = stored(tensors);
  for (std::size_t i = 0; ranks_ != nullptr && i < tensors.own.size(); ++i) {
    const Tensor& room = all[tensors.common.size() + i];
    room.assign(tensors.own[i]);
    for (int rank = 0; rank < count_; ++rank) broadcast(*ranks_, room.select(0, rank), rank);
  }
  json saved = bookmark;
  saved["random_step"] = context_.step();
  checkpoints_->write(number_, json::to_cbor(saved), all);
}

std::vector<Tensor> Stage::stored(const TrainerTensors& tensors) const {
  std::vector<Tensor> all = tensors.common;
  for (const Tensor& own : tensors.own) {
    all.push_back(ranks_ == nullptr ? own.unsqueeze(0)
                                    : Tensor::lasting(context_, own.shape().inserted(0, count_)));
  }
  return all;
}

}  // namespace reel
