/* For builds without libbpf and clang: names then come from /proc. */
#include "reporter/who/tracer.h"

Tracer *tracer_open(const WhoRequest *request, Error *error)
{
    (void)request;
    error_set(error, 0, "a build with BPF");
    return NULL;
}

/* Without a tracer, nothing calls these. */

void tracer_close(Tracer *tracer)
{
    (void)tracer;
}

void tracer_collect(Tracer *tracer, Usages *usages)
{
    (void)tracer;
    (void)usages;
}

bool tracer_explain(const Tracer *tracer, Spike *spike)
{
    (void)tracer;
    (void)spike;
    return false;
}

double tracer_fill(Tracer *tracer)
{
    (void)tracer;
    return 0;
}
