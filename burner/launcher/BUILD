cc_library(
    name = "launcher",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ljansson"],
    visibility = [
        "//burner:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//burner/loop",
        "//config",
    ],
)
