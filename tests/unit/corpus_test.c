/* Replays the fuzzer's seeds and findings, and seeded mutations of them. */
#include "common/file.h"
#include "tests/fuzz/target.h"
#include "tests/unit/check.h"

#include <glob.h>

TEST(no_input_breaks_a_parser)
{
    CLEANUP(globfree) glob_t found = {0};
    assert_int_equal(glob("tests/fuzz/corpus/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO_FREE char *data = NULL;
        size_t size = 0;
        Error error;
        assert_true(file_read(found.gl_pathv[i], 1 << 20, &data, &size, &error));
        for (int round = 0; round < 200; round++) {
            AUTO_FREE uint8_t *copy = memcpy(must(malloc(size)), data, size);
            for (int change = 0; change < round % 4; change++)
                copy[random_below((int64_t)size)] = (uint8_t)data[random_below((int64_t)size)];
            LLVMFuzzerTestOneInput(copy, size);
        }
    }
}

int main(void)
{
    RUN(CASE(no_input_breaks_a_parser));
}
