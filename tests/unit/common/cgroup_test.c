/* Finding the cpu controller's tree in the layouts that hosts and containers have. */
#include "common/sys/cgroup.h"
#include "tests/unit/check.h"

static void assert_located(const char *mountinfo, const char *membership, const char *expected)
{
    AUTO_FREE char *mountinfo_path = scratch_file("mountinfo", mountinfo);
    AUTO_FREE char *membership_path = scratch_file("cgroup", membership);
    Cgroup group;
    bool found = cgroup_locate("cpu", mountinfo_path, membership_path, &group);
    assert_string_equal(found ? group.directory : "", expected);
}

TEST(the_v1_cpu_controller_wins_over_an_empty_v2)
{
    assert_located("1 0 0:1 / /c/unified rw - cgroup2 none rw\n"
                   "2 0 0:2 / /c/cpuset rw - cgroup none rw,cpuset\n"
                   "3 0 0:3 / /c/cpu,cpuacct rw shared:9 - cgroup none rw,cpu,cpuacct\n",
                   "3:cpuset:/x\n2:cpu,cpuacct:/a:b\n0::/y\n", "/c/cpu,cpuacct/a:b");
}

TEST(v2_with_a_space_in_its_path)
{
    assert_located("1 0 0:1 / /my\\040tree rw - cgroup2 none rw\n", "0::/\n", "/my tree");
}

TEST(a_container_sees_a_subtree)
{
    const char *mountinfo = "1 0 0:1 /box/1 /c rw - cgroup none rw,cpu\n";
    assert_located(mountinfo, "1:cpu:/box/1/job\n", "/c/job");
    assert_located(mountinfo, "1:cpu:/box/12\n", "");
    assert_located("", "0::/\n", "");
}

int main(void)
{
    RUN(CASE(the_v1_cpu_controller_wins_over_an_empty_v2), CASE(v2_with_a_space_in_its_path),
        CASE(a_container_sees_a_subtree));
}
