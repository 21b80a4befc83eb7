#include "runtime/kernels/output.h"

typedef struct Text {
    FILE *stream; /* null while it is empty */
    char *bytes;
    size_t size;
} Text;

/* The latest task that one line of the program issued into one stream. */
typedef struct Loose {
    const void *site;
    const char *name;
    bool is_kernel;
    size_t slot;
    uint64_t number;
    bool printed; /* and the text is still held back */
} Loose;

static Text printed, assertions;
static VECTOR(Loose) loose;

static void add_text(Text *text, const char *bytes, size_t size) {
    if (!text->stream)
        text->stream = open_memstream(&text->bytes, &text->size);
    if (!text->stream || fwrite(bytes, 1, size, text->stream) < size)
        fatal("out of memory for what kernels print");
}

static void write_text(Text *text, FILE *destination) {
    if (!text->stream)
        return;
    fclose(text->stream);
    fwrite(text->bytes, 1, text->size, destination);
    free(text->bytes);
    *text = (Text){0};
}

static bool was_awaited(const Loose *task) {
    return task->number <= order_at(queue_host_order(), task->slot);
}

static Loose *note(const Task *task) {
    const Work *work = &task->work;
    EACH(earlier, loose) {
        if (earlier->site == work->site && earlier->slot == task->stream->slot) {
            earlier->number = task->number;
            return earlier;
        }
    }
    PUSH(loose, (Loose){work->site, work->name, work->kind == WORK_KERNEL, task->stream->slot,
                        task->number, false});
    return &loose.items[loose.count - 1];
}

/* Nothing is lost with a fill, and cudaMemset does not look as if it were queued. */
void output_note_unawaited(const Task *task) {
    if (task->work.kind < WORK_PREFETCH && task->work.kind != WORK_FILL)
        note(task);
}

void output_keep(const Task *task, const GpuOutcome *outcome) {
    if (outcome->output_bytes) {
        add_text(&printed, outcome->output, outcome->output_bytes);
        note(task)->printed = true;
    }
    if (outcome->assertions)
        add_text(&assertions, outcome->assertions, strlen(outcome->assertions));
}

void output_flush(void) {
    write_text(&printed, stdout);
    write_text(&assertions, stderr);
    size_t kept = 0;
    EACH(task, loose) {
        task->printed = false;
        if (!was_awaited(task))
            loose.items[kept++] = *task;
    }
    loose.count = kept;
}

static void report(const Loose *task) {
    char *name = task->is_kernel ? readable_name(task->name) : copy_text(task->name);
    char *message =
        format_text("the program ends without waiting for %s%s%s", task->is_kernel ? "kernel " : "",
                    name, task->printed ? ", so what it prints is lost" : "");
    record_finding(
        runtime.record,
        &(Finding){.kind = FINDING_MISSING_SYNC,
                   .message = message,
                   .cure = "Call cudaDeviceSynchronize() before the program ends.",
                   .kernel = task->is_kernel ? task->name : NULL,
                   .places = {{.host_address = task->site, .role = "this only puts it in a queue"}},
                   .count = 1});
    free(message);
    free(name);
}

void output_report_unawaited(bool gave_up) {
    if (!runtime.options.check_bounds)
        return;
    EACH(task, loose)
        if (task->printed || !(gave_up || was_awaited(task)))
            report(task);
}
