/* What a store keeps of its group's news (report_news in sql/answers.sql). */
#pragma once

#include "base/json_text.h"
#include "store/store.h"

/* Inside a transaction. */
void inbox_keep(Store *store, json_object *news);
