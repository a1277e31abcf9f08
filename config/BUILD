cc_library(
    name = "config",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lconfig"],
    visibility = ["//:__subpackages__"],
    deps = ["//common"],
)

exports_files(["dtop.conf"])
