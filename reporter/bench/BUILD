cc_library(
    name = "bench",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//reporter/cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//reporter/output",
        "//reporter/source",
    ],
)
