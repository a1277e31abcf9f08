cc_library(
    name = "tui",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = [
        "-lncursesw",
        "-ltinfo",
    ],
    visibility = [
        "//reporter:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//reporter/model"],
)
