cc_library(
    name = "source",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ljansson"],
    visibility = [
        "//reporter/bench:__pkg__",
        "//reporter/cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//reporter/model",
        "//reporter/who",
    ],
)
