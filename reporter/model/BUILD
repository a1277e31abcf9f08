cc_library(
    name = "model",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lm"],
    visibility = [
        "//reporter:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//common",
        "//common/segment",
        "//common/sys",
        "//config",
    ],
)
