cc_library(
    name = "segment",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:__subpackages__"],
    deps = [
        "//common",
        "//common/sys",
    ],
)
