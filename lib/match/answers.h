// Answering the queries that come as data.
#pragma once

#include "schema/query.h"

// Writes the result of a query that its table has checked, as one value. It passes through what is hidden
// from the audience, which may be NULL.
void orr_answer_query(orr_world *world, const orr_query_def *query, const orr_audience *audience,
                      orr_writer *writer);
