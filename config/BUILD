cc_library(
    name = "config",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lconfig"],
    visibility = ["//:__subpackages__"],
    deps = [
        "//common",
        "//common/segment",
        "//common/sys",
    ],
)

exports_files(["dtop.conf"])
