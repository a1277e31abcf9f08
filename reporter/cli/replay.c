#include "reporter/cli/replay.h"

#include <inttypes.h>

int replay(const ReplayRequest *request, const MonitorOptions *options, Error *error)
{
    CLEANUP(replay_close) ReplayFeed feed;
    if (!replay_open(&feed, request, error))
        return EXIT_FAILURE;
    int status = monitor(&feed.feed, options, error);
    const Recording *recording = &feed.recording;
    if (status != EXIT_FAILURE && feed.ended && recording_is_cut(recording))
        complain("%s was cut short; replayed it to line %" PRIu64 ", its last whole one",
                 recording->lines.name, recording->lines.next.number - recording->cut);
    return status;
}
