/* A parsed libconfig file whose errors name file, line and key. */
#pragma once

#include "config/source.h"

#include <libconfig.h>

typedef struct {
    Source source;
    config_t config;
} Document;

/* The document is to be freed whatever the result. */
bool document_load(Document *document, const char *path, Error *error);
void document_free(Document *document);

/* Puts the setting's place and name before the error's message. Returns false. */
bool document_blame(const Document *document, const config_setting_t *setting, Error *error);
