cc_library(
    name = "launcher",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lsystemd"],
    visibility = [
        "//burner:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//burner/loop",
        "//config",
    ],
)
