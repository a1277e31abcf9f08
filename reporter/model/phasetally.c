#include "reporter/model/phasetally.h"

static Next next(Feed *feed, int wake_fd, bool last, const Reading **reading, Error *error)
{
    Next step = feed->source->next(feed->source, wake_fd, last, reading, error);
    if (step == NEXT_READY)
        events_sum_phases(&((PhaseTally *)feed)->totals, &(*reading)->events);
    return step;
}

PhaseTally phasetally_open(Feed *source)
{
    return (PhaseTally){{source->run, next, feed_pass_summary, source}};
}

void phasetally_close(PhaseTally *tally)
{
    events_clear(&tally->totals);
}

const Events *phasetally_finish(PhaseTally *tally)
{
    Feed *origin = feed_origin(&tally->feed);
    events_sum_phases(&tally->totals, origin->last_events(origin));
    return &tally->totals;
}
