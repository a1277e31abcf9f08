#include "reporter/cli/replay.h"

#include <inttypes.h>

bool replay(const ReplayRequest *request, const MonitorOptions *options, Error *error)
{
    CLEANUP(replay_close) ReplayFeed feed;
    if (!replay_open(&feed, request, error) || !monitor(&feed.feed, options, error))
        return false;
    const Recording *recording = &feed.recording;
    if (feed.ended && recording_is_cut(recording))
        complain("%s was cut short; replayed it to line %" PRIu64 ", its last whole one",
                 recording->lines.name, recording->lines.next.number - recording->cut);
    return true;
}
