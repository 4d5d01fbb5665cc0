#pragma once

#include <reel/autograd/parameter.h>
#include <reel/autograd/var.h>

#include <initializer_list>
#include <memory>
#include <span>
#include <utility>

namespace reel {

enum class Mode {
  train,    ///< gradients and dropout
  inspect,  ///< gradients, but no dropout
  predict,  ///< neither: nothing is recorded for a backward pass
  /// As inspect, but recurrent layers take their stepwise form, and parameters' gradients stay on
  /// the tape. So it shows the inside of any model, and changes none.
  trace,
};

/// One thing on a tape: a value, or a piece of the backward pass.
struct Entry {
  Entry() = default;
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  virtual ~Entry() = default;
  virtual void backward() {}

  Entry* previous = nullptr;
};

/// Reverse-mode differentiation. Each op computes its value at once, and leaves on the tape a
/// function that passes its result's gradient to its inputs. An op comes after those that it uses,
/// so when `backward` calls the functions in reverse, each finds its result's gradient complete.
///
/// A tape is a Scope: all that is made on it lives in the context's arena, and ends with it.
class Tape {
 public:
  explicit Tape(Context& context, Mode mode = Mode::train);
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape();

  Context& context() const { return context_; }
  Mode mode() const { return mode_; }

  /// A value that needs no gradient.
  Var constant(const Tensor& value);
  /// A value whose gradient can be read from the Var after `backward`.
  Var variable(const Tensor& value);
  /// A parameter's value. Gradients are added to the parameter's own.
  Var use(const Parameter& parameter);

  /// Adds an op. `backward` is given the gradient of `value`, and calls add_grad on the inputs:
  ///
  ///     Var square(Var x) {
  ///       return x.tape().record("square", x.value() * x.value(), {x},
  ///                              [=](const Tensor& grad) { x.add_grad(grad * 2 * x.value()); });
  ///     }
  template <class Backward>
  Var record(const char* op, const Tensor& value, std::initializer_list<Var> inputs,
             const Backward& backward) {
    const Var out = result(op, value, inputs);
    if (out.needs_grad()) {
      on_backward([=] {
        if (out.has_grad()) backward(out.grad());
      });
    }
    return out;
  }

  // The two halves of `record`, for an op with several results or any number of inputs.

  /// An input may be undefined, if it is optional.
  Var result(const char* op, const Tensor& value, std::span<const Var> inputs);

  template <class Function>
  void on_backward(Function function) {
    append<Action<Function>>(std::move(function));
  }

  /// Room for `count` small things, such as Vars, that lasts as long as the tape.
  template <class T>
    requires std::is_trivially_destructible_v<T>
  std::span<T> array(Index count) {
    const std::span items(static_cast<T*>(take(count * Index{sizeof(T)})), count);
    std::uninitialized_value_construct(items.begin(), items.end());
    return items;
  }

  /// Adds an entry of any kind.
  template <class T, class... Args>
  T* append(Args&&... args) {
    T* entry = new (take(sizeof(T))) T(std::forward<Args>(args)...);
    entry->previous = std::exchange(last_, entry);
    return entry;
  }
  const Entry* last_entry() const { return last_; }

  /// Finds the gradient of `loss`, which has one element. A tape goes backward once.
  void backward(Var loss);
  /// The same for any Var, given the gradient that reaches it.
  void backward(Var output, const Tensor& grad);

 private:
  template <class Function>
  struct Action final : Entry {
    explicit Action(Function&& f) : function(std::move(f)) {}
    void backward() override { function(); }

    Function function;
  };

  void* take(Index bytes);
  Var add_node(const char* op, const Tensor& value, bool needs_grad);

  Context& context_;
  Scope scope_;
  Mode mode_;
  Entry* last_ = nullptr;
  bool went_backward_ = false;
};

}  // namespace reel
