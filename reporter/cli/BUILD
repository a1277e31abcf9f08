cc_library(
    name = "cli",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//reporter:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//config",
        "//reporter/bench",
        "//reporter/output",
        "//reporter/source",
    ],
)
