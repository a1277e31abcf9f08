/* How a burner's process is named. The BPF program includes this too. */
#pragma once

/* Its CPU's id follows. */
#define BURNER_PREFIX "dtop-burn/"
