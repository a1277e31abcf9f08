#include "burner/policy/retreat.h"

#include "common/base.h"
#include "common/clock.h"

/* Tasks may wait for us one part in this many of the time, and this much beyond that. */
enum { WAIT_ALLOWED_ONE_IN = 100 };
#define MOST_DEBT_NS NS_PER_MS

/* A first retreat is short, since any program's start can bring one on. They grow by this factor
 * while the cause stays. */
enum { GROWTH = 16 };
#define LONGEST_NS NS_PER_S

/* A cause that has stayed runs up its debt again within this. */
#define NOTICED_WITHIN_NS (20 * NS_PER_MS)

void retreat_add_debt(Retreat *retreat, int64_t delay_ns, int64_t at_ns)
{
    int64_t allowed_ns = (at_ns - retreat->debt_at_ns) / WAIT_ALLOWED_ONE_IN;
    retreat->debt_ns = MAX(retreat->debt_ns - allowed_ns, 0) + delay_ns;
    retreat->debt_at_ns = at_ns;
}

bool retreat_due(const Retreat *retreat)
{
    return retreat->debt_ns > MOST_DEBT_NS;
}

int64_t retreat_begin(Retreat *retreat, int64_t now_ns, int64_t joined_ns)
{
    bool again = now_ns - retreat->returned_at_ns < retreat->length_ns + NOTICED_WITHIN_NS;
    int64_t own_ns = again ? GROWTH * retreat->length_ns : LONGEST_NS / GROWTH / GROWTH;
    int64_t sleep_ns = MIN(joined_ns > 0 ? joined_ns : own_ns, LONGEST_NS);
    retreat->length_ns = again ? MAX(retreat->length_ns, sleep_ns) : sleep_ns;
    retreat->debt_ns = 0;
    return sleep_ns;
}
