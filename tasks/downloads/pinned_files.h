#pragma once

// The size and the SHA-256 of each file. docs/public-data.md says how they were confirmed.

#include <array>

#include "downloads/public_sets.h"

namespace reel::downloads {

// clang-format off
inline constexpr auto kSnipsFiles = std::to_array<PinnedFile>({
    {"train/seq.in", 617079, "04ad1e3f2121d83c6478f9a4b17d2dbdc21d06d6127f73cb7af835ed733f9855"},
    {"train/seq.out", 950926, "fd5f2121d8055827e5d6b3d3bac30f3d7e94e82a5d437751960cbdd9e1b4f6d3"},
    {"train/label", 184532, "bfd7df6cf9dd76c5da5d8b61bc85f90386197bdd3d7510c1d324c051537b962f"},
    {"dev/seq.in", 33629, "64e0f6d8ad8aab3a3828164d7d53731a0993d3ca1aed437ceaca6d3d568d410e"},
    {"dev/seq.out", 50626, "712e6d34feb8d52d208b820a5f8bae6e6ff990f08374507dfde22de389088319"},
    {"dev/label", 9900, "9c1dd041216f647bcfca838aaf1a48eb5781e4404256d31ff07cd38a5436c52f"},
    {"test/seq.in", 33121, "c1e341173fcea2951a8ca371956a6f81c76de87b9583c62eb87edd6158fa3a7c"},
    {"test/seq.out", 50918, "58c07c9097d5e1f78889765c2a535a160f6455b90b3142055c8051847afcca47"},
    {"test/label", 10120, "37a26da3ad079bb41c42c85a3a8f827eb47efec4c5917ce5d08f4b2736e4f830"},
});

inline constexpr auto kAtisFiles = std::to_array<PinnedFile>({
    {"train/seq.in", 289848, "3a670980841b21ab39088b2595efc17d487cdc45769c075a3e5f9458bba28c7f"},
    {"train/seq.out", 415557, "14c7131bd66562f797dbd7189bc7358f0cf354c6afb0785a9ab973c35b58f34c"},
    {"train/label", 57831, "d0a771547665eecbdf9f96ea015ef07d1f6ee9f063e861020dafabb3c2a04377"},
    {"dev/seq.in", 32761, "c7435b96e7948393608c34819628e863c5338f11ca68e8f896d2cc041d8e17f8"},
    {"dev/seq.out", 47763, "83ccff3e36f83a993f8e5b5b82adf3256076f234abda4d784051381d7ac76922"},
    {"dev/label", 6518, "06957cfe6fdffac84f8280bc3a1f8ca85c85631b363817aa4543aac611f8addf"},
    {"test/seq.in", 52122, "4b2119fc59c37f9398c6605db435d4f467505009e6ee3e5af04fed09f39dc397"},
    {"test/seq.out", 81238, "a4690d6bceadc06876d1ff99bc401744aa981cb321e598ae12a3859d7be53254"},
    {"test/label", 11634, "ce4bfe6590d9498e1078f30b4137d3e8b3e94277b444b26360c0bf2e9e282761"},
});

inline constexpr auto kBankingFiles = std::to_array<PinnedFile>({
    {"train.csv", 839073, "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b"},
    {"test.csv", 239961, "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d"},
    {"categories.json", 2036, "53261da888122daf2d120d925458631d9619e15d82e56052e7a42e535ce32b63"},
});

inline constexpr auto kFewShotFiles = std::to_array<PinnedFile>({
    {"train_5/seq.in", 22316, "09125b6aeb6852b07cf707c690fe23273217243ae259f49e26b0dc3f2f6d502b"},
    {"train_5/label", 8245, "e6be8a04aba7c583474bb20595e36e3fd68845121dac2840e320e6398e2de3d2"},
    {"train_10/seq.in", 45357, "3b9f7eebee78ed65ccb37fbc94f1be381f59860c83a2f855c59836d2fdcc73b4"},
    {"train_10/label", 16490, "bbd4fc38a7bf95940f3d010453a7d3ed22641b0c211d76752f84c92421885b01"},
});

inline constexpr auto kClincFiles = std::to_array<PinnedFile>({
    {"data_full.json", 2495390, "36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0"},
});

inline constexpr auto kNluppFiles = std::to_array<PinnedFile>({
    {"ontology.json", 11660, "58736607898d17f73e8afa4fa41ca455670756398f3fc91751c31b62327e38c5"},
    {"banking/fold0.json", 23986, "bc9544ba197f5f073d07beab056466997ad986077d1ee46b434a251568034d0c"},
    {"banking/fold1.json", 25824, "ebe7cb30185e0884c9f6a20c8650636bb7ed0419d1a1a5608d63eb323f5df2ec"},
    {"banking/fold2.json", 22898, "9ce7cc6605cfa7dcb07be2b5f6ecb6cc075db5f344c998963a7a0be34727db99"},
    {"banking/fold3.json", 26062, "caff1b2b46503f85ae0ea2add66498857b341c87e87fa3dfbd3e8f12ee092fcd"},
    {"banking/fold4.json", 28099, "2c5121f7bcdca72c5a790b6a5ab1de6e0d89f5e9c6038bfa36507942f91aae5e"},
    {"banking/fold5.json", 24249, "fbc4252be25dfe5fd81b246eb51bcd9fccf509e43d29968832b99dcd0595449e"},
    {"banking/fold6.json", 25370, "fc2cbe872188462202f0fa4abdc4ee3bb38df130530500cb29f0c58c7f130cf1"},
    {"banking/fold7.json", 25169, "3029b8f9364ce6fc5ea202dc3b5d00b89a678cc90e49be0b865ace4cd944cea9"},
    {"banking/fold8.json", 29397, "7c76964657343991ed2d2c874db11b679b35cbe9fbf1ab05259667c02fd87335"},
    {"banking/fold9.json", 25396, "2d26f835b622d2c8bf83f4f29ebfc2cf5b1615f9cf7082e341f2cd77fd5d6a89"},
    {"banking/fold10.json", 24072, "a61de5477bd09ac0baa4152705be278f819de5ae60226c65c19d341b01330f6f"},
    {"banking/fold11.json", 24721, "cc01ca2a90f3da8c0e9d3762e59d1a84329bd357e5e9f17f490108ce5450b3a6"},
    {"banking/fold12.json", 24470, "d47c38523d56a9ffff0ffc1e4daa14339a6e42dfbf7b29ede030f1cc659dd612"},
    {"banking/fold13.json", 24816, "cb4c26ebecc7e68b8be0fafb4a691c9199fe6bb1368f0b549d29c6a1d6438fd1"},
    {"banking/fold14.json", 25311, "2b5350380c0d13e9cdef211a02b7406d97be2a766081bdab9beba12035948b48"},
    {"banking/fold15.json", 26727, "48ab8cf2a87cadfa3be845de6071f91cf22089b6618c471eceb749e6c719739e"},
    {"banking/fold16.json", 26694, "29e3bce3fa74908b85ee8c595b17419ae8161414cd4eb682fc41a79abe93c2bc"},
    {"banking/fold17.json", 25756, "4bf5dfe9d5114ef0300f970ed4c473eb7a9090900223a01af018e6a3e2a17bee"},
    {"banking/fold18.json", 23889, "f4f514ae92501dbe009ef639f229558d966eb63066f6273327558b51b9fcf69a"},
    {"banking/fold19.json", 22584, "c24f0fb42c4714d27f8639351c22df75e714e1e3e2451032d73452e4faa3942c"},
    {"hotels/fold0.json", 14054, "16724351a44b5c8b32c84a827dcd8530f4d248c6fac4d309d88fd21245fca448"},
    {"hotels/fold1.json", 15431, "123aeb21f3c73a47ce7df75ff28ba2cd318c9782f1c779e75e8e9322a36e68e7"},
    {"hotels/fold2.json", 14654, "517732b73e40ac30993ec9ca7e7531ca2e7abac829258391961836dd7ebdc2d6"},
    {"hotels/fold3.json", 15041, "555561c4484df605b2d180f762559d013bc864b304a6619a172d582eff15f859"},
    {"hotels/fold4.json", 15126, "a6c7459c085a09646a1c77de4c70a288076d2426a7f2f15c8838dc4e3d4ee9a6"},
    {"hotels/fold5.json", 15478, "489b91cb4132083fc975b85cce9774602e9aa7af46db2b7561884af17e281453"},
    {"hotels/fold6.json", 14559, "052e52bf41f87b24c5bbf246e871f6456b105230bd84a8f7f13ff65bedcc2cad"},
    {"hotels/fold7.json", 15278, "aa7869f8031cd3caa94675cc92052afd8526cbaa81b400de665fb95ba4b62c6c"},
    {"hotels/fold8.json", 18010, "1d20d1b1b0ff349f33649d219b2359828977fd9663ba758e4e9e67672a0954a2"},
    {"hotels/fold9.json", 15162, "0346a8658c7e47750d7a8589cd8b3b3e22f8beed3074b6488daa4213f47b5966"},
    {"hotels/fold10.json", 15502, "b5ed876c74026c5be1aa6ae3956134a89894e01baa410c1ded1e52e72750839e"},
    {"hotels/fold11.json", 14967, "582d1de5ac593226182b5e32c146750b6678a9d6198aef4c0cdfe9ad8b077161"},
    {"hotels/fold12.json", 15966, "f36349037466f2cc01430fef6b39ffadb0d4222396c7beae028cf07f333f897a"},
    {"hotels/fold13.json", 16366, "ee9773b91c2e37ea566b4f09687b6951a5c44d36e22292cead93eb221904e06a"},
    {"hotels/fold14.json", 16208, "722562aa47b087cbd432930064da2e080df0ada23000783a9493786125a22dad"},
    {"hotels/fold15.json", 16500, "f2d34e8c75d1e49f29b905de61d6690ae6f85f4e040f6f72882e161a09e57c24"},
    {"hotels/fold16.json", 15767, "dac95faf7ba946819714ec5e4e3014d0cf3e054634cc10f1ac9f7693a90280cb"},
    {"hotels/fold17.json", 16600, "3e0a95d9c8097d40d8919b5405938c0088a80926d262f03c9234fc93a20a5d33"},
    {"hotels/fold18.json", 13819, "1034017ae94f7eb50ecf2cfb4ef850c53e362506b69b02ee7c99f346eec16437"},
    {"hotels/fold19.json", 14296, "b0140eecf03dd9e6cb251c1a4b42edff2f4ea2c74079a9988777ee7181ebb3e7"},
});

inline constexpr auto kTreebankFiles = std::to_array<PinnedFile>({
    {"en_ewt-ud-train.conllu", 14203025, "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b"},
    {"en_ewt-ud-dev.conllu", 1805545, "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6"},
    {"en_ewt-ud-test.conllu", 1804515, "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd"},
});

inline constexpr auto kShakespeareFiles = std::to_array<PinnedFile>({
    {"input.txt", 1115394, "86c4e6aa9db7c042ec79f339dcb96d42b0075e16b8fc2e86bf0ca57e2dc565ed"},
});
// clang-format on

}  // namespace reel::downloads
