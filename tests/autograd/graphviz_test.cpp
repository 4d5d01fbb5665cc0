#include <gmock/gmock.h>
#include <reel/autograd/graphviz.h>
#include <reel/autograd/ops.h>

#include <algorithm>

namespace reel {
namespace {

using testing::HasSubstr;

TEST(Graphviz, ShowsEachValueOnceWithItsGradient) {
  Context context(Device::reference());
  const Parameter w(Tensor::full(context, {1}, 3));
  Tape tape(context);
  const Var used = tape.use(w);
  exp(used);  // which the result does not need
  const Var y = used * used;
  tape.backward(y);
  const std::string dot = to_graphviz(y, {{{y, "y"}}, {{"w", w}}});
  EXPECT_THAT(dot, HasSubstr(R"(n0 [label="y\nmultiply [1]\n|grad| 1")"));
  EXPECT_THAT(dot, HasSubstr(R"(n1 [label="w\nparameter [1]\n|grad| 6")"));
  EXPECT_THAT(dot, HasSubstr("n1 -> n0;\n  n1 -> n0;\n"));
  EXPECT_THAT(dot, Not(HasSubstr("n2")));
}

TEST(Graphviz, ANameStaysText) {
  Context context(Device::reference());
  Tape tape(context);
  const Var x = tape.constant(Tensor::zeros(context, {}));
  EXPECT_THAT(to_graphviz(x, {{{x, "\"];\n\\N&lt;"}}}),
              HasSubstr(R"(label="\"]; \\N&amp;lt;\nconstant)"));
  EXPECT_THAT(to_graphviz(x, {{{x, "a\x1B\x7F\u0080\u009F\uFFFF\u00A0é"}}}),
              HasSubstr("label=\"a     \u00A0é\\nconstant"));
}

}  // namespace
}  // namespace reel
