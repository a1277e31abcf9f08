workspace(name = "dtop")

# Bazel would download these two rule sets. The stand-ins forward to its native rules, so that
# the build needs no network.
local_repository(
    name = "rules_cc",
    path = "tools/bazel/rules_cc",
)

local_repository(
    name = "rules_java",
    path = "tools/bazel/rules_java",
)
