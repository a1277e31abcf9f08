/*
 * The part of --selftest that times loads with and without burners. The loads have CPUs to spare,
 * so what they lose is mostly outside the scheduler: turbo, a sibling thread, or the host.
 */
#pragma once

#include "common/buffer.h"
#include "reporter/source/attachment.h"

/* Takes the burners away by closing the attachment and opening it again. */
bool harm_measure(Attachment *attachment, const SetRequest *request, bool json, Buffer *out,
                  Error *error);
