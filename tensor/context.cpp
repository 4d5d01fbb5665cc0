#include <reel/tensor/context.h>

#include <algorithm>

namespace reel {

Context::Context(Device device, const ContextOptions& options)
    : device_(std::move(device)),
      backend_(device_.driver().open()),
      arena_([this](Index bytes) { return backend_->allocate(bytes); }),
      seed_(options.seed),
      spare_rows_(options.spare_rows),
      loading_(options.loading),
      step_(backend_->allocate(sizeof(int))) {
  set_step(0);
}

void Context::begin_step() {
  backend_->increment(step_counter());
  draws_ = 0;
}

int Context::step() {
  int step = 0;
  backend_->download(&step, step_counter(), sizeof step);
  return step;
}

void Context::set_step(int step) {
  backend_->upload(step_counter(), &step, sizeof step);
  draws_ = 0;
}

bool Context::is_open(std::uint64_t scope) const { return std::ranges::contains(scopes_, scope); }

Scope::Scope(Context& context)
    : context_(context),
      device_frame_(context.arena_),
      host_frame_(context.host_arena_),
      id_(++context.scopes_opened_) {
  context_.scopes_.push_back(id_);
}

Scope::~Scope() {
  while (context_.scope() >= id_) context_.scopes_.pop_back();
}

}  // namespace reel
