/* Text stays text. */
#include "common/json.h"
#include "tests/unit/check.h"

#include <jansson.h>

TEST(any_bytes_become_a_json_string_that_jansson_takes)
{
    static const char alphabet[] =
        "a\"\\\n\x1b\x7f\xc3\xa9\xed\xa0\x80\xf0\x9f\x98\xf4\x90\xc0\xff{[";
    for (int round = 0; round < 10 * PROPERTY_ROUNDS; round++) {
        char text[8] = "";
        for (int64_t i = 0, length = random_below(8); i < length; i++)
            text[i] = alphabet[random_below(sizeof alphabet - 1)];
        CLEANUP(buffer_free) Buffer out = {0};
        json_begin_line(&out, text);
        json_text(&out, "again", text);
        json_end_line(&out);
        json_auto_t *parsed = json_loadb(out.data, out.size, 0, NULL);
        json_auto_t *valid = json_string(text);
        assert_non_null(parsed);
        assert_true(!valid || json_equal(valid, json_object_get(parsed, "again")));
    }
}

TEST(a_terminal_gets_no_controls)
{
    char text[] = "\x1b[2J caf\xc3\xa9 \xc2\x9b \x9b \xe2\x82";
    text_make_printable(text);
    assert_string_equal(text, "?[2J caf\xc3\xa9 ?? ? ??");
}

int main(void)
{
    RUN(CASE(any_bytes_become_a_json_string_that_jansson_takes), CASE(a_terminal_gets_no_controls));
}
