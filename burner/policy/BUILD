cc_library(
    name = "policy",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//burner/loop:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//common",
        "//common/segment",
    ],
)
