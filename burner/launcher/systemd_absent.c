/* Stands in for systemd.c where there is no libsystemd, and so no systemd, as on Alpine. */
#include "burner/launcher/systemd.h"

bool systemd_is_running(void)
{
    return false;
}

bool systemd_adopt(const pid_t *pids, uint32_t count)
{
    (void)pids;
    (void)count;
    return false;
}
