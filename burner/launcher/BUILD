config_setting(
    name = "without_systemd",
    define_values = {"systemd": "no"},
)

cc_library(
    name = "launcher",
    srcs = glob(
        ["*.c"],
        exclude = ["systemd*.c"],
    ) + select({
        ":without_systemd": ["systemd_absent.c"],
        "//conditions:default": ["systemd.c"],
    }),
    hdrs = glob(["*.h"]),
    linkopts = select({
        ":without_systemd": [],
        "//conditions:default": ["-lsystemd"],
    }),
    visibility = [
        "//burner:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//burner/loop",
        "//config",
    ],
)
