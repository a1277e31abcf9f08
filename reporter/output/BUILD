cc_library(
    name = "output",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//reporter/bench:__pkg__",
        "//reporter/cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//reporter/model"],
)
