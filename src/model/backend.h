/* The back ends behind model_open. Each takes what follows the colon, and never an empty string. */
#pragma once

#include "model/model.h"

typedef struct {
    const char *name;     /* "openai:gpt-5" */
    const char *argument; /* "gpt-5" */
    double timeout;       /* seconds for one reply */
} ModelSpec;

Model *mock_open(const ModelSpec *spec, GError **error);
Model *command_open(const ModelSpec *spec, GError **error);
Model *openai_open(const ModelSpec *spec, GError **error);
Model *anthropic_open(const ModelSpec *spec, GError **error);
Model *ollama_open(const ModelSpec *spec, GError **error);

#define MODEL_FORMS "openai:NAME, anthropic:NAME, ollama:NAME or command:PROGRAM"
