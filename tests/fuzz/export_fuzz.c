/* Any bytes are refused with a message, or give figures that can be compared and printed. */
#include "sim/exports/compare.h"
#include "sim/report/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A launch for each measurement, so that names and shapes are matched too. */
static json_t *launches_like(const Export *export) {
    json_t *launches = json_array();
    EACH(measurement, export->measurements) {
        json_t *metrics = json_object();
        EACH(reading, measurement->readings) {
            double value = reading->quantities[STATISTIC_MEAN].value;
            if (!isfinite(value) || value < 0)
                abort();
            json_object_set_new(metrics, reading->metric->name, json_figure(value));
        }
        json_array_append_new(launches,
                              json_pack("{ss so so so}", "kernel", measurement->kernel, "grid",
                                        json_dim3(measurement->grid), "block",
                                        json_dim3(measurement->block), "metrics", metrics));
    }
    return launches;
}

static void compare_and_print(const Export *export) {
    Error error;
    json_t *launches = launches_like(export), *record = json_object();
    json_object_set_new(record, "comparison", compare_with(launches, "h100", export, 0, &error));
    FILE *nowhere = fopen("/dev/null", "we");
    report_print(nowhere, record);
    write_comparison_table(nowhere, record);
    fclose(nowhere);
    json_decref(record);
    json_decref(launches);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = allocate(size + 1, 1);
    memcpy(text, data, size);
    Export export;
    Error error = {0};
    if (export_parse(&export, "export", text, size, &error))
        compare_and_print(&export);
    else if (!*error.text)
        abort();
    export_free(&export);
    free(text);
    return 0;
}
