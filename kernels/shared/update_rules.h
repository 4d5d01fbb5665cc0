// What each optimiser does to one weight. Included as cells.h is; it also needs sqrt.

/// The numbers that every weight shares in one update.
template <class T>
struct UpdateScalars {
  T clip;  // multiplies each gradient
  T keep;  // multiplies each weight: decoupled weight decay
  T rate;
  T momentum_decay, momentum_gain, variance_decay, variance_gain;
  T variance_correction;
  T epsilon;

  constexpr explicit UpdateScalars(const UpdateArgs& args) {
    const double learning_rate = *as<T>(args.learning_rate);
    const double norm = args.grad_norm != nullptr ? *as<T>(args.grad_norm) : 0;
    // Adam's averages start at zero, and are scaled up until they have forgotten it.
    const auto warmth = [&](double decay) {
      return args.rule == UpdateRule::adam ? 1 - std::pow(decay, *args.step) : 1;
    };
    clip = static_cast<T>(norm > args.max_norm ? args.max_norm / norm : 1);
    keep = static_cast<T>(1 - learning_rate * args.weight_decay);
    rate = static_cast<T>(learning_rate / warmth(args.momentum_decay));
    momentum_decay = static_cast<T>(args.momentum_decay);
    momentum_gain = static_cast<T>(args.rule == UpdateRule::adam ? 1 - args.momentum_decay : 1);
    variance_decay = static_cast<T>(args.variance_decay);
    variance_gain = static_cast<T>(1 - args.variance_decay);
    variance_correction = static_cast<T>(1 / warmth(args.variance_decay));
    epsilon = static_cast<T>(args.epsilon);
  }
};

template <class V>
struct Weight {
  V value, grad, momentum, variance;
};

/// SGD smooths the gradient, RMSprop divides it by its usual size, and Adam does both.
template <class V, class T>
constexpr Weight<V> updated(UpdateRule rule, const UpdateScalars<T>& s, Weight<V> weight) {
  const V grad = weight.grad * constant<V>(s.clip);
  V direction = grad;
  if (rule != UpdateRule::rmsprop) {
    weight.momentum =
        constant<V>(s.momentum_decay) * weight.momentum + constant<V>(s.momentum_gain) * grad;
    direction = weight.momentum;
  }
  if (rule != UpdateRule::sgd) {
    weight.variance = constant<V>(s.variance_decay) * weight.variance +
                      constant<V>(s.variance_gain) * grad * grad;
    const V usual = sqrt(weight.variance * constant<V>(s.variance_correction));
    direction = direction / (usual + constant<V>(s.epsilon));
  }
  weight.value = constant<V>(s.keep) * weight.value - constant<V>(s.rate) * direction;
  weight.grad = constant<V>(0);
  return weight;
}

/// The same in place, for element i of a parameter.
template <class T>
constexpr void update_weight(UpdateRule rule, const UpdateScalars<T>& scalars, const Trainable& p,
                             Index i) {
  Weight<T> weight{as<T>(p.value)[i], as<T>(p.grad)[i], 0, 0};
  if (p.momentum != nullptr) weight.momentum = as<T>(p.momentum)[i];
  if (p.variance != nullptr) weight.variance = as<T>(p.variance)[i];
  weight = updated(rule, scalars, weight);
  as<T>(p.value)[i] = weight.value;
  as<T>(p.grad)[i] = weight.grad;
  if (p.momentum != nullptr) as<T>(p.momentum)[i] = weight.momentum;
  if (p.variance != nullptr) as<T>(p.variance)[i] = weight.variance;
}
