#include "reporter/who/observer.h"

Observer *observer_open(const WhoRequest *request)
{
    Observer *observer = must(calloc(1, sizeof *observer));
    observer->request = *request;
    observer->tracer = tracer_open(request, &observer->lacking);
    /* Counts are of no use for the cost of a command. */
    if (!observer->tracer && !request->descendants) {
        observer->counts[0] = interrupts_open(WHO_IRQ);
        observer->counts[1] = interrupts_open(WHO_SOFTIRQ);
    }
    return observer;
}

void observer_close(Observer **observer)
{
    Observer *open = *observer;
    if (!open)
        return;
    if (open->tracer)
        tracer_close(open->tracer);
    processes_close(&open->processes);
    for (size_t i = 0; i < COUNT_OF(open->counts); i++)
        interrupts_close(&open->counts[i]);
    free(open);
    *observer = NULL;
}

void observer_collect(Observer *observer)
{
    CLEANUP(usages_clear) Usages fresh = {0};
    if (observer->tracer)
        tracer_collect(observer->tracer, &fresh);
    else
        processes_collect(&observer->processes, &observer->request, &fresh);
    for (size_t i = 0; i < COUNT_OF(observer->counts); i++)
        if (observer->counts[i].file.text)
            interrupts_collect(&observer->counts[i], &observer->request.cpus, &fresh);

    for (int index = FOLLOWERS - 1; index >= 0; index--) {
        Usages *follower = observer->followers[index];
        if (follower && index == 0 && follower->count == 0) {
            usages_clear(follower);
            *follower = fresh;
            fresh = (Usages){0};
        }
        for (uint32_t i = 0; follower && i < fresh.count; i++)
            usages_add(follower, &fresh.all[i]);
    }
}
